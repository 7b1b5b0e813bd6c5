import { dirname } from "node:path";
import type { Page } from "@playwright/test";
import type { BandsReport } from "@rooftile/wasm";
import {
  button,
  clipboard,
  cpuProfileText,
  drop,
  expect,
  expectAccessible,
  field,
  headline,
  paste,
  region,
  save,
  shell,
  test,
  unfold,
} from "./fixtures.ts";

const NETWORK = `{"workers": 4, "batch": 1, "channels": 32, "height": 64, "width": 64,
  "layers": [{"out_channels": 32, "kernel": 3, "stride": 1, "padding": 1}]}`;

const CPU = cpuProfileText(6);

// The page shows what the native build says.
async function expectPlan(page: Page, args: string, cwd?: string): Promise<BandsReport> {
  const report: BandsReport = JSON.parse(shell(`rooftile bands ${args} --json`, cwd));
  await expect(page.locator("pre")).toHaveText(report.command);
  await expect(headline(page)).toHaveText(report.answer);
  await expect(page.locator(".band-strip strong")).toHaveText(report.layers.map(({ bands }) => `${bands}`));
  return report;
}

test("a preset's bands, timeline and costs are drawn, and a link restores them @slow", async ({
  page,
  open,
}) => {
  await open({ view: "bands" });
  await expectPlan(page, "--preset resnet-18");
  await field(page, "Network").selectOption("vgg-16");
  await field(page, "Workers").fill("3");
  await expectPlan(page, "--preset vgg-16 --workers 3");
  await page.getByRole("radio", { name: "Layer 5, 3 bands" }).check();
  const { explained } = await expectPlan(page, "--preset vgg-16 --workers 3 --layer 5");

  const detail = region(page, "Layer 5");
  await expect(detail.locator(".segments rect")).toHaveCount(explained.timeline.length);
  for (const part of ["work_ns", "copy_ns", "wake_ns"])
    await expect(detail.locator(`.${part} rect`)).toHaveCount(explained.rivals.length);
  await unfold(detail, "As tables");
  // 56 output rows at a stride of 2: the second band owns rows 36 to 73, and reads one more above.
  const second = detail.getByRole("group", { name: "The layer's bands" }).getByRole("row").nth(2);
  await expect(second.getByRole("cell")).toHaveText(["2", "36–73", "35", "–", "18–36"]);
  await expectAccessible(page);

  await button(page, "Share").click();
  const link = await clipboard(page);
  await page.goto("about:blank");
  await page.setViewportSize({ width: 375, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(link);
  await expectPlan(page, "--preset vgg-16 --workers 3 --layer 5");
  await expectAccessible(page);
});

test("pasted layers open the view, can be edited, and name what is impossible @slow", async ({
  page,
  open,
}) => {
  await open();
  await expect(region(page, "Answer")).toBeVisible();
  await paste(page, NETWORK);
  await field(page, "Planner").selectOption("reference");
  const folder = dirname(save("network.json", NETWORK));
  const report = await expectPlan(page, "network.json --model reference", folder);
  expect(report.estimated_ns).toBe(1_181_274.4);

  await button(page, "Add a layer").click();
  await field(page, "Kernel of layer 2").fill("67");
  await expect(page.getByRole("alert")).toContainText(
    "Layer 2: the 67x67 kernel is larger than the padded input",
  );
  await expect(field(page, "Kernel of layer 2")).toHaveAttribute("aria-invalid", "true");
  await page.reload();
  await field(page, "Kernel of layer 2").fill("5");
  await expect(page.getByRole("cell", { name: "62x62" })).toBeVisible();

  await button(page, "Remove layer 2").click();
  await expectPlan(page, "network.json --model reference", folder);
  await unfold(page, "As JSON");
  await field(page, "The network's JSON").fill("{");
  await expect(page.getByRole("alert")).toContainText("not valid JSON");
});

test("a CPU's profile sets the prices and the workers, and a price can be overridden", async ({
  page,
  open,
}) => {
  await open({ view: "bands", bands_preset: "resnet-20" });
  await expectPlan(page, "--preset resnet-20");
  await drop(page, "cpu.json", CPU);
  const folder = dirname(save("profile.json", CPU));
  expect((await expectPlan(page, "--preset resnet-20 --device profile.json", folder)).workers).toBe(6);
  await unfold(page, "Prices");
  await expect(field(page, "Wake round, ns")).toHaveAttribute("placeholder", "20,000");
  await field(page, "Wake round, ns").fill("1e7");
  const slow = await expectPlan(page, "--preset resnet-20 --device profile.json --wake-ns 1e7", folder);
  expect(slow.layers.some(({ parallel }) => parallel)).toBe(false);
});
