// The label of the control that sets each key of a request.
import type { Command } from "@rooftile/wasm";
import { LAYER_OPTIONS, RANK_OPTIONS } from "../state/keys.ts";

export type Labels = Readonly<Record<string, string>>;

const OVERRIDES = { sms: "SMs", clock_mhz: "Clock, MHz", dram_gbps: "DRAM, GB/s" };

const RANK = {
  ...OVERRIDES,
  ...RANK_OPTIONS,
  config: "Your config",
  max_m: "Up to m",
  target: "Target",
  names: "Your parameter names",
  tokens: "Cover token counts",
  max_loss: "Allowed loss",
};

const LAYER = { ...RANK, ...LAYER_OPTIONS, tokens: "Tokens" };
const LAYER_EXPORT = { ...LAYER, tokens: "Batch sizes" };

const WORKLOAD = {
  ...OVERRIDES,
  family: "Kernel family",
  dtype: "Type, if not given",
  group_size: "Group size",
  quantises_a: "Quantising activations",
  copies: "Copies in a timing loop",
  layout: "Layout, if not given",
  column_major: "Column-major",
  pins: "Pins",
  split_k: "Split-K",
  prompts: "Prompts",
  output_tokens: "Output tokens",
  batch: "Batch",
  context: "Context",
  kv_dtype: "KV cache",
  tokens: "Tokens a pass",
  tp: "Tensor-parallel GPUs",
  ep: "Expert-parallel GPUs",
  routing: "Routing",
  engine: "Engine",
  fuse_shared_experts: "Fuse shared experts",
  unfused: "Unfused projections",
  same_device: "The file's times are from this GPU",
  compare: "Compare with",
  compare_family: "Its family",
  step: "Step",
  search: "Search",
  top: "How many",
  target: "Export for",
  names: "Your parameter names",
};

export const CONTROLS: Readonly<Record<Command, Labels>> = {
  rank: RANK,
  why_not: RANK,
  sweep: RANK,
  export: RANK,
  cover: RANK,
  review: RANK,
  moe_rank: LAYER,
  moe_why_not: LAYER,
  moe_sweep: LAYER,
  moe_export: LAYER_EXPORT,
  moe_cover: LAYER_EXPORT,
  moe_layer: LAYER,
  moe_review: LAYER,
  evaluate: {
    ...OVERRIDES,
    family: "Kernel family",
    dtype: "Type",
    column_major: "Column-major",
    autotune_key: "Triton's key",
  },
  workload: WORKLOAD,
  workload_rows: WORKLOAD,
  workload_chart: WORKLOAD,
  workload_carried: WORKLOAD,
  workload_export: WORKLOAD,
  workload_review: WORKLOAD,
  diagnose: {
    // The header's GPU plays no part until this says so.
    device: "Peaks and features of",
    baseline: "Compare with a baseline",
    compute_pct: "Compute, % of peak",
    memory_pct: "Memory, % of peak",
    dram_pct: "DRAM, %",
    l2_pct: "L2, %",
    matrix_pct: "Matrix units, %",
    occupancy_pct: "Occupancy, %",
    waves: "Waves",
    duration_us: "One launch, µs",
    calls: "Launches",
    shape: "Shape",
    batch: "Batch",
    dtype: "Type",
    kernel: "Kernel",
    high_pct: "High, %",
    low_pct: "Low, %",
    margin_pct: "Margin, points",
    near_roof_pct: "Near the roof, %",
    short_us: "Short, µs",
    many_launches: "Many launches",
  },
  bridge: {
    arch: "Architecture",
    dtype: "Type",
    tokens: "A model's token counts",
    tp: "Its tensor parallelism",
    column_major: "A plain table holds BLAS calls",
  },
  bands: {
    preset: "Network",
    workers: "Workers",
    batch: "Images",
    channels: "Channels",
    height: "Height",
    width: "Width",
    model: "Planner",
    previous_depth: "Times halved",
    multiply_add_ns: "Multiply-add, ns",
    byte_ns: "Byte copied, ns",
    wake_ns: "Wake round, ns",
    scalar_ns: "Operation of an activation, ns",
    grain_ns: "The reference's grain, ns",
  },
  bound: {
    shape: "Or a GEMM",
    flops: "Operations",
    dtype: "Their type",
    bytes: "Bytes moved",
    access: "Their direction",
    compute_threshold: "Compute threshold",
    memory_threshold: "Memory threshold",
    footprint: "Footprint, bytes",
    cache: "Caches",
  },
  profile: OVERRIDES,
  devices: {},
  identify: {},
  probe: {},
  recognise: {},
};

export const SWITCHES: readonly string[] = [
  "accumulate",
  "column_major",
  "fuse_shared_experts",
  "gated",
  "portfolio",
  "same_device",
  "split_k",
  "unfused",
];

export const labelOf = (command: Command, key: string): string | undefined =>
  Object.hasOwn(CONTROLS[command], key) ? CONTROLS[command][key] : undefined;
