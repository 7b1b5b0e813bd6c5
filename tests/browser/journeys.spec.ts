// Each task from its first file to its end, on the page and on the command line, by the next steps that they offer.
// The one from a probe to a colleague's browser is the first test of sharing.spec.ts.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { BridgeReport, DiagnosisReport, TiledRanking, WorkloadReport } from "@rooftile/wasm";
import {
  button,
  clipboard,
  downloaded,
  drop,
  expect,
  expectRanking,
  field,
  headline,
  region,
  save,
  shell,
  shown,
  test,
} from "./fixtures.ts";
import { ROOT } from "./site.ts";

const CONFIG = JSON.stringify({
  hidden_size: 2048,
  intermediate_size: 5632,
  num_hidden_layers: 22,
  num_attention_heads: 32,
  num_key_value_heads: 4,
  vocab_size: 32000,
});

// Runs what was pasted, beside a stand-in for Triton.
const READ_PASTED = `import json, types
triton = types.SimpleNamespace(Config=lambda meta, **rest: {**meta, **rest})
exec(open("pasted.py").read())
print(json.dumps(configs))`;

// As ROCm writes it: the kernels' device is not among those listed.
function trace(): string {
  const gemm = (id: number, [m, n, k]: number[], tile: string, dur: number): object[] => [
    {
      ...{ ph: "X", cat: "cpu_op", name: "aten::mm", pid: 1, tid: 1, ts: 1e4 * id, dur: 20 },
      args: {
        "External id": id,
        "Input Dims": [
          [m, k],
          [k, n],
        ],
        "Input Strides": [
          [k, 1],
          [1, k],
        ],
        "Input type": ["c10::Half", "c10::Half"],
      },
    },
    {
      ph: "X",
      cat: "cuda_runtime",
      name: "hipExtModuleLaunchKernel",
      pid: 1,
      tid: 1,
      ts: 1e4 * id + 5,
      dur: 2,
      args: { correlation: id },
    },
    {
      ph: "X",
      cat: "kernel",
      name: `Cijk_Alik_Bljk_HHS_BH_MT${tile}_MI16x16x1`,
      pid: 2,
      tid: 0,
      ts: 1e5 + 2000 * id,
      dur,
      args: { device: 2, correlation: id },
    },
  ];
  return JSON.stringify({
    deviceProperties: [{ id: 0, name: "AMD Instinct MI300X", computeMajor: 9, computeMinor: 4, numSms: 304 }],
    traceEvents: [
      ...gemm(1, [4096, 8192, 4096], "32x32x64", 1995),
      ...gemm(2, [512, 4096, 4096], "128x64x64", 70),
    ],
  });
}

const SHEET =
  "m,n,k,transA,transB,a_type\n64,64,64,T,N,bf16_r\n64,64,60,T,N,bf16_r\n64,64,64,N,N,f8_r\n64,64,64,T,N,f32_r\n";

test("from a model's config to pasted Triton configs @slow", async ({ page, open }) => {
  const folder = dirname(save("config.json", CONFIG));
  await open({ view: "devices", device: "l40s" });
  await drop(page, "config.json", CONFIG);
  await button(region(page, "Answer"), "Export").click();
  const file = page.getByRole("figure", { name: "triton_configs.py" });
  await expect(file).toBeInViewport();
  await button(file, "Copy").click();
  await expect(button(file, "Copied")).toBeVisible();
  const pasted = await clipboard(page);
  expect(shell(await shown(page, "The same export on the command line"), folder)).toBe(pasted);

  const first = "rooftile workload config.json --device l40s";
  const [, option] = /add (--export \w+)/.exec(shell(`${first} 2>&1`, folder)) ?? [];
  expect(shell(`${first} ${option}`, folder)).toBe(pasted);

  save("pasted.py", pasted);
  const configs: object[] = JSON.parse(shell(`python3 -c '${READ_PASTED}'`, folder));
  expect(configs.length).toBeGreaterThan(0);
  for (const config of configs)
    expect(Object.keys(config)).toEqual(expect.arrayContaining(["BLOCK_SIZE_M", "num_stages"]));
});

