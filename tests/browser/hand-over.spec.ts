// What Diagnose and Workload carry on: a kernel to Rank, and a report to Markdown. And what Workload is given.
import type { Page } from "@playwright/test";
import { button, clipboard, drop, expect, field, headline, region, test } from "./fixtures.ts";

// A WMMA kernel, which the cutlass2 family does not build.
const KERNEL = "cutlass_80_wmma_tensorop_bf16_s161616gemm_bf16_32x32_128x2_tn_align8";

const TRACE = JSON.stringify({
  deviceProperties: [{ id: 0, name: "NVIDIA H100 80GB HBM3", computeMajor: 9, computeMinor: 0, numSms: 132 }],
  traceEvents: [
    {
      ...{ ph: "X", cat: "cpu_op", name: "aten::mm", pid: 1, tid: 1, ts: 10, dur: 20 },
      args: {
        "External id": 1,
        "Input Dims": [
          [128, 768],
          [768, 768],
        ],
        "Input Strides": [
          [768, 1],
          [1, 768],
        ],
        "Input type": ["c10::BFloat16", "c10::BFloat16"],
      },
    },
    {
      ...{ ph: "X", cat: "kernel", name: KERNEL, pid: 0, tid: 7, ts: 40, dur: 30 },
      args: { "External id": 1, device: 0, grid: [24, 4, 1], block: [128, 1, 1] },
    },
  ],
});

async function expectPlaced(page: Page, rank = "\\d+"): Promise<void> {
  await expect(region(page, "Answer")).toContainText("CUTLASS 2");
  await expect(region(page, "Answer")).toContainText(new RegExp(`32x32x128 at 2 stages.*#${rank}\\b`));
  await expect(region(page, "Why not this config?")).not.toContainText("not launch");
}

test("a kernel that ran keeps its config and its rank, from Diagnose and from Workload @slow", async ({
  page,
  open,
}) => {
  await open({ view: "diagnose" });
  await drop(page, "trace.json", TRACE);
  const rank = /ranks (\d+) of/.exec(await region(page, "What to try").innerText())?.[1];
  expect(rank).toBeDefined();
  await button(page, "Open in the ranking").click();
  await expectPlaced(page, rank);

  await open({ view: "workload", device: "h100-sxm" });
  await drop(page, "trace.json", TRACE);
  await button(region(page, "Where the time goes"), "32x32x128").click();
  await expectPlaced(page);
});

test("Markdown has the chosen kernel, once", async ({ page, open }) => {
  const rows = [1, 2, 3, 4, 5].map((step) => `step_${step},100,${(6 - step) * 1e5},${(6 - step) * 1e3},`);
  await open({ view: "diagnose" });
  await drop(page, "stats.csv", ["Name,Calls,TotalDurationNs,AverageNs,Percentage", ...rows].join("\n"));
  for (const [chosen, sections] of [
    [5, "1235"],
    [2, "123"],
  ] as const) {
    await page.getByRole("radio", { name: new RegExp(`step_${chosen}`) }).check();
    await page.getByRole("button", { name: /Markdown/ }).click();
    const numbers = async (): Promise<string> =>
      [...(await clipboard(page)).matchAll(/^### (\d)/gm)].map((match) => match[1]).join("");
    await expect.poll(numbers).toBe(sections);
  }
  const links = [...(await clipboard(page)).matchAll(/\]\((.*?)\)/g)].map((match) => match[1]);
  expect(links).toContain(new URL("docs/tiers/4-scheduling.html", page.url()).href);
});

test("a model's config opens among its other files, and a search is read or refused @slow", async ({
  page,
  open,
}) => {
  const config = { hidden_size: 256, intermediate_size: 512, num_hidden_layers: 2, num_attention_heads: 2 };
  const files = {
    "generation_config.json": '{"temperature": 0.6}',
    "config.json": JSON.stringify(config),
    "vocab.json": '{"K": 42, "M": 44, "N": 45}',
    "model.safetensors": 'P\0\0\0\0\0\0\0{"w":{}}',
  };
  await open();
  await page
    .locator("#file-chooser")
    .setInputFiles(
      Object.entries(files).map(([name, text]) => ({ name, mimeType: "", buffer: Buffer.from(text) })),
    );
  await expect(headline(page)).toContainText("a prefill of");
  await expect(page.getByText(/Passed over 3 files.*generation_config\.json/)).toBeVisible();

  const shapes = region(page, "The GEMMs");
  await field(page, "Search").fill("k <= 256 calls>1");
  await expect(shapes.getByRole("status").first()).toContainText("6 of 8 shapes");
  await field(page, "Search").fill("time > 5");
  await expect(shapes.getByRole("alert")).toContainText('Cannot read "time>5"');
  await expect(shapes.getByRole("table")).toHaveCount(0);
});
