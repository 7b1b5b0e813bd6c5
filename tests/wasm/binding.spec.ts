import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { RANKING_COMMANDS, RANKING_WASM_URL } from "@rooftile/wasm/location";
import { loadRanking } from "@rooftile/wasm/ranking";
import { ROOT } from "../browser/site.ts";
import { commandsOf, wasmCore } from "./cores.ts";

const RANK = { command: "rank", device: "h100-sxm", n: 4096, k: 4096 } as const;

test("a malformed request is an error, and the module lives on", async () => {
  const core = await wasmCore();
  for (const text of ["", "{", "[]", '{"command":"dance"}', "[".repeat(100_000), '{"command":"rank"}\0x']) {
    expect(JSON.parse(core.answerJson(text)).error.message, text.slice(0, 30)).toMatch(/\w/);
  }
  expect(core.answer({ ...RANK, m: 4096 })).toHaveProperty("report.configs.0.predicted_us");
});

// The page picks a module before either has loaded, so it cannot ask them.
test("the smaller module answers exactly the commands listed for it", async () => {
  const small = await loadRanking(await WebAssembly.compile(readFileSync(RANKING_WASM_URL)));
  const answers = (command: string) =>
    JSON.parse(small.answerJson(JSON.stringify({ command }))).error?.field !== "command";
  expect(commandsOf(await wasmCore()).filter(answers)).toEqual(RANKING_COMMANDS);
});

test("the smaller module has the data for a profile that is calibrated for any operation", async () => {
  const small = await loadRanking(await WebAssembly.compile(readFileSync(RANKING_WASM_URL)));
  const profile = JSON.parse(readFileSync(join(ROOT, "data/devices/h100-sxm.json"), "utf8"));
  const calibrations = ["triton", "moe triton", "attention library", "all_reduce library"].map((family) => ({
    model_version: "old",
    family,
    timings: 10,
    constants: {},
  }));
  const whole = await wasmCore();
  for (const more of [{}, { command: "export", target: "triton-bench" }]) {
    const request = JSON.stringify({ ...RANK, m: 64, device: { ...profile, calibrations }, ...more });
    const answer = small.answerJson(request);
    expect(answer.startsWith('{"report"'), answer.slice(0, 200)).toBe(true);
    expect(answer === whole.answerJson(request)).toBe(true);
  }
});

test("sizes are 64-bit", async () => {
  const core = await wasmCore();
  const m = 2 ** 31 - 1;
  expect(core.answer({ ...RANK, m })).toHaveProperty("report.roofline.operations", 2 * m * 4096 * 4096);
  expect(core.answer({ ...RANK, m: 2 ** 32 + 4096 })).toHaveProperty("error.field", "m");
});

test("text crosses as UTF-8 both ways", async () => {
  const core = await wasmCore();
  expect(core.answer({ ...RANK, m: "四千" })).toHaveProperty(
    "error.message",
    expect.stringContaining("四千"),
  );
});

test("the core pulls a stream in pieces of any size, and no more than it needs", async () => {
  const core = await wasmCore();
  const bytes = (text: string) => new TextEncoder().encode(text);
  let pulled = 0;
  function* endless() {
    yield* [bytes("Name,Calls,"), bytes(""), bytes("TotalDurationNs\n")];
    for (; ; pulled++) yield bytes("copy,1,1000\n".repeat(10_000));
  }
  const answer = core.answer({ command: "recognise" }, [{ name: "stats", chunks: endless }]);
  expect(answer).toHaveProperty("report.kind", "profiler");
  expect(pulled).toBeLessThan(2);
});

test("what a stream throws becomes an error that names the file", async () => {
  const core = await wasmCore();
  const chunks = () => {
    throw new Error("It was moved.");
  };
  expect(core.answer({ command: "recognise" }, [{ name: "gone.csv", chunks }])).toHaveProperty(
    "error.message",
    "gone.csv: Cannot read it: It was moved.",
  );
});
