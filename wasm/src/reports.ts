// The core's reports, as core/commands/rank/report.cpp writes them. docs/json.md explains the fields.

export type Family = "triton" | "cutlass2" | "cutlass3" | "deepgemm" | "ck" | "tensile" | "library";
export type Limiter = "matrix" | "shared_memory" | "l2" | "dram" | "latency" | "spills" | "waves" | "launch";
export type Verdict = "fits" | "borderline" | "fails";

type Numbers<Keys extends string> = Record<Keys, number>;

export interface Device
  extends Numbers<"sms" | "clock_mhz" | "dram_gbps" | "dram_bytes" | "l2_bytes" | "shared_bytes_per_block"> {
  id: string;
  name: string;
  vendor: string;
  arch: string;
}

export interface DeviceSummary extends Device {
  dtypes: string[];
  default_dtype: string;
  families: Family[];
  peak_ops_per_s: Record<string, number>;
}

export interface Problem
  extends Numbers<"m" | "n" | "k" | "batch" | "groups">,
    Record<"dtype" | "b_dtype" | "acc_dtype" | "out_dtype" | "layout" | "scales", string> {
  accumulate: boolean;
}

export interface Config
  extends Numbers<"block_m" | "block_n" | "block_k" | "stages" | "warps">,
    Numbers<"cluster_m" | "cluster_n" | "split_k" | "group_m"> {
  schedule: string;
  instruction: string;
  text: string;
}

// The first six overlap. The others add up to the predicted time.
export type Breakdown = Numbers<`${"matrix" | "shared_memory" | "l2" | "dram" | "latency" | "spills"}_us`> &
  Numbers<`${"main_loop" | "epilogue" | "wave_loss" | "launch" | "correction"}_us`>;

export type Waves = Numbers<"tiles_m" | "tiles_n" | "blocks" | "usable_sms" | "blocks_per_sm" | "count"> &
  Numbers<"filled_fraction" | "useful_fraction">;

// What is known of any ranked kernel, even a library's.
export interface Estimate
  extends Numbers<"rank" | "predicted_us" | "predicted_cycles" | "low_us" | "high_us"> {
  text: string;
  why: string;
  needs: string;
  validated: boolean;
  basis: string;
  limiter: Limiter;
  breakdown: Breakdown;
  dram_bytes: number | null;
  block_cycles: Numbers<"compute" | "l1" | "l2"> | null;
}

export interface RankedConfig
  extends Config,
    Estimate,
    Numbers<"shared_bytes" | "shared_limit_bytes" | "tensor_memory_columns" | "threads">,
    Numbers<"registers" | "register_limit"> {
  waves: Waves;
  fit: Verdict;
  fit_reason: string;
  spill_risk: "low" | "possible" | "certain";
}

// One that was asked about. It has no rank if it cannot launch.
export type ScoredConfig = Omit<RankedConfig, "rank"> & { rank: number | null };

export interface LibraryEstimate extends Estimate {
  waves: null;
}

export type Roofline = Numbers<"operations" | "compulsory_bytes" | "peak_ops_per_s" | "dram_bytes_per_s"> &
  Numbers<"compute_bound_us" | "dram_bound_us">;

interface Versioned {
  schema_version: number;
  rooftile_version: string;
}

interface AboutDevice extends Versioned {
  model_version: string;
  device: Device;
  warnings: string[];
}

interface AboutProblem extends AboutDevice {
  problem: Problem;
  kernel: {
    triton_release: string;
    form: string;
    divisible_by_16: boolean | null;
    reserved_shared_bytes: number;
    split_k: boolean;
  };
  family: Family;
  model: "physical" | "closed-form";
  command: string;
}

export interface DevicesReport extends Versioned {
  devices: DeviceSummary[];
}

// What a Triton kernel would gain if it could split K.
export interface SplitKGain {
  speedup: number;
  text: string;
}

interface Ranking<F extends Family, Row>
  extends AboutProblem,
    Numbers<"candidates_scored" | "candidates_dropped"> {
  family: F;
  answer: string;
  split_k_gain: SplitKGain | null;
  portfolio: boolean;
  configs: [best: Row, ...Row[]];
  roofline: Roofline;
}

export type TiledRanking = Ranking<Exclude<Family, "library">, RankedConfig>;
export type RankReport = TiledRanking | Ranking<"library", LibraryEstimate>;

export interface WhyNotReport extends AboutProblem {
  answer: string;
  offered: boolean;
  config: ScoredConfig;
  configs: RankedConfig[]; // The ranking, if `top` is given.
}

export interface SweepPoint extends Numbers<"m" | "best_us" | "chosen_waves"> {
  best_text: string;
  chosen_us: number | null;
}

export interface SweepReport extends AboutProblem {
  config: Config;
  points: SweepPoint[];
}

export interface Cover {
  answer: string;
  max_loss: number;
  proven_smallest: boolean;
  split_k_gain: SplitKGain | null;
  configs: (Config & { serves: string })[];
  points: Numbers<"tokens" | "config" | "predicted_us" | "best_us" | "loss">[];
}

export type CoverReport = AboutProblem & Cover;

export interface ExportReport extends AboutProblem {
  target: string;
  files: { name: string; text: string }[];
  notes: string[];
  configs: Config[];
  cover: Cover | null;
}

export type Accuracy = Record<"top1" | "top5" | "portfolio5" | "worst", number | null> &
  Numbers<"median_error" | "p90_error" | "in_range_fraction">;

// Bin b covers 10^(b / bins_per_decade) microseconds, up to the next.
export interface Density {
  bins_per_decade: number;
  cells: [measuredBin: number, predictedBin: number, timings: number][];
}

export interface EvaluationReport extends AboutDevice, Numbers<"timings" | "rows_skipped" | "problems"> {
  format: string;
  physical: Accuracy;
  closed_form: Accuracy;
  best_fixed: { config: Config; top1: number } | null;
  density: Density;
}
