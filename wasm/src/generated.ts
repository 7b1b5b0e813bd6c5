// Made by `npm run types` from the core's tables of fields, which docs/json.md explains.

export type RankReport = TiledRanking | LibraryRanking;
export type TiledRanking = AboutDevice &
  RankSummary & {
    problem: Problem;
    family: "triton" | "cutlass2" | "cutlass3" | "deepgemm" | "ck" | "tensile";
    /**
     * @minItems 1
     */
    configs: [RankedConfig, ...RankedConfig[]];
    heuristic_pick: HeuristicPick | null;
  };
export type AboutDevice = Versioned & {
  model_version: string;
  device: Device;
  warnings: string[];
};
export type RankSummary = Asked & {
  answer: string;
  split_k_gain: SplitKGain | null;
  portfolio: boolean;
  candidates_scored: number;
  candidates_dropped: number;
  roofline: Roofline;
};
export type DType = "fp64" | "fp32" | "tf32" | "bf16" | "fp16" | "fp8" | "int8" | "fp4" | "int4" | "int32";
export type RankedConfig = ConfigParameters & Estimate & Launch;
export type Estimate = Prediction & {
  text: string;
  rank: number;
};
export type Limiter =
  "matrix" | "shared_memory" | "l2" | "dram" | "latency" | "spills" | "waves" | "launch" | "interconnect";
export type Verdict = "fits" | "borderline" | "fails";
export type SpillRisk = "low" | "possible" | "certain";
export type LibraryRanking = AboutDevice &
  RankSummary & {
    problem: Problem;
    family: "library";
    /**
     * @minItems 1
     */
    configs: [LibraryEstimate, ...LibraryEstimate[]];
    heuristic_pick: null;
  };
export type LibraryEstimate = Estimate & {
  block_m: null;
  block_n: null;
  block_k: null;
  stages: null;
  warps: null;
  cluster_m: null;
  cluster_n: null;
  split_k: null;
  group_m: null;
  schedule: null;
  instruction: null;
  waves: null;
  fit: Verdict;
  fit_reason: string;
  shared_bytes: null;
  shared_limit_bytes: number;
  math_unit: null;
  tensor_memory_columns: null;
  threads: null;
  registers: null;
  register_limit: null;
  spill_risk: SpillRisk;
};
export type WhyNotReport = AboutProblem & {
  answer: string;
  offered: boolean;
  config: ScoredConfig;
  configs: RankedConfig[];
};
export type AboutProblem = AboutDevice &
  Asked & {
    problem: Problem;
    family: Family;
  };
export type Family = "triton" | "cutlass2" | "cutlass3" | "deepgemm" | "ck" | "tensile" | "library";
export type ScoredConfig = Config &
  Prediction &
  Launch & {
    rank: number | null;
  };
export type Config = ConfigParameters & {
  text: string;
};
export type SweepReport = AboutProblem & {
  config: ShownConfig;
  points: SweepPoint[];
};
export type ShownConfig = Config | LibraryConfig;
export type CoverReport = AboutProblem & Cover;
export type ExportReport = AboutProblem & Exported;
export type MoeRankReport = MoeTiledRanking | MoeLibraryRanking;
export type MoeTiledRanking = MoeRankSummary & {
  family: "triton" | "cutlass2" | "cutlass3" | "deepgemm" | "ck" | "tensile";
  /**
   * @minItems 1
   */
  configs: [MoeRankedConfig, ...MoeRankedConfig[]];
};
export type MoeRankSummary = AboutDevice &
  AskedLayer & {
    answer: string;
    default_rule: DefaultRule | null;
    library_us: number | null;
    portfolio: boolean;
    candidates_scored: number;
    candidates_dropped: number;
    roofline: Roofline;
    load_text: string;
    load: ExpertLoad;
    heights: TileHeight[];
  };
export type AskedLayer = Asked & {
  layer: MoeLayer;
  tokens: number | null;
};
export type MoePart = "layer" | "gemms" | "up" | "down";
export type Engine = "vllm" | "sglang";
export type TileHeight = Padding & {
  best: Config;
  best_us: number;
};
export type MoeRankedConfig = RankedConfig &
  MoeParts & {
    padding: Padding;
    padding_us: number;
  };
export type MoeLibraryRanking = MoeRankSummary & {
  family: "library";
  /**
   * @minItems 1
   */
  configs: [MoeLibraryEstimate, ...MoeLibraryEstimate[]];
};
export type MoeLibraryEstimate = LibraryEstimate &
  MoeParts & {
    padding: null;
    padding_us: null;
  };
export type MoeWhyNotReport = AboutLayer & {
  answer: string;
  offered: boolean;
  config: MoeScoredConfig;
  configs: MoeRankedConfig[];
};
export type AboutLayer = AboutDevice &
  AskedLayer & {
    family: Family;
  };
export type MoeScoredConfig = ScoredConfig &
  MoeParts & {
    padding: Padding;
    padding_us: number;
  };
