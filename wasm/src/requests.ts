// What can be asked of the core. docs/json.md gives each key's meaning and default.
import type { BandsReport, BandsSettings } from "./bands.ts";
import type { BridgeReport, BridgeSettings } from "./bridge.ts";
import type { BoundReport, ProbeReport, ProfileReport } from "./devices.ts";
import type { DiagnosisReport } from "./diagnosis.ts";
import type {
  Config,
  CoverReport,
  DevicesReport,
  EvaluationReport,
  ExportReport,
  RankReport,
  SweepReport,
  WhyNotReport,
} from "./reports.ts";
import type { WorkloadCommands } from "./workload.ts";

// A value may be text exactly as typed. Empty text takes the default.
type Typed<Keys extends string, Value = never> = { [Key in Keys]?: string | Value };

export type Settings = Typed<"device", object> &
  Typed<"m" | "n" | "k" | "batch" | "groups" | "top" | "reserved_shared_bytes", number> &
  Typed<"sms" | "clock_mhz" | "dram_gbps", number> &
  Typed<"accumulate" | "portfolio" | "split_k" | "divisible_by_16", boolean> &
  Typed<"shape" | "dtype" | "b_dtype" | "acc_dtype" | "out_dtype" | "layout" | "scales"> &
  Typed<"family" | "model" | "triton_release" | "form" | "names"> &
  Typed<"pins", Partial<Config>>;

type CoverSettings = Typed<"tokens"> & Typed<"max_loss", number>;

// Small files can be part of the request. `Core.answer` takes any number more as streams.
export type Files = { text?: string; files?: { name?: string; text: string }[] };

export type FileKind = "profile" | "timings" | "profiler" | "workload" | "bridge" | "network";

type DeviceSettings = Pick<Settings, "device" | "sms" | "clock_mhz" | "dram_gbps">;

type BoundSettings = Typed<"dtype" | "acc_dtype" | "access" | "cache"> &
  Typed<"flops" | "bytes" | "footprint" | "compute_threshold" | "memory_threshold", number>;

type DiagnoseSettings = Typed<
  `${"compute" | "memory" | "dram" | "l2" | "matrix" | "occupancy"}_pct`,
  number
> &
  Typed<`${"high" | "low" | "margin" | "near_roof"}_pct` | "short_us" | "many_launches", number> &
  Typed<"waves" | "duration_us" | "calls" | "batch" | "top", number> &
  Typed<"shape" | "dtype" | "kernel"> & { baseline_files?: number; digest?: object };

interface Commands extends WorkloadCommands {
  bands: [BandsSettings & Files, BandsReport];
  diagnose: [DeviceSettings & DiagnoseSettings & Files, DiagnosisReport];
  profile: [DeviceSettings, ProfileReport];
  bound: [DeviceSettings & BoundSettings, BoundReport];
  bridge: [Files & BridgeSettings, BridgeReport];
  probe: [object, ProbeReport];
  recognise: [Files, { kind: FileKind; kinds: FileKind[] }];
  devices: [Pick<Settings, "device">, DevicesReport];
  rank: [Settings, RankReport];
  why_not: [Settings & Typed<"config", Partial<Config>>, WhyNotReport];
  sweep: [Settings & Typed<"config", Partial<Config>> & Typed<"max_m", number>, SweepReport];
  export: [Settings & CoverSettings & Typed<"target">, ExportReport];
  cover: [Settings & CoverSettings, CoverReport];
  evaluate: [Settings & { text: string } & Typed<"column_major", boolean>, EvaluationReport];
}

export type Command = keyof Commands;
export type Request<C extends Command> = { command: C } & Commands[C][0];
export type Report<C extends Command> = Commands[C][1];
export type Answer<C extends Command> = { report: Report<C> } | { error: CoreError };

export interface CoreError {
  code: string;
  field: string; // The request's key at fault; empty if none is.
  message: string; // The cause, and then the way out.
}
