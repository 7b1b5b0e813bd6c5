// What the generators of docs/accuracy.md share: the fit's reports, and how a figure is shown against its target.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../browser/site.ts";
import { table } from "./generated.ts";

type Accuracy = Record<"top1" | "top5" | "portfolio5" | "worst" | "median" | "p90" | "in_range", number>;
type Agreement = Record<"block_m" | "tile" | "tile_in_3", number> & { config_in_10?: number };

interface Judged<Figures> {
  name: string;
  problems: number;
  target: Partial<Figures>;
  cross_validated: Figures;
  physics_only: Figures;
  gpu_left_out: Figures;
}

export interface TimedSet extends Judged<Accuracy> {
  kind: "sweep" | "times";
  timings: number;
  harness_us: number;
  before_calibration: Accuracy;
  after_calibration: Accuracy;
  closed_form: Accuracy;
  best_fixed_top1: number;
}

export const reportOf = (operation: string): { sets: TimedSet[]; winners: Judged<Agreement>[] } =>
  JSON.parse(readFileSync(join(ROOT, "data/model", operation, "accuracy.json"), "utf8"));

export const gemmSets = (kind: TimedSet["kind"]): TimedSet[] =>
  reportOf("gemm").sets.filter((set) => set.kind === kind);

// The types of each set's problems, and the least and most configs that one pick was made among. They are counted
// from the timings, which are not in the repository.
const PICKS: Record<string, [types: string, least: number, most: number]> = {
  "triton-a100-models": ["fp16, tf32", 13, 29],
  "triton-a100-random": ["bf16, fp16, tf32, fp32", 23, 29],
  "triton-a100-grid": ["fp16", 4444, 4556],
  "triton-h100-models": ["fp16, tf32", 13, 29],
  "triton-h100-random": ["bf16, fp16, tf32, fp32", 23, 29],
  "cutlass2-rtx2080ti": ["fp16", 62, 124],
  "cutlass3-h100": ["fp16", 72, 1642],
  "cutlass3-b200": ["fp16, fp8, fp4", 8, 16],
  "tensile-mi250x": ["fp16", 185, 185],
  "tensile-mi350x": ["bf16", 6, 12],
  "block-nvidia": ["block-scaled fp8 and int8", 282, 312],
  "block-amd": ["block-scaled fp8", 99, 99],
  "moe-nvidia": ["bf16, fp8, block-scaled fp8, int8, w8a16", 244, 426],
  "moe-amd": ["bf16, fp8, block-scaled fp8, w4a16", 99, 150],
  "moe-a100-sxm-80": ["bf16", 334, 334],
  "moe-h800": ["bf16", 326, 326],
  "moe-rtx-pro-6000": ["bf16", 244, 244],
};

export const count = (value: number): string => value.toLocaleString("en");
export const ratio = (value: number): string => value.toFixed(3);
export const percent = (value: number): string => `${(100 * value).toFixed(1)}%`;
export const whole = (value: number): string => `${(100 * value).toFixed(0)}%`;

export const PICK_HEADS = ["Set", "Types", "Configs per pick", "Problems"];

export function pickCells(set: { name: string; problems: number; timings?: number }): string[] {
  const [types, least = 0, most = 0] = PICKS[set.name] ?? [];
  const mean = set.timings ? set.timings / set.problems : least;
  if (!types || mean < least || mean > most) throw new Error(`Count the configs of ${set.name} for PICKS.`);
  const configs = least === most ? count(least) : `${count(least)} to ${count(most)}`;
  return [`\`${set.name}\``, types, configs, count(set.problems)];
}

const boldIf = (missed: boolean, text: string): string => (missed ? `**${text}**` : text);

export const atLeast = (value: number, target: number | undefined, show = percent): string =>
  target === undefined ? show(value) : `${boldIf(value < target, show(value))} (${shortly(target, show)})`;

const atMost = (value: number, target: number | undefined): string =>
  target === undefined ? percent(value) : `${boldIf(value > target, percent(value))} (${whole(target)})`;

const shortly = (target: number, show: typeof percent): string =>
  show === ratio ? `${target}` : whole(target);

export const inRange = ({ in_range }: Accuracy): string =>
  boldIf(in_range < 0.75 || in_range > 0.85, percent(in_range));

export const calibrated = (set: TimedSet, key: keyof Accuracy, show = whole): string =>
  `${show(set.before_calibration[key])} → ${show(set.after_calibration[key])}`;

export const timesTable = (sets: TimedSet[], leftOutTarget: Partial<Accuracy> = {}): string =>
  table(
    [
      "Set",
      "Timings",
      "Median error",
      "90th percentile",
      "In range",
      "Physics only: median",
      "Left out: median",
      "Left out: 90th",
      "Left out: in range",
      "Thirty timings: median",
    ],
    sets.map((set) => [
      `\`${set.name}\``,
      count(set.timings),
      atMost(set.cross_validated.median, set.target.median),
      atMost(set.cross_validated.p90, set.target.p90),
      inRange(set.cross_validated),
      percent(set.physics_only.median),
      atMost(set.gpu_left_out.median, leftOutTarget.median),
      atMost(set.gpu_left_out.p90, leftOutTarget.p90),
      whole(set.gpu_left_out.in_range),
      calibrated(set, "median"),
    ]),
  );
