import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import type { WorkloadReport } from "@rooftile/wasm";
import { strFromU8, unzipSync } from "fflate";
import {
  button,
  downloaded,
  drop,
  expect,
  expectAccessible,
  expectRanking,
  field,
  headline,
  paste,
  region,
  save,
  shell,
  shown,
  test,
  unfold,
} from "./fixtures.ts";

const LOG = `- { function: matmul, M: 4096, N: 130, K: 4096, transA: T, transB: N, a_type: f8_r, d_type: f16_r, call_count: 90 }
- { function: matmul, M: 8192, N: 2048, K: 1024, transA: N, transB: N, a_type: f16_r, batch_count: 2, call_count: 40 }
- { function: matmul, M: 64, N: 64, K: 64, transA: N, transB: N, a_type: f6_r, call_count: 1 }
`;

const shapes = (page: Page): Locator => page.locator(".shapes tbody th button");

function manyShapes(rows: number, distinct: number): string {
  return Array.from({ length: rows }, (_, row) => `${1 + (row % distinct)}x1024x512\n`).join("");
}

test("a dropped log gives the command's answer, and each shape leads to its ranking @slow", async ({
  page,
  open,
}) => {
  await open({ batch: "7", pins: "block_k=32" });
  await expect(headline(page)).toBeVisible();
  await drop(page, "gemms.yaml", LOG);
  await expect(shapes(page)).toHaveText(["2 of 2048x8192x1024", "130x4096x4096"]);
  await expect(region(page, "Answer")).toContainText("m and n were swapped");
  await unfold(page, "1 record skipped");
  await expect(page.getByRole("row", { name: /^3 The type "f6_r"/ })).toBeVisible();

  const command = await shown(page, "The same on the command line");
  const folder = dirname(save("gemms.yaml", LOG));
  const native: WorkloadReport = JSON.parse(shell(`${command} --json`, folder));
  await expect(headline(page)).toHaveText(native.answer);
  await expect(page.locator('.shapes [data-column="best_config"]')).toHaveText(
    native.shapes.map(({ config }) => config?.text ?? ""),
  );
  const exported = shell(`${command} --export triton`, folder);
  await expect(page.getByRole("figure", { name: "triton_configs.py" }).locator("pre")).toHaveText(exported);

  await shapes(page).nth(1).click();
  await expectRanking(page, "130x4096x4096 --device h100-sxm --dtype fp8 --out-dtype fp16");
  await page.goBack();
  await expect(headline(page)).toHaveText(native.answer);
});

test("filters narrow the table, the bars and the CSV, in which text stays text @slow", async ({
  page,
  open,
}) => {
  await open({ view: "workload" });
  await expect(button(page, "Choose files")).toBeVisible();
  await paste(page, 'm,n,k,name\n16,4096,4096,=1+1\n32,4096,4096,<b>bold</b>\n4096,4096,4096,"large"\n');
  await expect(shapes(page)).toHaveCount(3);
  await expect(page.locator(".shapes")).toContainText("<b>bold</b>");
  await field(page, "Search").fill("m<=32");
  await expect(shapes(page)).toHaveCount(2);
  await expect(page.locator(".time-bars tr")).toHaveCount(2);

  const csv = String(await downloaded(page, "Download CSV"));
  expect(csv.trim().split("\n")).toHaveLength(3);
  expect(csv).toContain(",'=1+1,");

  await field(page, "Search").fill("nothing");
  await button(page, "Clear them").click();
  await button(page.locator(".shapes"), "Share").click();
  await expect(shapes(page).last()).toHaveText("4096x4096x4096");
});

test("an export of several files is one zip of what the command writes @slow", async ({ page, open }) => {
  await open({
    view: "workload",
    workload_example: "dense",
    workload_tokens: "16",
    workload_target: "triton-bench",
  });
  const zipped = unzipSync(await downloaded(page, "Download rooftile-triton-bench.zip"));
  const folder = dirname(save("llama-3.1-8b.json", String(await downloaded(page, "llama-3.1-8b.json"))));
  shell(await shown(page, "The same export on the command line"), folder);
  expect(Object.keys(zipped).toSorted()).toEqual(readdirSync(join(folder, "configs")).toSorted());
  for (const [name, bytes] of Object.entries(zipped))
    expect(strFromU8(bytes)).toBe(readFileSync(join(folder, "configs", name), "utf8"));
});

test("measured times are compared only once the GPU is known to be the same @slow", async ({
  page,
  open,
}) => {
  await open({ view: "workload" });
  await button(page, "A TunableOp file").click();
  await expect(region(page, "Tune first")).toContainText("could be saved");
  await expect(page.locator(".chart svg")).toBeVisible();
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.getByLabel("The file's times are from this GPU").uncheck();
  await expect(region(page, "Tune first")).toContainText("not compared");
  await expectAccessible(page);
});

test("a file with no shapes says how to capture them", async ({ page, open }) => {
  await open({ view: "workload" });
  await expect(button(page, "Choose files")).toBeVisible();
  await drop(
    page,
    "tuning.log",
    "Triton autotuning for function f finished after 2s; best config selected: BLOCK_M: 32",
  );
  await expect(page.getByRole("alert")).toContainText("record_shapes=True");
});

test("100,000 rows come a page at a time, and long work can be cancelled @slow", async ({ page, open }) => {
  await open({ view: "workload" });
  await expect(button(page, "Choose files")).toBeVisible();
  await drop(page, "distinct.txt", manyShapes(100_000, 100_000));
  await expect(page.locator("progress[value]")).toBeVisible();
  await button(page, "Cancel").click();
  await expect(page.getByText("Cancelled.")).toBeVisible();

  await drop(page, "repeated.txt", manyShapes(100_000, 210));
  await expect(region(page, "Answer")).toContainText("100,000 records");
  await expect(shapes(page)).toHaveCount(25);
  await button(page, "Last").click();
  await expect(page.getByText("201 to 210 of 210")).toBeVisible();
});

test("the header turns to a trace's GPU, even if a long trace lists it last", async ({ page, open }) => {
  const args = {
    "Input Dims": [
      [128, 768],
      [768, 768],
    ],
    "Input type": ["c10::BFloat16", "c10::BFloat16"],
  };
  const call = { ph: "X", cat: "cpu_op", name: "aten::mm", pid: 1, tid: 1, dur: 5, args };
  const traceEvents = Array.from({ length: 1000 }, (_, index) => ({ ...call, ts: 10 * index }));
  const deviceProperties = [{ id: 0, name: "AMD Instinct MI300X" }];
  await open({ view: "workload", device: "l40s" });
  await drop(page, "unnamed.json", JSON.stringify({ traceEvents }));
  await expect(region(page, "Answer")).toContainText(/1,000 calls.*L40S/);

  await drop(page, "trace.json", JSON.stringify({ traceEvents, deviceProperties }));
  await expect(region(page, "Answer")).toContainText(/1,000 calls.*MI300X/);
  await expect(field(page, "GPU")).toHaveValue("mi300x");
});
