// The requests about a workload, and their reports. docs/json.md explains the fields.
import type { Config, Device, Family, Limiter, Problem, SplitKGain, Verdict } from "./reports.ts";
import type { Files, Settings } from "./requests.ts";

type Numbers<Keys extends string> = Record<Keys, number>;
type OrNull<T> = { [Key in keyof T]: T[Key] | null };

export type WorkloadSettings = Files &
  Pick<Settings, "device" | "sms" | "clock_mhz" | "dram_gbps" | "dtype" | "layout" | "family" | "top"> &
  Pick<
    Settings,
    "triton_release" | "form" | "divisible_by_16" | "reserved_shared_bytes" | "split_k" | "names"
  > &
  Partial<Record<"tokens" | "tp" | "max_loss", string | number>> &
  Partial<Record<"column_major" | "unfused" | "same_device", string | boolean>> & {
    pins?: string;
    compare?: string | object;
    compare_family?: string;
    // The same key promises the same files, and lets the core keep its plan between requests.
    key?: string;
  };

export type ShapeKey =
  "time" | "call_time" | "calls" | "m" | "n" | "k" | "waves" | "padding" | "measured" | "saving" | "speedup";

export interface ShapeFilter
  extends Partial<Record<"search" | "dtype" | "limiter" | "only" | "sort", string>> {
  rising?: boolean;
}

export interface NamedShape extends Problem, Numbers<"index" | "calls"> {
  label: string;
}

interface ShapeTime
  extends Numbers<"predicted_us" | "low_us" | "high_us" | "total_us" | "share">,
    Numbers<"wave_loss" | "padding_loss" | "padded_fraction"> {
  validated: boolean;
  config: Config;
  fit: Verdict;
  limiter: Limiter;
  nearby: (Numbers<"m" | "n" | "k" | "predicted_us"> & { cliff: string; text: string }) | null;
}

// What asks "why_not" about the kernel that ran a shape.
export interface MeasuredConfig {
  family: Family;
  why_not: string;
}

interface ShapeFacts extends NamedShape, OrNull<Numbers<"line" | "measured_us" | "saving_us">> {
  file: number;
  measured_kernel?: string;
  measured_tile?: string | null;
  measured_config?: MeasuredConfig | null;
  cover: Numbers<"config" | "predicted_us"> | null;
  other?: OrNull<Numbers<"predicted_us" | "speedup">> & { reason?: string };
}

export type TimedShape = ShapeFacts & ShapeTime & { reason: null };
export type PlannedShape = TimedShape | (ShapeFacts & Record<keyof ShapeTime, null> & { reason: string });

export interface WorkloadTask
  extends NamedShape,
    Numbers<"measured_us" | "measured_total_us">,
    OrNull<Numbers<"predicted_us" | "saving_us">> {
  measured_tile: string | null;
  measured_config: MeasuredConfig | null;
  beyond_range: boolean;
}

export interface WorkloadTotals
  extends Numbers<"shapes" | "shapes_timed" | "calls" | "rows_skipped" | "ops_per_s">,
    Numbers<"validated_share" | "wave_loss" | "padding_loss">,
    OrNull<Numbers<"predicted_us" | "low_us" | "high_us">> {
  limiters: { limiter: Limiter; share: number }[];
  dtypes: string[];
}

export interface WorkloadReport extends Numbers<"rows_read" | "candidates_scored"> {
  device: Device;
  family: Family;
  command: string;
  answer: string;
  split_k_gain: SplitKGain | null;
  notes: string[];
  warnings: string[];
  files: ({ name: string; format: string } & Numbers<"rows_read" | "rows_skipped" | "rows_column_major">)[];
  totals: WorkloadTotals;
  tuning: { answer: string; basis: "saving" | "measured" | "predicted" };
  cover: {
    answer: string;
    loss: number;
    configs: (Config & Numbers<"shapes" | "share"> & { costliest: string })[];
  } | null;
  comparison: { answer: string; device: Device; speedup: number | null } | null;
  rows_skipped: { file: string; line: number; reason: string }[];
  worklist: WorkloadTask[];
  shapes: PlannedShape[];
}

export interface WorkloadRows extends Numbers<"count" | "share" | "offset"> {
  shapes: PlannedShape[];
}

export interface WorkloadDot extends Numbers<"ops_per_byte" | "ops_per_s" | "shapes" | "share"> {
  problem: Problem;
  label: string;
  limiter: Limiter;
}

export interface WorkloadChart {
  bars: TimedShape[];
  rest: Numbers<"shapes" | "total_us" | "share">;
  dots: WorkloadDot[];
  roofs: ({ dtype: string } & Numbers<"ops_per_s" | "ridge_ops_per_byte">)[];
  dram_bytes_per_s: number;
}

export interface WorkloadExport {
  command: string;
  files: { name: string; text: string }[];
  notes: string[];
}

type Filtered = WorkloadSettings & { filter?: ShapeFilter };

export interface WorkloadCommands {
  workload: [WorkloadSettings & { limit?: number }, WorkloadReport];
  workload_rows: [Filtered & { offset?: number; limit?: number }, WorkloadRows];
  workload_chart: [Filtered, WorkloadChart];
  workload_export: [Filtered & { target: string }, WorkloadExport];
}