export type MoeSweepReport = AboutLayer & {
  config: ShownConfig | null;
  points: MoeSweepPoint[];
};
export type MoeCoverReport = AboutLayer & Cover;
export type MoeExportReport = AboutLayer & Exported;
export type DevicesReport = Versioned & {
  devices: DeviceSummary[];
};
export type DeviceSummary = Device & {
  default_dtype: DType;
  dtypes: DType[];
  peak_ops_per_s: {
    [k: string]: number;
  };
  families: Family[];
};
export type EvaluationReport = AboutTimings & {
  problems: number;
  physical: Accuracy;
  closed_form: Accuracy | null;
  density: Density;
  best_fixed: {
    config: ShownConfig;
    top1: number;
  } | null;
};
export type AboutTimings = AboutDevice & {
  format: string;
  timings: number;
  rows_skipped: number;
};
export type CalibrationReport = AboutTimings & {
  families: FamilyCalibration[];
};
export type BoundReport = Versioned & {
  device: {
    id: string;
    name: string;
    arch: string;
  };
  work: {
    dtype: DType;
    flops: number;
    bytes: number;
    footprint: number;
    access: Access;
    cache: CacheState;
  };
  answer: string;
  limit_us: number | null;
  limiter: "compute" | "memory" | null;
  compute: {
    bound_us: number;
    peak_ops_per_s: number;
    origin: Origin;
    threshold: number;
  } | null;
  memory: {
    bound_us: number;
    peak_bytes_per_s: number;
    origin: Origin;
    threshold: number;
  } | null;
  launch_us: number | null;
  notes: string[];
  command: string;
};
export type Access = "read" | "write" | "copy";
export type CacheState = "hot" | "cold";
export type Origin = "datasheet" | "measured" | "estimated";
export type ProfileReport = Versioned & {
  kind: "cpu" | "gpu";
  cannot_rank: string | null;
  summary: string;
  warnings: string[];
  profile: Profile;
  peaks: Peak[];
  curves: Curve[];
  model_figures: {
    [k: string]: number;
  };
  command: string;
};
export type Figure =
  | {
      value: number;
      origin: Origin;
      source: string;
    }
  | {
      absent: "unknown" | "unsupported";
      reason: string;
    };
export type ProbeReport = Versioned & {
  answer: string;
  measurements: Measurement[];
  curves: Curve[];
  command: string;
};
export type IdentifyReport = Versioned & {
  notice: string | null;
  profile: Profile;
};
export type BandsReport = Versioned &
  BandCost & {
    model: "default" | "reference";
    device: {
      id: string;
      name: string;
    } | null;
    workers: number;
    batch: number;
    previous_depth: number | null;
    answer: string;
    split_ns: number;
    gather_ns: number;
    unsplit_ns: number | null;
    reference_plan_ns: number | null;
    prices: {
      multiply_add_ns: BandPrice;
      byte_ns: BandPrice;
      scalar_ns: BandPrice;
      grain_ns: BandPrice;
      wake_ns: BandPrice;
    };
    /**
     * @minItems 1
     */
    layers: [PlannedLayer, ...PlannedLayer[]];
    explained: {
      layer: number;
      rivals: BandRival[];
      timeline: WorkerSegment[];
      timeline_complete: boolean;
    };
    network: WrittenNetwork;
    warnings: string[];
    command: string;
  };
export type PlannedLayer = BandCost & {
  layer: number;
  name: string;
  /**
   * @minItems 3
   * @maxItems 3
   */
  input: [number, number, number];
  /**
   * @minItems 3
   * @maxItems 3
   */
  output: [number, number, number];
  bands: number;
  parallel: boolean;
  repartition_ns: number;
  rows: BandRows;
};
export type BandRival = BandCost & {
  bands: number;
  parallel: boolean;
  allowed: boolean;
  chosen: boolean;
};
export type BridgeReport = BridgeCoverage & {
  command: string;
  folder?: string;
  run_command?: string;
};
export type BridgeCoverage = Versioned &
  BridgeTally & {
    stage: "export" | "report";
    arch: "gfx1250" | "gfx90a" | "gfx942" | "gfx950" | "gfx1100" | "gfx1201" | null;
    answer: string;
    notes: string[];
    warnings: string[];
    groups: BridgeGroup[];
    files: {
      name: string;
      text?: string;
    }[];
    shapes: BridgeShape[];
  };
export type BridgeGroup = BridgeTally & {
  dtype: "fp16" | "bf16" | "fp8" | "bf8";
  layout: "rcr" | "ccr" | "crr" | "rrr";
  kernels: string[];
};
export type BridgeReach = "all_kernels" | "some_kernels" | "no_kernel" | "unsupported";
export type BridgeOutcome = "verified" | "wrong" | "never_ran" | "unsupported" | "not_attempted";
export type DiagnosisReport = Diagnosis & {
  markdown: string;
  digest: {
    [k: string]: unknown;
  };
};
export type Diagnosis = Versioned & {
  verdict: Bottleneck;
  answer: string;
  summary: string;
  warnings: string[];
  match_notes: string[];
  formats: string[];
  kernel_count: number;
  calls: number;
  total_us: number | null;
  kinds: KernelKindShare[];
  unfused_attention_us: number;
  verdict_us: {
    unknown: number;
    memory: number;
    compute: number;
    latency: number;
    mixed: number;
  };
  thresholds: Thresholds;
  gpus: DiagnosedGpu[];
  plan: {
    kernels: number;
    share: number;
    speedup: number | null;
    speedup_if_doubled: number;
  }[];
  tier_pages: {
    tier: number;
    title: string;
    path: string;
  }[];
  first_step: string;
  kernels: DiagnosedKernel[];
  baseline: BaselineComparison | null;
};
export type Bottleneck = "unknown" | "memory" | "compute" | "latency" | "mixed";
export type KernelLimiter =
  | "unknown"
  | "balanced"
  | "dram"
  | "l2"
  | "l1"
  | "shared_memory"
  | "bank_conflicts"
  | "memory_system"
  | "matrix"
  | "pipe"
  | "small_grid"
  | "tail_wave"
  | "occupancy"
  | "stalls"
  | "launch_overhead"
  | "short_kernel"
  | "interconnect";
export type Question =
  "failed" | "conflict" | "high" | "launches" | "missing" | "model" | "low" | "margin" | "balanced";
