import type { Page } from "@playwright/test";
import { button, EXAMPLE_ARGS, expect, expectRanking, field, region, test } from "./fixtures.ts";

async function expectFault(page: Page, label: string, message: RegExp): Promise<void> {
  await expect(field(page, label)).toHaveAttribute("aria-invalid", "true");
  await expect(field(page, label)).toHaveAccessibleDescription(message);
  await expect(page.getByRole("alert").filter({ hasText: message })).toBeVisible();
}

test("a bad size is explained beside it, while the last answer stays and says that it is stale @slow", async ({
  page,
  open,
}) => {
  await open();
  const { answer } = await expectRanking(page, EXAMPLE_ARGS);
  for (const [label, bad] of [
    ["m", "0"],
    ["n", "-4"],
    ["k", "99999999999999999999"],
    ["m", ""],
    ["n", "4k?"],
  ] as const) {
    const good = await field(page, label).inputValue();
    await field(page, label).fill(bad);
    await expectFault(page, label, new RegExp(`\\b${label}\\b`));
    await expect(page.getByText("Out of date")).toBeVisible();
    await expect(page.locator(".stale .headline")).toHaveText(answer);
    await expect(button(region(page, "Ranking"), "Copy")).toBeDisabled();
    await field(page, label).fill(good);
    await expect(page.getByText("Out of date")).toHaveCount(0);
  }
});

test("a type or a family that the GPU lacks is explained beside it @slow", async ({ page, open }) => {
  await open({ device: "a100-sxm-80", dtype: "fp8" });
  await expectFault(page, "Type", /A100.*fp8|fp8.*A100/);
  await field(page, "Type").selectOption("");
  await field(page, "Kernel family").selectOption("ck");
  await expectFault(page, "Kernel family", /A100|AMD/);
});

test("when no candidate fits, the fold with the pins opens and says why", async ({ page, open }) => {
  await open({ pins: "256x256x128 stages=8" });
  await expectFault(page, "Pins", /bytes/);
});

test("an unknown GPU is an error with near names, and never another GPU", async ({ page, open }) => {
  await open({ device: "h100-sxn" });
  await expectFault(page, "GPU", /h100-sxm/);
  await expect(field(page, "GPU")).toHaveValue("h100-sxn");
  await expect(region(page, "Answer")).toHaveCount(0);
  await field(page, "GPU").selectOption("h100-sxm");
  await expectRanking(page, EXAMPLE_ARGS);
});
