// A user's program that uses every entry point of the npm package. It must check its types, and run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
  type Answer,
  type Core,
  type FileStream,
  load,
  loadCore,
  type Report,
  type Request,
  type Rooftile,
  RooftileError,
  type Settings,
} from "@rooftile/wasm";
import { RANKING_COMMANDS, RANKING_WASM_URL, WASM_URL } from "@rooftile/wasm/location";
import { loadRanking } from "@rooftile/wasm/ranking";

const settings = { shape: "512x4096x1024", device: "h100-sxm", top: 2 } satisfies Settings;
const request: Request<"rank"> = { command: "rank", ...settings };

const rooftile: Rooftile = await load();
const tiles: number[] = rooftile.rank(settings).configs.map(({ block_m }) => block_m);
assert.equal(tiles.length, 2);
assert.throws(
  () => rooftile.rank({ ...settings, device: "no-such-gpu" }),
  (error) => error instanceof RooftileError && error.code === "unknown_device" && error.field === "device",
);

const file: FileStream = { name: "shapes.txt", chunks: () => [new TextEncoder().encode("64x128x256\n")] };
const workload: Report<"workload"> = rooftile.ask({ command: "workload", device: "l40s" }, [file]);
assert.equal(workload.shapes[0]?.n, 128);

assert.equal(import.meta.resolve("@rooftile/wasm/rooftile.wasm"), WASM_URL.href);
const module = await WebAssembly.compile(readFileSync(WASM_URL));
const core: Core = await loadCore(module);
const answer: Answer<"rank"> = core.answer(request);
assert.deepEqual(answer, { report: (await load(module)).ask(request) });

const small = await loadRanking(await WebAssembly.compile(readFileSync(RANKING_WASM_URL)));
assert.ok(RANKING_COMMANDS.includes("rank"));
assert.equal(small.answerJson(JSON.stringify(request)), core.answerJson(JSON.stringify(request)));