test("from a trace to the costliest GEMM and a better tile @slow", async ({ page, open }) => {
  const folder = dirname(save("trace.json", trace()));
  const json = (command: string) => JSON.parse(shell(`${command} --json`, folder));
  const offered = (command: string): string =>
    /rooftile rank .*/.exec(shell(`${command} 2>&1`, folder))?.[0] ?? "";

  const planned: WorkloadReport = json("rooftile workload trace.json --device mi300x");
  expect(planned.tuning.basis).toBe("saving");
  expect(planned.worklist[0]).toMatchObject({ m: 4096, n: 8192, k: 4096, measured_tile: "32x32x64" });
  const ranked: TiledRanking = json(offered("rooftile workload trace.json --device mi300x"));
  expect(ranked.configs[0].predicted_us).toBe(planned.shapes[0]?.predicted_us);

  const diagnosis: DiagnosisReport = json("rooftile diagnose trace.json");
  const tiles = diagnosis.kernels[0]?.tile?.ranking;
  const judged = offered("rooftile diagnose trace.json");
  expect(json(judged).config.rank).toBe(tiles?.current.rank);
  const better = judged.replace(/ --why-not .*/, "");
  expect(tiles?.gain.ratio).toBeGreaterThan(1.5);
  expect(json(better).configs[0].text).toBe(tiles?.best.text);

  await open({ view: "devices" });
  await drop(page, "trace.json", trace());
  await expect(headline(page)).toHaveText(diagnosis.answer);
  await button(page, "See its GEMMs by shape").click();
  await expect(headline(page)).toHaveText(planned.answer);
  await expect(field(page, "GPU")).toHaveValue("mi300x");
  await expect(region(page, "Tune first").getByRole("row").nth(1)).toContainText(/4096x8192x4096.*32x32x64/);
  await button(page, "Diagnose its kernels").click();
  await button(page, "Open in the ranking").click();
  await expectRanking(page, better.replace("rooftile rank ", ""));
  await expect(region(page, "Answer")).toContainText(
    new RegExp(`Your config, 32x32x64.*#${tiles?.current.rank.toLocaleString("en-US")}`),
  );
  await button(page, "See why").click();
  await expect(region(page, "Why not this config?")).toBeInViewport();
});

test("from a run sheet to a coverage report", async ({ page, open }) => {
  const folder = dirname(save("sheet.csv", SHEET));
  const driver = join(folder, "composable_kernel/tile_engine/ops/gemm/gemm_full_benchmark.py");
  mkdirSync(dirname(driver), { recursive: true });
  copyFileSync(join(ROOT, "tests/cli/ck_driver.py"), driver);

  await open({ view: "bridge" });
  await drop(page, "sheet.csv", SHEET);
  const zip = await downloaded(page, "Download the sweep as a zip");
  const [unzip = "", run = ""] = (await shown(page, "Then run it on the GPU")).split("\n");
  const [, sweep = ""] = /(\S+)\.zip/.exec(unzip) ?? [];
  writeFileSync(join(folder, `${sweep}.zip`), zip);
  shell(unzip, folder);
  const unrun = shell(`rooftile bridge report ${sweep} 2>&1`, folder);
  expect(unrun).toContain(`rooftile bridge run ${sweep}`);
  expect(unrun).not.toContain("the driver was not run");

  const [, next] = /Next: (.*)/.exec(shell(`${run.replace("~", ".")} 2>&1`, folder)) ?? [];
  const report: BridgeReport = JSON.parse(shell(`${next} --json`, folder));
  expect(report.outcomes).toEqual({ verified: 2, wrong: 0, never_ran: 1, unsupported: 1, not_attempted: 0 });

  const chooser = page.waitForEvent("filechooser");
  await button(page, "Open a sweep's folder").click();
  await (await chooser).setFiles(join(folder, sweep));
  await expect(headline(page)).toHaveText(report.answer);
  await expect(region(page, "Coverage").getByRole("row", { name: /^All/ }).getByRole("cell")).toHaveText([
    "",
    "",
    "4",
    "2",
    "0",
    "1",
    "0",
    "1",
  ]);
  await button(page, "Start over").click();
  await expect(button(page, "Choose files")).toBeVisible();
});
