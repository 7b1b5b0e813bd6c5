import { readLink, writeLink } from "../../web/page/src/state/link.ts";
import { EXAMPLE } from "../../web/page/src/state/state.ts";
import {
  button,
  clipboard,
  column,
  EXAMPLE_ARGS,
  expect,
  expectRanking,
  field,
  region,
  test,
  visit,
} from "./fixtures.ts";

test("a shared link and a reload restore everything @slow", async ({ page, open, context }) => {
  await open({ device: "l40s", m: "300", pins: "split_k=1", target: "csv" });
  await column(page, "tile").nth(3).click();
  await page
    .getByLabel(/^Compare with #/)
    .last()
    .check();
  await page.getByRole("columnheader", { name: "Warps" }).getByRole("button").click();
  await field(page, "Your config").fill("64x64x32");
  await expect(region(page, "Why not this config?")).toContainText("64x64x32 at");
  await expect(page.getByRole("img", { name: "Predicted time against m" }).locator("svg")).toBeVisible();
  await expect(region(page, "Export").locator(".code.file")).toBeVisible();
  await page.mouse.move(0, 0);
  const before = await page.getByRole("main").ariaSnapshot();

  await button(page, "Share").click();
  await expect(page.getByRole("status", { name: "Sharing" })).toContainText(
    /Link copied.*Anyone who has the link can read/,
  );
  const link = await clipboard(page);
  expect(link).toBe(page.url());

  await page.reload();
  await expect.poll(() => page.getByRole("main").ariaSnapshot(), { timeout: 60_000 }).toBe(before);
  const other = await context.newPage();
  await other.goto(link);
  await expect.poll(() => other.getByRole("main").ariaSnapshot(), { timeout: 60_000 }).toBe(before);
});

test("Back undoes one field at a time, not one keystroke @slow", async ({ page, open }) => {
  await open();
  // Earlier tests may have filled the tab's history, whose length then stays as it is.
  const steps = (): Promise<number> => page.evaluate("navigation.currentEntry.index");
  const start = await steps();
  for (const label of ["m", "n"]) {
    await field(page, label).selectText();
    await page.keyboard.type("12288");
  }
  await visit(page, "Accuracy");
  expect(await steps()).toBe(start + 3);

  await page.goBack();
  await expectRanking(page, "12288x12288x4096 --device h100-sxm");
  await page.goBack();
  await expectRanking(page, "12288x14336x4096 --device h100-sxm");
  await page.goBack();
  await expectRanking(page, EXAMPLE_ARGS);
  await page.goForward();
  await expect(field(page, "m")).toHaveValue("12288");
});

test("a broken or newer link says so, and names no GPU", async ({ page, host }) => {
  const link = writeLink({ ...EXAMPLE, device: "b200" });
  const faults = [
    [link.slice(0, -9), "This link is broken"],
    [link.replace("#1.", "#2."), "This link needs a newer Rooftile"],
  ];
  for (const [fragment, title = ""] of faults) {
    await page.goto(host.url + fragment);
    await expect(page.getByRole("alert")).toContainText(title);
    await expect(field(page, "GPU")).toHaveCount(0);
    expect(page.url()).toBe(host.url + fragment);
  }
  await button(page, "Open the example instead").click();
  await expectRanking(page, EXAMPLE_ARGS);
});

test("no cut or changed character makes a link mean something else", () => {
  const state = { ...EXAMPLE, device: "b200", pins: "stages=4" };
  const link = writeLink(state);
  expect(readLink(link)).toEqual({ state });
  for (let at = 2; at < link.length; at++) {
    expect(readLink(link.slice(0, at)).fault).toBe("broken");
    const changed = readLink(`${link.slice(0, at)}${link[at] === "A" ? "g" : "A"}${link.slice(at + 1)}`);
    if (!changed.fault) expect(changed.state).toEqual(state);
  }
  expect(readLink(writeLink({ ...state, device: "" })).fault).toBe("broken");
  expect(readLink(writeLink({ ...state, view: "weather" })).fault).toBe("newer");
  expect(readLink(writeLink(Object.assign({ sparsity: "2:4" }, state))).fault).toBe("newer");
});

test("a link of version 1 keeps its meaning", () => {
  expect(
    readLink(
      "#1.eJyrVirLTC1XslIqSszLVtJRSkkty0xOBfJzM40NDCqAIrlAjpkJkJEHZJgbmlkAmdlAppGBCYiZUlJZAFKfVgDiFWTmFQM5xQU5mSXx2baGSrUAF1UarQ",
    ),
  ).toMatchObject({
    state: { view: "rank", device: "mi300x", m: "64", n: "7168", k: "2048", dtype: "fp8", pins: "split_k=1" },
  });
});