export type PlacedConfig = Config & {
  rank: number;
  predicted_us: number;
  low_us: number;
  high_us: number;
  validated: boolean;
};
export type FileKind = "profile" | "timings" | "profiler" | "workload" | "bridge" | "network";
export type WorkloadReport = AboutDevice & {
  family: Family;
  command: string;
  answer: string;
  split_k_gain: SplitKGain | null;
  notes: string[];
  files: {
    name: string;
    format: string;
    rows_read: number;
    rows_skipped: number;
    rows_column_major: number;
  }[];
  rows_read: number;
  candidates_scored: number;
  totals: WorkloadTotals;
  steps: WorkloadStep[];
  tuning: {
    answer: string;
    basis: "saving" | "measured" | "predicted";
    measured_us: number | null;
    saving_us: number | null;
  };
  cover: WorkloadCover | null;
  comparison: DeviceComparison | null;
  rows_skipped: {
    file: string;
    line: number;
    reason: string;
  }[];
  worklist: WorkloadTask[];
  shapes: PlannedShape[];
};
export type WorkloadStep = StepOnGpu & {
  name: string;
  phase: "prefill" | "decode";
  answer: string;
  file: number;
  model: ServedModel;
  sequences: number;
  tokens: number;
  context: number;
  advice: string[];
  other:
    | (StepOnGpu & {
        speedup: number;
      })
    | null;
  ops: StepOp[];
};
export type WorkloadTask = NamedShape & {
  measured_us: number;
  measured_total_us: number;
  measured_tile: string | null;
  measured_config: MeasuredConfig | null;
  predicted_us: number | null;
  saving_us: number | null;
  beyond_range: boolean;
};
export type NamedShape = Problem & {
  index: number;
  calls: number;
  label: string;
  work: string;
  family: Family;
  moe: ExpertGemm | null;
};
export type PlannedShape = TimedShape | RefusedShape;
export type TimedShape = ShapeSource &
  ShapeComparisons & {
    predicted_us: number;
    low_us: number;
    high_us: number;
    validated: boolean;
    rests_on: "calibration" | "this_gpu" | "sibling" | "physics";
    total_us: number;
    share: number;
    config: ShownConfig;
    fit: Verdict;
    limiter: Limiter;
    wave_loss: number;
    padding_loss: number;
    padded_fraction: number;
    nearby: {
      m: number;
      n: number;
      k: number;
      predicted_us: number;
      cliff: "wave" | "tile" | "alignment";
      text: string;
    } | null;
    reason: null;
  };
export type ShapeSource = NamedShape & {
  step: string | null;
  file: number;
  line: number | null;
};
export type RefusedShape = ShapeSource &
  ShapeComparisons & {
    predicted_us: null;
    low_us: null;
    high_us: null;
    validated: null;
    rests_on: null;
    total_us: null;
    share: null;
    config: null;
    fit: null;
    limiter: null;
    wave_loss: null;
    padding_loss: null;
    padded_fraction: null;
    nearby: null;
    reason: string;
  };
export type WorkloadRows = Versioned & {
  count: number;
  share: number;
  offset: number;
  shapes: PlannedShape[];
};
export type WorkloadChart = Versioned & {
  bars: TimedShape[];
  rest: {
    shapes: number;
    total_us: number;
    share: number;
  };
  dots: WorkloadDot[];
  roofs: {
    dtype: DType;
    ops_per_s: number;
    ridge_ops_per_byte: number;
  }[];
  dram_bytes_per_s: number;
};
export type WorkloadCarried = Versioned & {
  carried: string;
};
export type WorkloadExport = AboutDevice & {
  command: string;
  files: ExportFile[];
  notes: string[];
  variable: string | null;
  gains: FileGains[];
};
export type MoeLayerReport = Versioned & {
  settings: MoeLayerSettings;
};
export type Review = Versioned & {
  markdown: string;
  command: string;
  link: string | null;
  reason: string | null;
};
export type ProbeSettings = object;
export type NetworkKey = "workers" | "batch" | "channels" | "height" | "width" | "previous_depth";
export type PriceKey = "multiply_add_ns" | "byte_ns" | "scalar_ns" | "grain_ns" | "wake_ns";
export type ShapeKey =
  "time" | "call_time" | "calls" | "m" | "n" | "k" | "waves" | "padding" | "measured" | "saving" | "speedup";

