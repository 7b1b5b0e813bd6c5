// `rooftile schema` against the types that are made from it, and against what the core really answers.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { Ajv2020 } from "ajv/dist/2020.js";
import { GENERATED_PYTHON, pythonTypesOf } from "../../python/generate-types.ts";
import { GENERATED_TYPES, printedSchema, typesOf } from "../../wasm/generate-types.ts";
import { commandsOf, runNative, wasmCore } from "./cores.ts";

const example = (name: string) => join(import.meta.dirname, "../../docs/examples", name);
const text = (name: string) => readFileSync(example(name), "utf8");

const GEMM = { device: "h100-sxm", shape: "512x4096x1024", top: 2 };
const LIBRARY = { ...GEMM, family: "library" };
const LAYER = { device: "h200", hidden: 2048, intermediate: 512, experts: 16, top_k: 2, top: 2 };
// The first GPU refuses the last shape, and the second GPU the last two.
const SHAPES = {
  device: "h100-sxm",
  compare: "t4",
  text: "m,n,k,dtype\n300,4100,512,fp16\n64,64,oops,fp16\n64,4096,512,fp8\n64,64,64,fp4\n",
};

// Between them they take each side of every choice in a report's shape.
const REQUESTS: { command: string; [key: string]: unknown }[] = [
  { command: "devices" },
  { command: "rank", ...GEMM },
  { command: "rank", ...GEMM, family: "cutlass3", model: "closed-form" },
  { command: "rank", ...LIBRARY },
  { command: "why_not", ...GEMM, config: "256x256x128 stages=8" },
  { command: "sweep", ...GEMM, max_m: 4 },
  { command: "sweep", ...LIBRARY, max_m: 4 },
  { command: "cover", ...GEMM, tokens: "1,512" },
  { command: "export", ...GEMM, target: "triton", tokens: "1,512" },
  { command: "export", ...LIBRARY, target: "csv" },
  { command: "moe_rank", ...LAYER, tokens: 32 },
  { command: "moe_rank", ...LAYER, tokens: 32, family: "library", part: "up" },
  { command: "moe_why_not", ...LAYER, tokens: 32, config: "256x256x256 stages=5" },
  { command: "moe_sweep", ...LAYER, tokens: 2, max_tokens: 4 },
  { command: "moe_cover", ...LAYER, tokens: "1,512" },
  { command: "moe_export", ...LAYER, tokens: "1,512", target: "vllm" },
  { command: "moe_layer", device: "h200", text: text("moe-config.json") },
  { command: "workload", device: "h200", text: text("moe-config.json"), tokens: "8" },
  {
    command: "evaluate",
    device: "h200",
    text: "tokens,hidden,intermediate,experts,top_k,time_us\n32,2048,512,16,2,60\n",
  },
  { command: "evaluate", device: "h100-sxm", text: text("timings.csv") },
  { command: "profile", device: text("my-card.json") },
  { command: "profile", device: text("cpu.json") },
  { command: "identify", name: "NVIDIA H200" },
  { command: "identify", arch: "sm_86", sms: 48 },
  { command: "probe" },
  { command: "bound", device: "h100-sxm", flops: 1e12, bytes: 1e9 },
  { command: "bound", device: "h100-sxm", bytes: 1e9 },
  { command: "recognise", text: text("trace.json") },
  { command: "diagnose", text: text("trace.json") },
  { command: "diagnose", compute_pct: 12, dram_pct: 90 },
  {
    command: "diagnose",
    files: [{ text: text("after.txt") }, { text: text("before.txt") }],
    baseline_files: 1,
  },
  { command: "workload", ...SHAPES },
  { command: "workload", ...SHAPES, family: "library" },
  { command: "workload", device: "mi300x", text: text("tunableop_results0.csv"), same_device: true },
  { command: "workload_rows", ...SHAPES, offset: 1 },
  { command: "workload_chart", ...SHAPES },
  { command: "workload", device: "l4", compare: "b200", family: "library", text: text("config.json"), tp: 2 },
  { command: "review", ...GEMM },
  { command: "moe_review", ...LAYER, tokens: 32 },
  { command: "workload_review", ...SHAPES, max_loss: "9%" },
  { command: "workload_carried", ...SHAPES },
  { command: "workload_export", ...SHAPES, target: "csv" },
  { command: "bridge", text: text("sheet.csv"), with_text: true },
  { command: "bands", preset: "resnet-20" },
  { command: "bands", network: text("network.json"), device: text("cpu.json"), model: "reference" },
];

function faultFinder(): (path: string, value: unknown) => unknown {
  const ajv = new Ajv2020({ inlineRefs: false, keywords: ["tsType"] }).addSchema(printedSchema(), "rooftile");
  return (path, value) => (ajv.validate(`rooftile#/properties/${path}`, value) ? undefined : ajv.errors);
}

test("the generated types are up to date", async () => {
  expect(readFileSync(GENERATED_TYPES, "utf8"), "Run `npm run types`.").toBe(await typesOf(printedSchema()));
  expect(readFileSync(GENERATED_PYTHON, "utf8"), "Run `npm run types`.").toBe(pythonTypesOf(printedSchema()));
});

test("every command's reports conform to the schema", async () => {
  const core = await wasmCore();
  const faultsOf = faultFinder();
  expect(new Set(REQUESTS.map(({ command }) => command))).toEqual(new Set(commandsOf(core)));
  for (const request of REQUESTS) {
    const asked = JSON.stringify(request);
    const { report, error } = JSON.parse(core.answerJson(asked));
    expect(error ?? faultsOf(`reports/properties/${request.command}`, report), asked).toBeUndefined();
  }
  expect(faultsOf("error", JSON.parse(core.answerJson("{}")).error)).toBeUndefined();

  const calibrate = ["calibrate", example("timings.csv"), "--device", "h100-sxm", "--json"];
  const { stdout } = runNative([...calibrate, "-o", test.info().outputPath("profile.json")]);
  expect(faultsOf("reports/properties/calibrate", JSON.parse(stdout))).toBeUndefined();
});

test("the schema refuses a report that is amiss", async () => {
  const faultsOf = faultFinder();
  const { report } = JSON.parse((await wasmCore()).answerJson(JSON.stringify({ command: "rank", ...GEMM })));
  for (const change of [
    { answer: undefined },
    { answer: null },
    { model: "guess" },
    { configs: [] },
    { family: "library" },
    { candidates_scored: 0.5 },
  ]) {
    expect(
      faultsOf("reports/properties/rank", { ...report, ...change }),
      JSON.stringify(change),
    ).toBeDefined();
  }
});
