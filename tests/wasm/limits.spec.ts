import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import type { FileStream } from "@rooftile/wasm";
import { wasmCore } from "./cores.ts";

const MIB = 2 ** 20;
const CARD = readFileSync(join(import.meta.dirname, "../../data/devices/h100-sxm.json"), "utf8");

const refusal = (limit: string): object => ({
  error: { code: "limit_exceeded", message: expect.stringContaining(limit) },
});

function endless(opening: string, piece: string): FileStream[] {
  function* chunks(): Generator<Uint8Array> {
    yield Buffer.from(opening);
    for (const bytes = Buffer.from(piece); ; ) yield bytes;
  }
  return [{ name: "endless", chunks }];
}

test("a stream without end stops at the limit of bytes, of rows or of a line @slow", async () => {
  const core = await wasmCore();
  const event = `{"name": "${"x".repeat(MIB)}"},`;
  expect(core.answer({ command: "diagnose" }, endless('{"traceEvents": [', event))).toMatchObject(
    refusal("512 MiB"),
  );
  const workload = { command: "workload", device: "h100-sxm" } as const;
  expect(core.answer(workload, endless("m,n,k\n", "1,1,1\n".repeat(9999)))).toMatchObject(
    refusal("1,000,000 rows"),
  );
  expect(core.answer(workload, endless("m,n,k\n1,1,1\n", "1".repeat(9999)))).toMatchObject(
    refusal("1 MiB for a line"),
  );
});

test("a request may be 64 levels deep, and its profile 1 MiB", async () => {
  const core = await wasmCore();
  const deep = (levels: number): unknown =>
    JSON.parse(
      core.answerJson(`{"command": "devices", "more": ${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`),
    );
  expect(deep(64)).toHaveProperty("error.field", "more");
  expect(deep(65)).toMatchObject(refusal("64 levels"));
  const device = CARD + " ".repeat(MIB - Buffer.byteLength(CARD));
  expect(core.answer({ command: "profile", device })).toHaveProperty("report.profile.device.id", "h100-sxm");
  expect(core.answer({ command: "profile", device: `${device} ` })).toMatchObject(refusal("1 MiB"));
});
