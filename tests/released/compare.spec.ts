// The comparison itself: a test of old formats that missed a breach would be worse than none.
import { expect, test } from "@playwright/test";
import { breaches } from "./compare.ts";

const RULES = { free: ["configs", "warnings"], unordered: ["shapes"], growing: ["devices"] };
const OLD = {
  problem: { m: 512, dtype: "bf16" },
  configs: [{ predicted_us: 40, fit: "fits", block_cycles: null }],
  warnings: ["Mind."],
  shapes: [{ m: 1 }, { m: 2 }],
  devices: ["l40s"],
};
const after = (changes: object) => breaches(OLD, { ...OLD, ...changes }, RULES);

test("additions, corrections and another order are no breach", () => {
  expect(after({ problem: { ...OLD.problem, sparse: false }, added: 1 })).toEqual([]);
  expect(
    after({ configs: [{ predicted_us: 55, fit: "borderline", block_cycles: 9 }], warnings: [] }),
  ).toEqual([]);
  expect(after({ shapes: [{ m: 2 }, { m: 1 }], devices: ["b300", "l40s"] })).toEqual([]);
});

test("a lost field, another type, another unit and a changed fact are each a breach", () => {
  const config = OLD.configs[0];
  expect(after({ problem: { m: 512 } })).toEqual([".problem.dtype is gone"]);
  expect(after({ problem: { m: "512", dtype: "bf16" } })).toEqual(['.problem.m was 512, and is "512"']);
  expect(after({ configs: [{ predicted_us: 40, fit: "fits" }] })).toEqual([
    ".configs[].block_cycles is gone",
  ]);
  expect(after({ configs: [{ ...config, fit: true }] })).toEqual([
    ".configs[].fit was string, and is boolean",
  ]);
  expect(after({ configs: [{ ...config, predicted_us: 0.04 }] })[0]).toContain("another unit");
  expect(after({ configs: [] })).toContain(".configs[] is gone");
  expect(after({ shapes: [{ m: 1 }, { m: 1 }] })).toContain(".shapes[1] has no match");
  expect(after({ shapes: [...OLD.shapes, { m: 3 }] })).toEqual([".shapes had 2 members, and has 3"]);
  expect(after({ devices: ["b300"] })).toContain(".devices[0] has no match");
});