export interface Protocol {
  reports: Reports;
  error: CoreError;
  requests: Requests;
}
export interface Reports {
  rank: RankReport;
  why_not: WhyNotReport;
  sweep: SweepReport;
  cover: CoverReport;
  export: ExportReport;
  moe_rank: MoeRankReport;
  moe_why_not: MoeWhyNotReport;
  moe_sweep: MoeSweepReport;
  moe_cover: MoeCoverReport;
  moe_export: MoeExportReport;
  devices: DevicesReport;
  evaluate: EvaluationReport;
  calibrate: CalibrationReport;
  bound: BoundReport;
  profile: ProfileReport;
  probe: ProbeReport;
  identify: IdentifyReport;
  bands: BandsReport;
  bridge: BridgeReport;
  diagnose: DiagnosisReport;
  recognise: RecogniseReport;
  workload: WorkloadReport;
  workload_rows: WorkloadRows;
  workload_chart: WorkloadChart;
  workload_carried: WorkloadCarried;
  workload_export: WorkloadExport;
  moe_layer: MoeLayerReport;
  review: Review;
  moe_review: Review;
  workload_review: Review;
}
export interface Versioned {
  schema_version: number;
  rooftile_version: string;
}
export interface Device {
  id: string;
  name: string;
  vendor: "nvidia" | "amd";
  arch: string;
  sms: number;
  clock_mhz: number;
  dram_gbps: number;
  dram_bytes: number;
  l2_bytes: number;
  shared_bytes_per_block: number;
}
export interface Asked {
  model: "physical" | "closed-form";
  kernel: {
    triton_release: string;
    form: "plain" | "persistent" | "tma" | "persistent_tma";
    divisible_by_16: boolean | null;
    reserved_shared_bytes: number;
    split_k: boolean;
  };
  command: string;
}
export interface SplitKGain {
  speedup: number;
  text: string;
}
export interface Roofline {
  operations: number;
  compulsory_bytes: number;
  peak_ops_per_s: number;
  dram_bytes_per_s: number;
  compute_bound_us: number;
  dram_bound_us: number;
}
export interface Problem {
  m: number;
  n: number;
  k: number;
  batch: number;
  groups: number;
  dtype: DType;
  b_dtype: DType;
  acc_dtype: DType;
  out_dtype: DType;
  layout: "rc" | "rr" | "cr" | "cc";
  scales: string;
  group_size: number | null;
  zero_points: boolean;
  scheme:
    | "w4a16"
    | "awq"
    | "w8a16"
    | "fp8_w8a16"
    | "mxfp4_w4a16"
    | "nvfp4_w4a16"
    | "w8a8"
    | "fp8_w8a8"
    | "fp8_block"
    | "mxfp8"
    | "mxfp4"
    | "nvfp4"
    | "fp8_w4a8"
    | "int8_w4a8"
    | "mxfp4_w4a8"
    | "nvfp4_w4a8"
    | null;
  accumulate: boolean;
  quantises_a: boolean;
  copies: number;
}
export interface ConfigParameters {
  block_m: number;
  block_n: number;
  block_k: number;
  stages: number;
  warps: number;
  cluster_m: number;
  cluster_n: number;
  split_k: number;
  group_m: number;
  schedule: string;
  instruction: string;
}
export interface Prediction {
  why: string;
  needs: string;
  is_heuristic_pick: boolean;
  predicted_us: number;
  predicted_cycles: number;
  low_us: number;
  high_us: number;
  validated: boolean;
  rests_on: "calibration" | "this_gpu" | "sibling" | "physics";
  basis: string;
  limiter: Limiter;
  breakdown: Breakdown;
  dram_bytes: number | null;
  block_cycles: {
    compute: number;
    l1: number;
    l2: number;
  } | null;
}
export interface Breakdown {
  matrix_us: number;
  shared_memory_us: number;
  l2_us: number;
  dram_us: number;
  latency_us: number;
  spills_us: number;
  main_loop_us: number;
  epilogue_us: number;
  wave_loss_us: number;
  launch_us: number;
  correction_us: number;
  quantise_us: number;
}
export interface Launch {
  waves: Waves;
  fit: Verdict;
  fit_reason: string;
  shared_bytes: number;
  shared_limit_bytes: number;
  math_unit: "vector" | "mma" | "wgmma" | "tcgen05" | "mfma" | "wmma";
  tensor_memory_columns: number;
  threads: number;
  registers: number;
  register_limit: number;
  spill_risk: SpillRisk;
}
export interface Waves {
  tiles_m: number;
  tiles_n: number;
  blocks: number;
  usable_sms: number;
  blocks_per_sm: number;
  count: number;
  filled_fraction: number;
  useful_fraction: number;
}
export interface HeuristicPick {
  answer: string;
  config: RankedConfig;
}
export interface LibraryConfig {
  block_m: null;
  block_n: null;
  block_k: null;
  stages: null;
  warps: null;
  cluster_m: null;
  cluster_n: null;
  split_k: null;
  group_m: null;
  schedule: null;
  instruction: null;
  text: string;
}
export interface SweepPoint {
  m: number;
  best_us: number;
  best_text: string;
  chosen_us: number | null;
  chosen_waves: number;
}
export interface Cover {
  answer: string;
  max_loss: number;
  proven_smallest: boolean;
  split_k_gain: SplitKGain | null;
  configs: (Config & {
    serves: string;
  })[];
  points: {
    tokens: number;
    config: number;
    predicted_us: number;
    best_us: number;
    loss: number;
  }[];
}
export interface Exported {
  target: string;
  files: ExportFile[];
  notes: string[];
  variable: string | null;
  gains: FileGains[];
  configs: ShownConfig[];
  cover: Cover | null;
}
export interface ExportFile {
  name: string;
  text: string;
}
export interface FileGains {
  file: string;
  entries: ExportGain[];
}
export interface ExportGain {
  tokens: number;
  config: Config;
  predicted_us: number;
  default_config: Config;
  default_us: number | null;
  speedup: number | null;
}
export interface MoeLayer {
  tokens: number;
  hidden: number;
  intermediate: number;
  experts: number;
  top_k: number;
  tp: number;
  ep: number;
  local_experts: number;
  local_intermediate: number;
  dtype: DType;
  b_dtype: DType;
  scales: string;
  group_size: number | null;
  zero_points: boolean;
  scheme:
    | "w4a16"
    | "awq"
    | "w8a16"
    | "fp8_w8a16"
    | "mxfp4_w4a16"
    | "nvfp4_w4a16"
    | "w8a8"
    | "fp8_w8a8"
    | "fp8_block"
    | "mxfp8"
    | "mxfp4"
    | "nvfp4"
    | "fp8_w4a8"
    | "int8_w4a8"
    | "mxfp4_w4a8"
    | "nvfp4_w4a8"
    | null;
  gated: boolean;
  routing: string;
  part: MoePart;
  engine: Engine;
  copies: number;
}
export interface DefaultRule {
  answer: string;
  config: Config;
  predicted_us: number | null;
  speedup: number | null;
}
export interface ExpertLoad {
  rows: number;
  touched: number;
  histogram: LoadBucket[];
  rows_by_expert: number[];
}
export interface LoadBucket {
  first_rows: number;
  last_rows: number;
  experts: number;
}
export interface Padding {
  block_m: number;
  row_tiles: number;
  padded_rows: number;
  useful_fraction: number;
  padded_by_expert: number[];
}
export interface MoeParts {
  up: MoeGemm | null;
  down: MoeGemm | null;
  other_us: number;
}
export interface MoeGemm {
  predicted_us: number;
  limiter: Limiter;
  breakdown: Breakdown;
}
export interface MoeSweepPoint {
  tokens: number;
  touched: number;
  best_us: number;
  best_text: string;
  chosen_us: number | null;
  default_us: number | null;
  default_text: string | null;
  speedup: number | null;
}
export interface Accuracy {
  top1: number | null;
  top5: number | null;
  worst: number | null;
  portfolio5: number | null;
  median_error: number;
  p90_error: number;
  in_range_fraction: number;
}
export interface Density {
  bins_per_decade: number;
  cells: [number, number, number][];
}
export interface FamilyCalibration {
  family: Family;
  name: string;
  timings: number;
  problems: number;
  folds: number;
  before: Accuracy;
  after: Accuracy;
  adopted: boolean;
  outcome: string;
}
export interface Profile {
  schema_version: number;
  device: {
    id: string;
    name: string;
    arch: string;
    aliases: string[];
    driver_name: string;
    figures: {
      [k: string]: Figure;
    };
  };
  measurements: Measurement[];
  calibrations: {
    model_version: string;
    family: string;
    timings: number;
    constants: {
      [k: string]: number;
    };
  }[];
  probe?: {
    backend: "cpu" | "cuda" | "hip";
    driver: string;
    version: number;
    quick: boolean;
    notes: string[];
  };
}
export interface Measurement {
  kind: "memory" | "compute" | "matrix" | "launch";
  status: "ok" | "unsupported" | "no_timing" | "allocation" | "launch" | "implausible";
  value?: number;
  reason?: string;
  dtype?: DType;
  access?: Access;
  cache?: CacheState;
  working_set_bytes?: number;
  space?: "global" | "shared";
  acc_dtype?: DType;
  instruction?: string;
  launch_shape?: string;
  samples?: number;
  spread?: number;
  lower_bound?: boolean;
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
  points: {
    bytes: number;
    bytes_per_s: number;
  }[];
}
export interface BandCost {
  estimated_ns: number;
  work_ns: number;
  copy_ns: number;
  wake_ns: number;
}
export interface BandPrice {
  value: number;
  origin: "default" | "measured" | "given";
  source: string;
}
export interface BandRows {
  input_cuts: number[];
  output_cuts: number[];
  window_begins: number[];
  window_ends: number[];
}
export interface WorkerSegment {
  worker: number;
  activity: "wake" | "weights" | "repartition" | "halo" | "work" | "gather";
  start_ns: number;
  end_ns: number;
}
export interface WrittenNetwork {
  workers?: number;
  batch?: number;
  channels?: number;
  height?: number;
  width?: number;
  previous_depth?: number;
  prices?: {
    [k: string]: number;
  };
  layers: WrittenLayer[];
}
export interface WrittenLayer {
  name?: string;
  out_channels: number;
  kernel: number;
  stride: number;
  padding: number;
  activation_ops?: number;
  bias_capacity?: number;
}
export interface BridgeTally {
  rows: number;
  outcomes: {
    verified: number;
    wrong: number;
    never_ran: number;
    unsupported: number;
    not_attempted: number;
  };
  predicted: {
    all_kernels: number;
    some_kernels: number;
    no_kernel: number;
    unsupported: number;
  };
  disagreements: number;
  partly_wrong: number;
  oversize: number;
}
export interface BridgeShape {
  row: number;
  shape_name: string;
  id_csv_entry: string;
  dtype: string;
  layout: string;
  m: number;
  n: number;
  k: number;
  status:
    | "runnable"
    | "unsupported_dtype"
    | "unsupported_layout"
    | "unsupported_batch"
    | "unsupported_grouped"
    | "unsupported_row";
  problem_idx: number;
  predicted: BridgeReach;
  predicted_kernels: number;
  why_not: string;
  remedy: string;
  caution: string;
  outcome: BridgeOutcome;
  reason: string;
  disagrees: boolean;
  needs_attention: boolean;
  kernels_ok: number;
  verified_count: number;
  working_kernel: string | null;
  best_tflops: number | null;
}
export interface KernelKindShare {
  kind: "gemm" | "moe" | "attention" | "communication" | "norm" | "elementwise" | "other";
  calls: number;
  total_us: number | null;
  share: number | null;
}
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
  device: Device | null;
  note: string;
  verdict: Bottleneck;
  calls: number;
  total_us: number | null;
  unlisted_us: number;
  span_us: number | null;
  gaps_us: number | null;
  pauses_us: number | null;
  set_apart_us: number | null;
  graph_calls: number;
  steps: TraceSteps | null;
}
export interface TraceSteps {
  found_by: "annotations" | "graphs" | "period";
  count: number;
  step_us: number;
  idle_us: number;
}
export interface DiagnosedKernel {
  name: string;
  short_name: string;
  demangled_name: string;
  kind: "gemm" | "moe" | "attention" | "communication" | "norm" | "elementwise" | "other";
  gpu: number;
  grid: [number, number, number] | null;
  block: [number, number, number] | null;
  calls: number;
  graph_calls: number;
  total_us: number | null;
  mean_us: number | null;
  gaps_us: number | null;
  share: number | null;
  headroom: number | null;
  headroom_assumed: boolean;
  saving_us: number | null;
  speedup: number | null;
  gain_text: string;
  verdict: Bottleneck;
  limiter: KernelLimiter;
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
  occupancy_cap: "registers" | "shared_memory" | "warps" | "blocks" | null;
  printed_verdict: "high" | "memory" | "compute" | "balanced" | "latency" | "small_grid" | null;
  metrics: {
    [k: string]: number;
  };
  roofline: {
    of_peak: number;
    intensity_over_ridge: number;
    tflops: number | null;
    gbps: number | null;
  } | null;
  shapes: KernelShape[];
  attention_shapes: AttentionShape[];
  operation: KernelOperation | null;
  prediction: PredictedTime | null;
  tile: KernelTile | null;
  markdown?: string;
}
export interface KernelShape {
  m: number;
  n: number;
  k: number;
  batch: number;
  dtype: DType | null;
  calls: number;
  total_us: number | null;
}
export interface AttentionShape {
  batch: number;
  q_len: number;
  kv_len: number;
  heads: number;
  kv_heads: number;
  head_dim: number;
  v_head_dim: number;
  window: number;
  causal: boolean | null;
  dtype: DType | null;
  calls: number;
  total_us: number | null;
}
export interface KernelOperation {
  name: string;
  is_helper: boolean;
  shape: string | null;
  flops: number | null;
  bytes: number | null;
  measured_us: number | null;
  predicted_us: number | null;
  doubt: string | null;
}
export interface PredictedTime {
  predicted_us: number;
  low_us: number;
  high_us: number;
  limiter: Limiter;
  rests_on: "calibration" | "this_gpu" | "sibling" | "physics";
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
export interface TileRanking {
  problem: Problem;
  family: Family;
  closed_library: boolean;
  candidates: number;
  why_not: string;
  names_block_k: boolean;
  current: PlacedConfig;
  best: PlacedConfig;
  gain: Gain;
  padded: {
    problem: Problem;
    gain: Gain;
  } | null;
}
export interface Gain {
  ratio: number;
  low: number;
  high: number;
}
export interface BaselineComparison {
  answer: string;
  verdict: Bottleneck;
  calls: number;
  total_us: number | null;
  speedup: number | null;
  kernels: KernelChange[];
}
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
export interface KernelSide {
  name: string;
  gpu: number;
  calls: number;
  total_us: number | null;
  mean_us: number | null;
  verdict: Bottleneck;
  limiter: KernelLimiter;
  compute: number | null;
  memory: number | null;
}
export interface RecogniseReport {
  schema_version: number;
  kind: FileKind;
  kinds: FileKind[];
  is_model: boolean;
  device: string | null;
}
export interface WorkloadTotals {
  shapes: number;
  shapes_timed: number;
  calls: number;
  rows_skipped: number;
  step: string | null;
  predicted_us: number | null;
  low_us: number | null;
  high_us: number | null;
  validated_share: number;
  rests_on: {
    evidence: "calibration" | "this_gpu" | "sibling" | "physics";
    share: number;
  }[];
  wave_loss: number;
  padding_loss: number;
  ops_per_s: number;
  limiters: {
    limiter: Limiter;
    share: number;
  }[];
  dtypes: DType[];
}
export interface StepOnGpu {
  predicted_us: number;
  low_us: number;
  high_us: number;
  time_to_first_token_us: number | null;
  time_per_output_token_us: number | null;
  tokens_per_s: number;
  rests_on: {
    evidence: "calibration" | "this_gpu" | "sibling" | "physics";
    share: number;
  }[];
  left_out: string[];
  split: StepPart[];
  fits_memory: boolean;
  memory: StepMemory;
  scaling: DecodeScaling | null;
}
export interface StepPart {
  kind: "gemm" | "moe" | "attention" | "communication" | "elementwise" | "engine";
  predicted_us: number;
  share: number;
}
export interface StepMemory {
  answer: string;
  weight_bytes: number;
  cache_bytes: number;
  usable_bytes: number;
  most_sequences: number | null;
  fits_with: {
    tp: number;
    ep: number;
  } | null;
}
export interface DecodeScaling {
  by_batch: DecodeCurve;
  by_context: DecodeCurve;
}
export interface DecodeCurve {
  points: DecodePoint[];
  memory_limit: number | null;
}
export interface DecodePoint {
  sequences: number;
  context: number;
  predicted_us: number;
  low_us: number;
  high_us: number;
  tokens_per_s: number;
  fits_memory: boolean;
}
export interface ServedModel {
  model_type: string;
  layers: number;
  parameters: number;
  active_parameters: number;
  tp: number;
  ep: number;
  replicas: number;
  kv_dtype: DType;
}
export interface StepOp {
  name: string;
  kind: "gemm" | "moe" | "attention" | "communication" | "elementwise" | "engine";
  block: number | null;
  count: number;
  shape: string;
  predicted_us: number | null;
  low_us: number | null;
  high_us: number | null;
  total_us: number;
  share: number;
  limiter: Limiter | null;
  rests_on: "calibration" | "this_gpu" | "sibling" | "physics" | null;
  basis: string;
  reason: string | null;
  family: Family | null;
  config: string | null;
  problem: Problem | null;
  moe: ExpertGemm | null;
  rank: RankQuestion | null;
}
export interface ExpertGemm {
  layer: MoeLayer;
  gemm: MoePart;
  checkpoint: string;
  touched_experts: number;
}
export interface RankQuestion {
  request: {
    [k: string]: string;
  };
  command: string;
}
export interface WorkloadCover {
  answer: string;
  loss: number;
  predicted_us: number;
  shapes_unserved: number;
  configs: (Config & {
    shapes: number;
    share: number;
    costliest: string;
  })[];
}
export interface DeviceComparison {
  answer: string;
  device: Device;
  family: Family;
  shapes: number;
  shapes_faster: number;
  predicted_us: number;
  other_us: number;
  speedup: number | null;
}
export interface MeasuredConfig {
  family: Family;
  why_not: string;
}
export interface ShapeComparisons {
  measured_us: number | null;
  saving_us: number | null;
  measured_kernel?: string;
  measured_tile?: string | null;
  measured_config?: MeasuredConfig | null;
  cover: {
    config: number;
    predicted_us: number;
  } | null;
  other?: {
    predicted_us: number | null;
    speedup: number | null;
    low_us?: number;
    high_us?: number;
    limiter?: Limiter;
    config?: string;
    reason?: string;
  };
}
export interface WorkloadDot {
  problem: Problem;
  label: string;
  work: string;
  family: Family;
  moe: ExpertGemm | null;
  ops_per_byte: number;
  ops_per_s: number;
  limiter: Limiter;
  shapes: number;
  share: number;
}
export interface MoeLayerSettings {
  hidden: string;
  intermediate: string;
  experts: string;
  top_k: string;
  tp: string;
  ep: string;
  gated: string;
  dtype: string;
  b_dtype: string;
  scales: string;
  group_size: string;
  zero_points: string;
  checkpoint: string;
}
export interface CoreError {
  code: string;
  field: string;
  message: string;
}
export interface Requests {
  devices: DevicesSettings;
  rank: Settings;
  why_not: Settings & {
    config?: string | Partial<Config>;
  };
  sweep: Settings & {
    config?: string | Partial<Config>;
    max_m?: string | number;
  };
  export: Settings & {
    tokens?: string | number | number[];
    max_loss?: string | number;
    target?: string;
    several_files?: string | boolean;
  };
  cover: Settings & {
    tokens?: string | number | number[];
    max_loss?: string | number;
  };
  moe_rank: MoeSettings;
  moe_why_not: MoeSettings & {
    config?: string | Partial<Config>;
  };
  moe_sweep: MoeSettings & {
    config?: string | Partial<Config>;
    max_tokens?: string | number;
  };
  moe_export: MoeSettings & {
    max_loss?: string | number;
    target?: string;
    several_files?: string | boolean;
  };
  moe_cover: MoeSettings & {
    max_loss?: string | number;
  };
  evaluate: EvaluateSettings;
  bound: BoundSettings;
  profile: DeviceSettings;
  probe: ProbeSettings;
  identify: DriverProperties;
  bands: BandsSettings;
  bridge: BridgeSettings;
  diagnose: DiagnoseSettings;
  recognise: Files;
  workload: WorkloadSettings & {
    limit?: string | number;
  };
  workload_rows: WorkloadSettings & {
    filter?: ShapeFilter;
    offset?: string | number;
    limit?: string | number;
  };
  workload_chart: WorkloadSettings & {
    filter?: ShapeFilter;
  };
  workload_review: WorkloadSettings & {
    limit?: string | number;
    site?: string;
    link?: string;
  };
  workload_carried: WorkloadSettings;
  workload_export: WorkloadSettings & {
    several_files?: string | boolean;
    filter?: ShapeFilter;
  };
  moe_layer: MoeLayerRequest;
  review: ReviewSettings;
  moe_review: MoeReviewSettings;
}
export interface DevicesSettings {
  device?: string | object;
}
export interface Settings {
  device?: string | object;
  sms?: string | number;
  clock_mhz?: string | number;
  dram_gbps?: string | number;
  m?: string | number;
  n?: string | number;
  k?: string | number;
  dtype?: string;
  b_dtype?: string;
  acc_dtype?: string;
  out_dtype?: string;
  layout?: string;
  batch?: string | number;
  groups?: string | number;
  scales?: string;
  group_size?: string | number;
  zero_points?: string | boolean;
  accumulate?: string | boolean;
  quantises_a?: string | boolean;
  copies?: string | number;
  family?: string;
  triton_release?: string;
  form?: string;
  divisible_by_16?: string | boolean;
  reserved_shared_bytes?: string | number;
  shape?: string;
  model?: string;
  split_k?: string | boolean;
  pins?: string | Partial<Config>;
  top?: string | number;
  portfolio?: string | boolean;
  names?: string;
}
export interface MoeSettings {
  device?: string | object;
  sms?: string | number;
  clock_mhz?: string | number;
  dram_gbps?: string | number;
  dtype?: string;
  b_dtype?: string;
  scales?: string;
  group_size?: string | number;
  zero_points?: string | boolean;
  copies?: string | number;
  hidden?: string | number;
  intermediate?: string | number;
  experts?: string | number;
  top_k?: string | number;
  tp?: string | number;
  ep?: string | number;
  gated?: string | boolean;
  routing?: string;
  part?: string;
  engine?: string;
  checkpoint?: string;
  family?: string;
  triton_release?: string;
  divisible_by_16?: string | boolean;
  reserved_shared_bytes?: string | number;
  pins?: string | Partial<Config>;
  top?: string | number;
  portfolio?: string | boolean;
  tokens?: string | number | number[];
  names?: string;
}
export interface EvaluateSettings {
  device?: string | object;
  sms?: string | number;
  clock_mhz?: string | number;
  dram_gbps?: string | number;
  column_major?: string | boolean;
  autotune_key?: string;
  m?: string | number;
  n?: string | number;
  k?: string | number;
  dtype?: string;
  b_dtype?: string;
  acc_dtype?: string;
  out_dtype?: string;
  layout?: string;
  batch?: string | number;
  groups?: string | number;
  scales?: string;
  group_size?: string | number;
  zero_points?: string | boolean;
  accumulate?: string | boolean;
  quantises_a?: string | boolean;
  copies?: string | number;
  family?: string;
  triton_release?: string;
  form?: string;
  divisible_by_16?: string | boolean;
  reserved_shared_bytes?: string | number;
  shape?: string;
  text?: string;
}
export interface BoundSettings {
  device?: string | object;
  sms?: string | number;
  clock_mhz?: string | number;
  dram_gbps?: string | number;
  shape?: string;
  dtype?: string;
  group_size?: string | number;
  acc_dtype?: string;
  flops?: string | number;
  bytes?: string | number;
  footprint?: string | number;
  access?: string;
  cache?: string;
  compute_threshold?: string | number;
  memory_threshold?: string | number;
}
export interface DeviceSettings {
  device?: string | object;
  sms?: string | number;
  clock_mhz?: string | number;
  dram_gbps?: string | number;
}
export interface DriverProperties {
  name?: string;
  arch?: string;
  sms?: string | number;
  dram_bytes?: string | number;
  l2_bytes?: string | number;
  shared_bytes_per_block?: string | number;
  shared_bytes_per_sm?: string | number;
  threads_per_sm?: string | number;
  clock_khz?: string | number;
  memory_clock_khz?: string | number;
  memory_bus_bits?: string | number;
}
export interface BandsSettings {
  preset?: string;
  workers?: string | number;
  batch?: string | number;
  channels?: string | number;
  height?: string | number;
  width?: string | number;
  previous_depth?: string | number;
  device?: string | object;
  multiply_add_ns?: string | number;
  byte_ns?: string | number;
  scalar_ns?: string | number;
  grain_ns?: string | number;
  wake_ns?: string | number;
  model?: string;
  layer?: string | number;
  files?: {
    name?: string;
    text: string;
  }[];
  text?: string;
  network?: string | object;
}
export interface BridgeSettings {
  arch?: string;
  dtype?: string;
  column_major?: string | boolean;
  tokens?: string | number | number[];
  tp?: string | number;
  files?: {
    name?: string;
    text: string;
  }[];
  text?: string;
  top?: string | number;
  with_text?: string | boolean;
}
export interface DiagnoseSettings {
  device?: string | object;
  sms?: string | number;
  clock_mhz?: string | number;
  dram_gbps?: string | number;
  top?: string | number;
  shape?: string;
  batch?: string | number;
  dtype?: string;
  kernel?: string;
  context?: string | number;
  prompts?: string | number | number[];
  tp?: string | number;
  ep?: string | number;
  kv_dtype?: string;
  compute_pct?: string | number;
  memory_pct?: string | number;
  dram_pct?: string | number;
  l2_pct?: string | number;
  matrix_pct?: string | number;
  occupancy_pct?: string | number;
  waves?: string | number;
  duration_us?: string | number;
  calls?: string | number;
  high_pct?: string | number;
  low_pct?: string | number;
  margin_pct?: string | number;
  near_roof_pct?: string | number;
  short_us?: string | number;
  many_launches?: string | number;
  files?: {
    name?: string;
    text: string;
  }[];
  text?: string;
  baseline_files?: string | number;
  digest?: object;
}
export interface Files {
  files?: {
    name?: string;
    text: string;
  }[];
  text?: string;
}
export interface WorkloadSettings {
  device?: string | object;
  sms?: string | number;
  clock_mhz?: string | number;
  dram_gbps?: string | number;
  dtype?: string;
  group_size?: string | number;
  layout?: string;
  quantises_a?: string | boolean;
  copies?: string | number;
  column_major?: string | boolean;
  tokens?: string | number | number[];
  tp?: string | number;
  prompts?: string | number | number[];
  output_tokens?: string | number;
  batch?: string | number;
  context?: string | number;
  kv_dtype?: string;
  unfused?: string | boolean;
  ep?: string | number;
  routing?: string;
  engine?: string;
  fuse_shared_experts?: string | boolean;
  family?: string;
  triton_release?: string;
  form?: string;
  divisible_by_16?: string | boolean;
  reserved_shared_bytes?: string | number;
  split_k?: string | boolean;
  pins?: string | Partial<Config>;
  top?: string | number;
  max_loss?: string | number;
  target?: string;
  names?: string;
  same_device?: string | boolean;
  compare?: string | object;
  compare_family?: string;
  files?: {
    name?: string;
    text: string;
  }[];
  text?: string;
  key?: string;
}
export interface ShapeFilter {
  search?: string;
  dtype?: string;
  limiter?: string;
  only?: string;
  step?: string;
  sort?: string;
  rising?: string | boolean;
}
export interface MoeLayerRequest {
  device?: string | object;
  dtype?: string;
  tp?: string | number;
  ep?: string | number;
  engine?: string;
  files?: {
    name?: string;
    text: string;
  }[];
  text?: string;
}
export interface ReviewSettings {
  device?: string | object;
  sms?: string | number;
  clock_mhz?: string | number;
  dram_gbps?: string | number;
  m?: string | number;
  n?: string | number;
  k?: string | number;
  dtype?: string;
  b_dtype?: string;
  acc_dtype?: string;
  out_dtype?: string;
  layout?: string;
  batch?: string | number;
  groups?: string | number;
  scales?: string;
  group_size?: string | number;
  zero_points?: string | boolean;
  accumulate?: string | boolean;
  quantises_a?: string | boolean;
  copies?: string | number;
  family?: string;
  triton_release?: string;
  form?: string;
  divisible_by_16?: string | boolean;
  reserved_shared_bytes?: string | number;
  shape?: string;
  model?: string;
  split_k?: string | boolean;
  pins?: string | Partial<Config>;
  top?: string | number;
  portfolio?: string | boolean;
  tokens?: string | number | number[];
  max_loss?: string | number;
  names?: string;
  config?: string | Partial<Config>;
  site?: string;
  link?: string;
}
export interface MoeReviewSettings {
  device?: string | object;
  sms?: string | number;
  clock_mhz?: string | number;
  dram_gbps?: string | number;
  dtype?: string;
  b_dtype?: string;
  scales?: string;
  group_size?: string | number;
  zero_points?: string | boolean;
  copies?: string | number;
  hidden?: string | number;
  intermediate?: string | number;
  experts?: string | number;
  top_k?: string | number;
  tp?: string | number;
  ep?: string | number;
  gated?: string | boolean;
  routing?: string;
  part?: string;
  engine?: string;
  checkpoint?: string;
  family?: string;
  triton_release?: string;
  divisible_by_16?: string | boolean;
  reserved_shared_bytes?: string | number;
  pins?: string | Partial<Config>;
  top?: string | number;
  portfolio?: string | boolean;
  tokens?: string | number | number[];
  max_loss?: string | number;
  names?: string;
  config?: string | Partial<Config>;
  site?: string;
  link?: string;
}
