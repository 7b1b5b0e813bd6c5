// The keys of the state, and so of a link. Old links must keep opening, so link.ts migrates a key that goes.

// What every view's link holds.
export const COMMON_KEYS = [
  "view",
  // The GPU: a catalogue id or a profile's JSON, never both.
  "device",
  "profile",
  "sms",
  "clock_mhz",
  "dram_gbps",
] as const;

// What the user tells Diagnose about a run's files.
export const RUN_SETTINGS = [
  "diagnose_gpu",
  "diagnose_shape",
  "diagnose_batch",
  "diagnose_dtype",
  "diagnose_kernel",
  "diagnose_context",
  "diagnose_prompts",
  "diagnose_tp",
  "diagnose_ep",
  "diagnose_kv_dtype",
] as const;

// Those of Diagnose that describe one run, so another run starts without them.
export const RUN_KEYS = [
  "diagnose_files",
  "diagnose_baseline",
  "diagnose_digest", // Stands for the files in a link, and after a reload.
  "diagnose_chosen",
  ...RUN_SETTINGS,
  "diagnose_compute_pct",
  "diagnose_memory_pct",
  "diagnose_dram_pct",
  "diagnose_l2_pct",
  "diagnose_matrix_pct",
  "diagnose_occupancy_pct",
  "diagnose_waves",
  "diagnose_duration_us",
  "diagnose_calls",
] as const;

// Rank's options, which a request has under the same keys, with the labels of their controls.
export const RANK_OPTIONS = {
  batch: "Batch",
  groups: "Groups",
  dtype: "Type",
  b_dtype: "Type of B",
  acc_dtype: "Accumulator",
  out_dtype: "Type of C",
  layout: "Layout",
  scales: "Block scales",
  group_size: "Group size",
  zero_points: "Zero points",
  quantises_a: "Quantise activations",
  accumulate: "Accumulate into C",
  copies: "Copies in a timing loop",
  family: "Kernel family",
  model: "Model",
  pins: "Pins",
  split_k: "Split-K",
  top: "Rows",
  portfolio: "Portfolio",
  triton_release: "Triton release",
  form: "Triton kernel form",
  divisible_by_16: "Sizes divide by 16",
  reserved_shared_bytes: "Reserved shared bytes",
};

// The same for those that only an MoE layer has.
export const LAYER_OPTIONS = {
  hidden: "Hidden",
  intermediate: "Intermediate",
  experts: "Experts",
  top_k: "Top-k",
  tp: "TP",
  ep: "EP",
  gated: "Gated",
  routing: "Routing",
  part: "What is timed",
  engine: "Engine",
  checkpoint: "Checkpoint",
  max_tokens: "Up to tokens",
};

// Rank's keys that belong to one operation. The other's stay in the address, and out of a shared link.
export const GEMM_KEYS = [
  "m",
  "n",
  "k",
  "batch",
  "groups",
  "acc_dtype",
  "out_dtype",
  "layout",
  "quantises_a",
  "accumulate",
  "model",
  "split_k",
  "form",
  "max_m",
] as const;
export const LAYER_KEYS = [
  "moe_tokens", // The batch. `tokens` is the export's list.
  ...(Object.keys(LAYER_OPTIONS) as (keyof typeof LAYER_OPTIONS)[]),
] as const;

// What each view's link holds besides. Views that list one key share it.
export const VIEW_KEYS = {
  rank: [
    "op", // "moe", or nothing for a GEMM.
    // The problem and its ranking.
    "m",
    "n",
    "k",
    ...(Object.keys(RANK_OPTIONS) as (keyof typeof RANK_OPTIONS)[]),
    ...LAYER_KEYS,
    // What is shown of it.
    "chosen",
    "compared",
    "sort",
    "max_m",
    "config",
    // The export.
    "target",
    "names",
    "tokens",
    "max_loss",
  ],
  diagnose: [
    ...RUN_KEYS,
    "diagnose_high_pct",
    "diagnose_low_pct",
    "diagnose_margin_pct",
    "diagnose_near_roof_pct",
    "diagnose_short_us",
    "diagnose_many_launches",
  ],
  // All are its own, so that a click through to Rank changes nothing here.
  workload: [
    // A ticket for the user's files, or an example's name.
    "workload_files",
    "workload_example",
    "workload_carried", // Stands for the files in a link, and after a reload: a request's `files`, as JSON.
    // The plan.
    "workload_family",
    "workload_dtype",
    "workload_group_size",
    "workload_quantises_a",
    "workload_copies",
    "workload_layout",
    "workload_column_major",
    "workload_pins",
    "workload_split_k",
    "workload_prompts",
    "workload_output_tokens",
    "workload_batch",
    "workload_context",
    "workload_kv_dtype",
    "workload_tokens",
    "workload_tp",
    "workload_ep",
    "workload_routing",
    "workload_engine",
    "workload_fuse_shared_experts",
    "workload_unfused",
    "workload_same_device",
    "workload_compare",
    "workload_compare_profile",
    "workload_compare_family",
    // What is shown of it.
    "workload_step", // Its place among the steps, whose names change with the batch.
    "workload_search",
    "workload_type",
    "workload_limiter",
    "workload_only",
    "workload_sort",
    // The export.
    "workload_top",
    "workload_max_loss",
    "workload_target",
    "workload_names",
  ],
  bridge: [
    "bridge_files",
    "bridge_arch",
    "bridge_dtype",
    "bridge_column_major",
    "bridge_tokens",
    "bridge_tp",
  ],
  devices: [
    // The second device: a catalogue id, a profile's JSON, or neither for a copy of the first.
    "versus",
    "versus_profile",
    "versus_sms",
    "versus_clock_mhz",
    "versus_dram_gbps",
    "versus_name",
    // The problem that both are ranked for.
    "m",
    "n",
    "k",
    "dtype",
    "family",
    // The bound.
    "bound_shape",
    "bound_dtype",
    "bound_flops",
    "bound_bytes",
    "bound_access",
    "bound_cache",
    "bound_footprint",
    "bound_compute_threshold",
    "bound_memory_threshold",
  ],
  // Each is "bands_" and then the request's key.
  bands: [
    // The layers: a preset's name or a network's JSON, or neither for the first preset.
    "bands_preset",
    "bands_network",
    "bands_preset_workers", // Those of the preset that the network was edited from. No part of the request.
    "bands_workers",
    "bands_batch",
    "bands_channels",
    "bands_height",
    "bands_width",
    "bands_previous_depth",
    "bands_model",
    "bands_layer",
    "bands_multiply_add_ns",
    "bands_byte_ns",
    "bands_scalar_ns",
    "bands_grain_ns",
    "bands_wake_ns",
  ],
  accuracy: [
    "timings_name",
    "timings",
    "timings_ticket", // For a text that is too large for the address.
    "column_major",
    "autotune_key",
    // A link spells these two otherwise: see address.ts.
    "accuracy_family",
    "accuracy_dtype",
  ],
} as const;
