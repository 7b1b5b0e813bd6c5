// What can be asked of the core. docs/json.md gives each key's meaning and default.
import type {
  Config,
  CoreError,
  NetworkKey,
  PriceKey,
  Reports,
  WrittenLayer,
  WrittenNetwork,
} from "./generated.ts";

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

// A network's size may be text exactly as typed.
type WithTypedSizes<T> = { [Key in keyof T]: number extends T[Key] ? T[Key] | string : T[Key] };

export type NetworkLayer = WithTypedSizes<
  Pick<WrittenLayer, "out_channels" | "kernel"> & Partial<WrittenLayer>
>;
export type Network = WithTypedSizes<Omit<WrittenNetwork, "layers">> & { layers: NetworkLayer[] };

export type BandsSettings = Partial<Record<NetworkKey | PriceKey | "layer", number | string>> & {
  network?: Network | string;
  preset?: string;
  model?: string;
  device?: object | string;
};

export type BridgeSettings = Partial<Record<"arch" | "dtype" | "column_major" | "tokens" | "tp", string>> & {
  top?: number;
  with_text?: boolean;
};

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

export interface ShapeFilter
  extends Partial<Record<"search" | "dtype" | "limiter" | "only" | "sort", string>> {
  rising?: boolean;
}

type Filtered = WorkloadSettings & { filter?: ShapeFilter };

interface Commands {
  workload: WorkloadSettings & { limit?: number };
  workload_rows: Filtered & { offset?: number; limit?: number };
  workload_chart: Filtered;
  workload_export: Filtered & { target: string };
  bands: BandsSettings & Files;
  diagnose: DeviceSettings & DiagnoseSettings & Files;
  profile: DeviceSettings;
  bound: DeviceSettings & BoundSettings;
  bridge: Files & BridgeSettings;
  probe: object;
  recognise: Files;
  devices: Pick<Settings, "device">;
  rank: Settings;
  why_not: Settings & Typed<"config", Partial<Config>>;
  sweep: Settings & Typed<"config", Partial<Config>> & Typed<"max_m", number>;
  export: Settings & CoverSettings & Typed<"target">;
  cover: Settings & CoverSettings;
  evaluate: Settings & { text: string } & Typed<"column_major", boolean>;
}

export type Command = keyof Commands;
export type Request<C extends Command> = { command: C } & Commands[C];
export type Report<C extends Command> = Reports[C];
export type Answer<C extends Command> = { report: Report<C> } | { error: CoreError };
