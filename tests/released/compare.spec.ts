// The comparison itself: a test of old formats that missed a breach would be worse than none.
import { expect, test } from "@playwright/test";
import { breaches, byPath, lies, losses } from "./compare.ts";
import { FACTS, isLiftedRefusal, promisesOf } from "./promises.ts";
import { recordsOf, VERSIONS } from "./release.ts";

const PROMISES = { facts: ["problem", "shapes[].m"], optional: ["warnings", "nearby"] };
const CONFIG = { predicted_us: 40, fit: "fits", block_cycles: null, nearby: { m: 64 } };
const OLD = {
  problem: { m: 512, dtype: "bf16" },
  compulsory_bytes: 1000,
  configs: [CONFIG],
  warnings: ["Mind."],
  shapes: [{ m: 1 }, { m: 2 }],
};
const after = (changes: object) => breaches(OLD, { ...OLD, ...changes }, PROMISES);

test("additions, derived values, and the length and order of lists are free", () => {
  expect(after({ problem: { ...OLD.problem, sparse: false }, added: 1, compulsory_bytes: 1010 })).toEqual([]);
  const corrected = { predicted_us: 55, fit: "borderline", block_cycles: 9, nearby: null };
  expect(after({ configs: [corrected, { ...corrected, predicted_us: null }], warnings: [] })).toEqual([]);
  expect(after({ shapes: [{ m: 3 }, { m: 2 }, { m: 1 }] })).toEqual([]);
  expect(isLiftedRefusal({ error: { code: "unsupported_type" } }, { report: {} })).toBe(true);
});

test("a lost field, another type, another unit and a changed fact are each a breach", () => {
  expect(after({ problem: { m: 512 } })).toEqual([".problem.dtype is gone"]);
  expect(after({ problem: { m: 511, dtype: "bf16" } })).toEqual([".problem.m had 512, and has [511]"]);
  const withConfig = (changes: object) =>
    after({ configs: [JSON.parse(JSON.stringify({ ...CONFIG, ...changes }))] });
  expect(withConfig({ block_cycles: undefined })).toEqual([".configs[].block_cycles is gone"]);
  expect(withConfig({ nearby: undefined })).toContain(".configs[].nearby is gone");
  expect(withConfig({ nearby: { rows: 64 } })).toEqual([".configs[].nearby.m is gone"]);
  expect(withConfig({ fit: true })).toEqual([".configs[].fit was string, and is boolean"]);
  expect(withConfig({ fit: null })).toEqual([".configs[].fit is null"]);
  expect(withConfig({ predicted_us: 0.04 })[0]).toContain("another unit");
  expect(after({ configs: [] })).toContain(".configs[] is gone");
  expect(after({ shapes: [{ m: 1 }, { m: 1 }] })).toEqual([".shapes[].m had 2, and has [1,1]"]);
  expect(isLiftedRefusal({ error: { code: "unknown_device" } }, { report: {} })).toBe(false);
});

test("stored data loses no value", () => {
  expect(losses(OLD, { ...OLD, added: 1 })).toEqual([]);
  expect(losses(OLD, { ...OLD, compulsory_bytes: 1010 })).toEqual([
    ".compulsory_bytes was 1000, and is 1010",
  ]);
  expect(losses(OLD, { ...OLD, shapes: [{ m: 1 }] })).toEqual([".shapes had 2 members, and has 1"]);
});

test("every fact names a field of some recorded answer", () => {
  const records = VERSIONS.flatMap((version) => [
    ...recordsOf(version, "commands"),
    ...recordsOf(version, "requests"),
  ]);
  const met = records.flatMap(({ ask, got }) => {
    const paths = [...byPath(got).keys()];
    return promisesOf(ask).facts.filter((fact) => paths.some((path) => lies(path, fact)));
  });
  expect(FACTS.flatMap(([, keys]) => keys.split(/\s+/)).filter((fact) => !met.includes(fact))).toEqual([]);
});
