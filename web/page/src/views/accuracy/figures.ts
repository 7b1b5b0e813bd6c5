// The shape of each operation's accuracy.json in data/model, which the fitting script writes beside the model's constants.
import type { Density } from "@rooftile/wasm";

// All are fractions. The first three are null where a problem has only one time.
export interface Scores {
  top1: number | null;
  top5: number | null;
  worst: number | null;
  median: number;
  p90: number;
  in_range: number;
}

export type Measure = keyof Scores;

export interface AccuracySet {
  name: string;
  kind: "sweep" | "times";
  device: string;
  family: string;
  credit: string;
  timings: number;
  problems: number;
  target: Partial<Record<Measure, number>>;
  cross_validated: Scores;
  physics_only: Scores | null;
  gpu_left_out: Scores | null;
  closed_form: Scores | null;
  best_fixed_top1: number | null;
  density: Density;
}

// The shares of a tuner's choices that the model agrees with.
export type Agreement = Record<"block_m" | "tile" | "tile_in_3" | "config_in_10", number>;

export interface WinnerSet {
  name: string;
  credit: string;
  problems: number;
  target: Partial<Agreement>;
  cross_validated: Agreement;
  physics_only: Agreement;
  gpu_left_out: Agreement;
}

export interface Study {
  model_version: string;
  folds: number;
  sets: AccuracySet[];
  winners: WinnerSet[];
}

// Absent if the constants were fitted without a study.
export const [STUDY] = Object.values(
  import.meta.glob<Study>("../../../../../data/model/gemm/accuracy.json", { eager: true, import: "default" }),
);
export const [MOE_STUDY] = Object.values(
  import.meta.glob<Study>("../../../../../data/model/moe/accuracy.json", { eager: true, import: "default" }),
);
export const [ATTENTION_STUDY] = Object.values(
  import.meta.glob<Study>("../../../../../data/model/attention/accuracy.json", {
    eager: true,
    import: "default",
  }),
);

const isError = (measure: Measure): boolean => measure === "median" || measure === "p90";

// An 80% range should hold about 80% of measurements: more means that it is too wide.
const COVERAGE = { least: 0.75, most: 0.85 };

export function misses(set: AccuracySet, measure: Measure): boolean {
  const covered = set.cross_validated.in_range;
  if (measure === "in_range") return covered < COVERAGE.least || covered > COVERAGE.most;
  const target = set.target[measure];
  const score = set.cross_validated[measure];
  if (target === undefined || score === null) return false;
  return isError(measure) ? score > target : score < target;
}

export function meetsTargets(set: AccuracySet): boolean {
  return !(Object.keys(set.target) as Measure[]).some((measure) => misses(set, measure));
}
