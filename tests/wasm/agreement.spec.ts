import assert from "node:assert/strict";
import { expect, test } from "@playwright/test";
import { devicesOf, rankArguments, runNative, wasmCore } from "./cores.ts";
import { seededRequests } from "./problems.ts";

async function compare(problems: number) {
  const core = await wasmCore();
  const devices = devicesOf(core);
  const next = seededRequests(devices, 20_240_229);
  const seen = { device: new Set(), family: new Set(), dtype: new Set(), model: new Set() };

  // A refused request must be refused alike, but does not count.
  for (let ranked = 0, refused = 0; ranked < problems; ) {
    const request = next();
    const answer = core.answer(request);
    const args = rankArguments(request);
    const native = runNative(args);
    if ("error" in answer) {
      expect(native.status, args.join(" ")).not.toBe(0);
      expect(native.stdout + native.stderr, args.join(" ")).toContain(answer.error.message.slice(0, 20));
      expect(++refused).toBeLessThan(2 * problems);
      continue;
    }
    // Every double to its last bit, and every sentence. Playwright's own comparison is slow on a thousand.
    assert.equal(native.status, 0, `${args.join(" ")}: ${native.stderr}`);
    assert.deepEqual(JSON.parse(native.stdout), answer.report, args.join(" "));
    for (const key of ["device", "family", "dtype", "model"] as const) seen[key].add(request[key]);
    ranked++;
  }
  return { devices, seen };
}

test("native and WASM give the same order and times on 200 seeded problems", async () => {
  expect((await compare(200)).seen.model.size).toBe(2);
});

test("native and WASM give the same order and times on 1,000 seeded problems @slow", async () => {
  test.setTimeout(900_000);
  const { devices, seen } = await compare(1000);
  expect(seen.device.size).toBe(devices.length);
  expect(seen.family).toEqual(new Set(devices.flatMap((device) => device.families)));
  expect(seen.dtype).toEqual(new Set(devices.flatMap((device) => device.dtypes)));
  expect(seen.model.size).toBe(2);
});
