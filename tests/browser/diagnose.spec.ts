import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Locator, Page } from "@playwright/test";
import type { DiagnosisReport } from "@rooftile/wasm";
import { countersExample, traceExample } from "../../web/page/src/views/diagnose/examples.ts";
import {
  button,
  clipboard,
  drop,
  expect,
  expectAccessible,
  field,
  headline,
  region,
  save,
  shell,
  test,
  unfold,
} from "./fixtures.ts";

const exit = (page: Page): Locator => page.locator(".flowchart [aria-current]");

const statistics = (name: string, ns: number): string =>
  `Name,Calls,TotalDurationNs,AverageNs,Percentage\n"${name}",1,${ns},${ns},100\n`;

// By the command that the page shows.
async function nativeDiagnosis(page: Page, file: File): Promise<DiagnosisReport> {
  const folder = dirname(save(file.name, await file.text()));
  const command = await region(page, "Options").locator("pre").innerText();
  return JSON.parse(shell(`${command} --json`, folder));
}

test("counters give the native answer, and light each kernel's path @slow", async ({ page, open }) => {
  await open({ view: "diagnose" });
  await button(page, "Try example counters").click();
  await expect(headline(page)).toContainText("Work on attention_fwd first");
  const native = await nativeDiagnosis(page, countersExample());
  await expect(headline(page)).toHaveText(native.answer);
  await expect(page.locator(".kernels .kernel-name")).toHaveText(
    native.kernels.map(({ short_name }) => short_name),
  );
  await expect(exit(page)).toContainText("Are both under 60%?");
  await expect(page.locator(".flowchart .passed")).toHaveCount(5);
  await expect(region(page, "On the roofline").locator("circle")).toHaveCount(native.kernels.length + 1);

  await page.getByRole("radio", { name: /softmax_rows/ }).check();
  await expect(exit(page)).toContainText(/at least 80%.*memory/);
  await expect(region(page, "What to try")).toContainText("L2 bandwidth");
  await unfold(page, "Thresholds");
  await field(page, "High, %").fill("95");
  await expect(exit(page)).toContainText("Does one lead by 10 points?");
  expect((await nativeDiagnosis(page, countersExample())).thresholds.high).toBe(0.95);

  for (const [colorScheme, width] of [
    ["light", 1440],
    ["dark", 375],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await expect(() => expectAccessible(page)).toPass();
  }
});

test("a traced GEMM opens in the ranking, on the file's GPU @slow", async ({ page, open }) => {
  await open({ view: "diagnose", device: "mi300x" });
  await button(page, "Try an example trace").click();
  await expect(region(page, "What to try")).toContainText("Its tile, 64x64x32, ranks");
  const kinds = region(page, "Answer").getByRole("img", { name: /^Time by kind of work: gemm/ });
  await expect(kinds.locator("span")).toHaveCount(3);
  await expect(page.getByRole("row", { name: /layer_norm/ })).toContainText(/norm.*unknown/s);
  const ranking = (await nativeDiagnosis(page, traceExample())).kernels[0]?.tile?.ranking;
  await button(page, "Open in the ranking").click();
  await expect(region(page, "Answer")).toContainText(/2048x14336x4096.*CUTLASS 2.*A100 SXM 80 GB/s);
  await expect(page.locator("input[name=chosen]").first()).toHaveAccessibleName(
    `Show #1, ${ranking?.best.text}`,
  );
  await expect(region(page, "Why not this config?")).toContainText(
    `${ranking?.current.rank.toLocaleString("en-US")}`,
  );
});

test("a link and Markdown carry the summary, and lead to the tier pages @slow", async ({
  page,
  context,
  open,
}) => {
  await open();
  await drop(page, "private.txt", await countersExample().text());
  await expect(headline(page)).toContainText("attention_fwd");
  const advice = await region(page, "What to try").innerText();

  await button(page, "Copy as Markdown").click();
  await expect(button(page, "Markdown copied")).toBeVisible();
  const tier = /\]\((http\S+\.html)\)/.exec(await clipboard(page))?.[1] ?? "";
  await button(page, "Share").click();
  await expect(page.getByRole("status", { name: "Sharing" })).toContainText("It does not hold your files");
  const link = await field(page, "Link").inputValue();
  expect(link.length).toBeLessThan(2000);

  const other = await context.newPage();
  await other.goto(link);
  await expect(headline(other)).toHaveText(await headline(page).innerText());
  expect(await region(other, "What to try").innerText()).toBe(advice);
  await expect(other.locator("body")).not.toContainText("private.txt");
  await other.goto(tier);
  await expect(other.getByRole("heading", { level: 1 })).toHaveText("Tier 4: scheduling");
  await other.getByRole("link", { name: "smaller tile" }).click();
  await expect(other.getByRole("heading", { level: 1 })).toHaveText("Tier 1: block sizes");
  await other.goBack();
  await other.getByRole("link", { name: "occupancy" }).click();
  await expect(other.locator(":target")).toHaveText("Occupancy");
});

