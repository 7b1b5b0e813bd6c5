// The header's links to the views, and the menu that holds the rarer ones.
import type { Locator, Page } from "@playwright/test";
import { readLink } from "../../web/page/src/state/link.ts";
import { expect, expectAccessible, field, headline, moreViews, test, visit } from "./fixtures.ts";

const LEADING = ["Rank", "Workload", "Diagnose", "Devices"];

const links = (page: Page): Locator => page.getByRole("navigation", { name: "Views" }).getByRole("link");

test("four views lead, and the keyboard alone reaches the others", async ({ page, open }) => {
  await open();
  await expect(links(page)).toHaveText(LEADING);
  await expect(moreViews(page)).toHaveText("More");
  await expect(moreViews(page)).not.toHaveAttribute("aria-current");

  await links(page).last().focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(moreViews(page)).toHaveAttribute("aria-expanded", "true");
  await expect(links(page)).toHaveText([...LEADING, "Bridge", "Bands", "Accuracy"]);
  const addresses = await links(page).evaluateAll((all: HTMLAnchorElement[]) => all.map(({ hash }) => hash));
  expect(addresses.slice(4).map((hash) => readLink(hash).state?.view)).toEqual([
    "bridge",
    "bands",
    "accuracy",
  ]);

  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(page).toHaveTitle("Bands · Rooftile");
  await expect(links(page)).toHaveText(LEADING);
  await expect(moreViews(page)).toBeFocused();
  await expect(moreViews(page)).toHaveText("Bands");
  await expect(moreViews(page)).toHaveAttribute("aria-current", "true");

  await page.keyboard.press("Space");
  await expect(page.locator('[aria-current="page"]')).toHaveText("Bands");
  for (const key of ["Tab", "Escape"]) await page.keyboard.press(key);
  await expect(links(page)).toHaveText(LEADING);
  await expect(moreViews(page)).toBeFocused();
});

test("the menu closes on a click elsewhere, on its own button, when focus leaves and on Back", async ({
  page,
  open,
}) => {
  await open();
  await visit(page, "Devices");
  for (const dismiss of [
    () => page.getByRole("heading", { name: "Rooftile" }).click(),
    () => moreViews(page).click(),
    () => field(page, "GPU").focus(),
    () => page.goBack(),
  ]) {
    await moreViews(page).click();
    await expect(links(page)).toHaveCount(7);
    await dismiss();
    await expect(links(page)).toHaveText(LEADING);
    await expect(moreViews(page)).toHaveAttribute("aria-expanded", "false");
  }
});

test("the open menu is whole and accessible on a narrow phone", async ({ page, open }) => {
  await page.setViewportSize({ width: 320, height: 640 });
  await open({ view: "bridge" });
  await expect(page.getByRole("button", { name: "Choose files" })).toBeVisible();
  await moreViews(page).click();
  for (const link of await links(page).all()) await expect(link).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  await links(page).last().click();
  await expect(headline(page)).toBeVisible();
  await expect(page).toHaveTitle("Accuracy · Rooftile");
});
