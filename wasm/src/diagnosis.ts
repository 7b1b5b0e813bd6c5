// The report of a "diagnose" request. docs/json.md gives each key's meaning. Shares are fractions.
import type { Config, Device, Family, Problem } from "./reports.ts";

export type Bottleneck = "unknown" | "memory" | "compute" | "latency" | "mixed";

// The flowchart's questions, in the order that they are asked.
export type Question =
  "failed" | "conflict" | "high" | "launches" | "missing" | "low" | "margin" | "balanced";

export interface Thresholds {
  high: number;
  low: number;
  margin: number;
  near_roof: number;
  short_us: number;
  many_launches: number;
}

export interface DiagnosedGpu {
  key: string;
  label: string;
  vendor: "nvidia" | "amd" | null;
  arch: string | null;
  device: Device | null; // Whose peaks were used.
  note: string;
  verdict: Bottleneck;
  calls: number;
  total_us: number | null;
  unlisted_us: number;
  span_us: number | null;
  gaps_us: number | null;
  pauses_us: number | null;
}

export interface Gain {
  ratio: number;
  low: number;
  high: number;
}

export type PlacedConfig = Config & {
  text: string;
  rank: number;
  predicted_us: number;
  low_us: number;
  high_us: number;
  validated: boolean;
};

export interface TileRanking {
  problem: Problem;
  family: Family;
  closed_library: boolean;
  candidates: number;
  why_not: string; // As the `config` of a "why_not" request, it gives `current`.
  current: PlacedConfig;
  best: PlacedConfig;
  gain: Gain;
  padded: { problem: Problem; gain: Gain } | null;
}

export interface KernelTile {
  library: "cutlass2" | "cutlass3" | "cublas" | "tensile" | "ck";
  text: string;
  block_m: number;
  block_n: number;
  block_k: number | null;
  stages: number | null;
  note: string;
  ranking: TileRanking | null;
}

export interface KernelShape extends Pick<Problem, "m" | "n" | "k" | "batch"> {
  dtype: string | null;
  calls: number;
  total_us: number | null;
}

export interface DiagnosedKernel {
  name: string;
  short_name: string;
  gpu: number; // In the report's `gpus`.
  grid: number[] | null;
  block: number[] | null;
  calls: number;
  total_us: number | null;
  mean_us: number | null;
  gaps_us: number | null;
  share: number | null;
  headroom: number;
  headroom_assumed: boolean;
  saving_us: number | null;
  speedup: number | null;
  gain_text: string;
  verdict: Bottleneck;
  limiter: string;
  limiter_text: string;
  evidence: string;
  prefer_first: string[];
  consider: string[];
  deprioritize: string[];
  tiers: number[];
  has_recipe: boolean;
  next_command: string | null;
  settled_by: Question;
  compute: number | null;
  memory: number | null;
  from_roofline: boolean;
  occupancy_cap: string | null;
  printed_verdict: string | null;
  metrics: Record<string, number>;
  roofline: {
    of_peak: number;
    intensity_over_ridge: number;
    tflops: number | null;
    gbps: number | null;
  } | null;
  shapes: KernelShape[];
  tile: KernelTile | null;
  markdown?: string; // Its section, if the report's own `markdown` lacks it.
}

export type KernelSide = Pick<
  DiagnosedKernel,
  "name" | "gpu" | "calls" | "total_us" | "mean_us" | "verdict" | "limiter" | "compute" | "memory"
>;

export interface KernelChange {
  name: string;
  short_name: string;
  change: "same" | "faster" | "slower" | "added" | "removed" | "untimed";
  change_text: string;
  speedup: number | null;
  change_us: number;
  before: KernelSide | null;
  after: KernelSide | null;
}

export interface BaselineComparison {
  answer: string;
  verdict: Bottleneck;
  calls: number;
  total_us: number | null;
  speedup: number | null;
  kernels: KernelChange[];
}

export interface DiagnosisReport {
  schema_version: number;
  verdict: Bottleneck;
  answer: string;
  summary: string;
  warnings: string[];
  formats: string[];
  kernel_count: number;
  calls: number;
  total_us: number | null;
  verdict_us: Record<Bottleneck, number>;
  thresholds: Thresholds;
  gpus: DiagnosedGpu[];
  plan: { kernels: number; share: number; speedup: number; speedup_if_doubled: number }[];
  tier_pages: { tier: number; title: string; path: string }[];
  kernels: DiagnosedKernel[];
  baseline: BaselineComparison | null;
  markdown: string;
  digest: object; // Opaque. Sent back in place of the files, it gives the first kernels again.
}