test("typed figures need no file, and the header's GPU is used only when asked", async ({ page, open }) => {
  await open({ view: "diagnose" });
  await field(page, "Matrix units, %").pressSequentially("960");
  await expect(page.getByRole("alert")).toContainText("from 0 to 100");
  await page.keyboard.press("Backspace");
  await expect(headline(page)).toHaveText("The kernel is compute-bound, limited by the matrix units");
  await expect(region(page, "What to try")).not.toContainText("WGMMA");
  await page.getByRole("button", { name: /Use the GPU chosen at the top/ }).click();
  await expect(region(page, "What to try")).toContainText("WGMMA");
});

test("a baseline is compared, names stay text, and bad input has a way out @slow", async ({ page, open }) => {
  const name = "<img src=x> step";
  await open({ view: "diagnose" });
  await drop(page, "new.csv", statistics(name, 500_000));
  await expect(headline(page)).toContainText("unknown");
  const choose = async (text: string): Promise<void> => {
    const chooser = page.waitForEvent("filechooser");
    await button(page, "Compare with a baseline").click();
    await (await chooser).setFiles({ name: "old.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
  };
  await choose(readFileSync(import.meta.filename, "utf8").slice(0, 200));
  await expect(page.getByRole("alert")).toContainText("old.csv");
  await expect(headline(page)).toContainText("unknown");
  await choose(statistics(name, 1_000_000));
  await expect(region(page, "Against the baseline")).toContainText("2.00× as fast");
  await page.reload();
  await expect(region(page, "Against the baseline")).toContainText("2.00× as fast");
  await unfold(page, "Full name");
  await expect(region(page, "What to try")).toContainText(name);

  await open({ view: "diagnose", diagnose_digest: "{" });
  await expect(page.getByRole("alert")).toContainText("summary could not be read");
  await button(page, "Start over").click();
  await expect(button(page, "Try example counters")).toBeVisible();
});

test("a config that is dropped onto a trace gives its kernels their operations", async ({ page, open }) => {
  const layer = { my_gemm_a: 22, attn_fwd: 32, my_gemm_b: 16, my_gemm_c: 88, my_gemm_d: 46 };
  const traceEvents = [layer, layer, { my_gemm_e: 96 }]
    .flatMap((kernels) => Object.entries(kernels))
    .map(([name, dur], place) => ({ ph: "X", cat: "kernel", name, pid: 0, ts: 100 * place, dur }));
  const deviceProperties = [{ id: 0, name: "NVIDIA H100 80GB HBM3" }];
  const config = (num_hidden_layers: number): string =>
    JSON.stringify({
      model_type: "llama",
      hidden_size: 4096,
      intermediate_size: 14336,
      num_attention_heads: 32,
      num_key_value_heads: 8,
      num_hidden_layers,
      vocab_size: 32000,
    });
  await open({ view: "diagnose" });
  await drop(page, "trace.json", JSON.stringify({ deviceProperties, traceEvents }));
  await expect(region(page, "Answer")).toContainText("give its config.json");
  await drop(page, "config.json", config(3));
  await expect(page.getByText("3 layers with attention, and a step of the trace has 2")).toBeVisible();
  await drop(page, "config.json", config(2));
  const operations = region(page, "The model's operations");
  await expect(operations).toContainText("does not give a step's batch");
  await unfold(page, "How the model ran");
  await field(page, "Batch").fill("8");
  await expect(operations.getByRole("row", { name: /qkv_proj/ })).toContainText("8x6144x4096");
  await expectAccessible(page);
});
