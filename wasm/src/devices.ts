// The reports about one device: `profile`, `bound` and `probe`. docs/json.md explains the fields.

export type Origin = "datasheet" | "measured" | "estimated";
export type Access = "read" | "write" | "copy";
export type CacheState = "hot" | "cold";

export type Figure =
  { value: number; origin: Origin; source: string } | { absent: "unknown" | "unsupported"; reason: string };

export interface Measurement {
  kind: "memory" | "compute" | "matrix" | "launch";
  status: "ok" | "unsupported" | "no_timing" | "allocation" | "launch" | "implausible";
  value?: number; // Bytes a second, operations a second or seconds.
  reason?: string;
  access?: Access;
  cache?: CacheState;
  working_set_bytes?: number;
  space?: "global" | "shared";
  dtype?: string;
  acc_dtype?: string;
  instruction?: string;
  launch_shape?: string;
  samples?: number;
  spread?: number;
  lower_bound?: boolean;
}

export interface Profile {
  schema_version: number;
  device: Record<"id" | "name" | "arch" | "driver_name", string> & {
    aliases: string[];
    figures: Partial<Record<string, Figure>>;
  };
  measurements: Measurement[];
  calibrations: {
    model_version: string;
    family: string;
    timings: number;
    constants: Record<string, number>;
  }[];
  probe?: {
    backend: "cpu" | "cuda" | "hip";
    driver: string;
    version: number;
    quick: boolean;
    notes: string[];
  };
}

export interface Peak {
  figure: string;
  label: string;
  unit: "ops_per_s" | "bytes_per_s";
  measured: number;
  lower_bound: boolean;
  datasheet: number | null;
  share: number | null;
  usual_share: number | null;
  standing: "normal" | "slow" | "fast" | "unrated";
}

export interface Curve {
  access: Access;
  cache: CacheState;
  points: { bytes: number; bytes_per_s: number }[];
}

export interface ProfileReport {
  kind: "cpu" | "gpu";
  cannot_rank: string | null;
  summary: string;
  warnings: string[]; // Reasons to distrust the measurements.
  profile: Profile; // With the overrides.
  peaks: Peak[];
  curves: Curve[]; // Always all six.
  model_figures: Record<string, number>; // Those that the measurements moved.
  command: string;
}

interface ResourceBound {
  bound_us: number;
  origin: Origin;
  threshold: number;
}

export interface BoundReport {
  device: Record<"id" | "name" | "arch", string>;
  work: Record<"flops" | "bytes" | "footprint", number> & {
    dtype: string;
    access: Access;
    cache: CacheState;
  };
  answer: string;
  limit_us: number | null;
  limiter: "compute" | "memory" | null;
  compute: (ResourceBound & { peak_ops_per_s: number }) | null;
  memory: (ResourceBound & { peak_bytes_per_s: number }) | null;
  launch_us: number | null;
  notes: string[];
  command: string;
}

export interface ProbeReport {
  answer: string;
  measurements: Measurement[];
  curves: Curve[];
  command: string;
}
