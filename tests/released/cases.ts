// What the next release will record. A release that is recorded has its own copy, so this file may change.
import type { Exchange, Link, Request } from "./release.ts";

const H100 = "--device catalogue.json";
const PROBLEM = "--dtype fp8 --b-dtype fp8 --acc-dtype fp32 --out-dtype fp16 --layout rc --scales block";
const KERNEL = "--triton-release 3.5 --form persistent --divisible-by-16 yes --reserved-shared-bytes 1024";
const FIGURES = "--compute-pct 12 --dram-pct 10 --l2-pct 94 --occupancy-pct 70 --duration-us 50 --calls 3";
const ONE_CONFIG = "block_m=128,block_n=128,block_k=64,stages=3,warps=4,split_k=1,group_m=8";

// Each runs in a copy of the release's files, and prints JSON or CSV. In order, for some need an earlier one's file.
export const COMMANDS: readonly string[] = [
  "rooftile devices --json",
  `rooftile rank 512x4096x1024 ${H100} --top 2 --json`,
  `rooftile rank 300x7168x2048 ${H100} --sms 114 --clock-mhz 1500 --dram-gbps 2000 ${PROBLEM} ${KERNEL} --batch 2 --accumulate --pin block_k=64 --portfolio --top 2 --json`,
  `rooftile rank 512x4096x1024 ${H100} --family cutlass3 --groups 4 --model closed-form --top 1 --json`,
  "rooftile rank 512x4096x1024 --device gpu.json --family library --json",
  "rooftile rank 512x4096x1024 --device calibrated.json --dtype fp16 --top 1 --json",
  `rooftile rank 512x4096x1024 ${H100} --why-not ${ONE_CONFIG} --json`,
  `rooftile rank 1x4096x1024 ${H100} --tokens 1,512 --max-loss 10% --json`,
  `rooftile rank 512x4096x1024 ${H100} --top 2 --export csv`,
  `rooftile rank 512x4096x1024 ${H100} --top 1 --export triton --names BM,BN,BK,GM --json`,
  `rooftile rank 16x4096x4096 ${H100} --dtype awq --group-size 64 --split-k --copies 1 --top 1 --json`,
  `rooftile rank moe-config.json ${H100} --tp 2 --tokens 32 --routing balanced --top 1 --json`,
  `rooftile score configs.csv ${H100}`,
  `rooftile score configs.csv ${H100} --column-major --dtype fp16 --model closed-form`,
  `rooftile evaluate timings.csv ${H100} --json`,
  `rooftile calibrate timings.csv ${H100} -o again.json --json`,
  "rooftile diagnose trace.json --json",
  "rooftile diagnose after.txt --baseline before.txt --top 1 --json",
  `rooftile diagnose ${FIGURES} --high-pct 90 --low-pct 50 --margin-pct 5 --json`,
  `rooftile workload config.json ${H100} --tokens 16 --tp 2 --json`,
  `rooftile workload moe-config.json ${H100} --tp 2 --prompts 2x64 --output-tokens 8 --kv-dtype fp8 --json`,
  `rooftile workload tunableop_results0.csv ${H100} --same-device --compare gpu.json --json`,
  `rooftile workload hipblaslt.yaml ${H100} --export csv`,
  "rooftile bridge export sheet.csv --out new --arch gfx942 --json",
  "cat new/shape_index.csv",
  "cat new/predicted_coverage.csv",
  "cat new/inputs/problems_bf16_rcr.json",
  "rooftile bridge report sweep --json",
  "cat sweep/master_results.csv",
  "rooftile bound --device gpu.json --dtype bf16 --flops 1e11 --bytes 1e8 --access copy --compute-threshold 0.8 --json",
  "rooftile bands network.json --device cpu.json --layer 2 --json",
  "rooftile bands network.json --model reference --workers 2 --wake-ns 50000 --json",
  "rooftile probe --backend cpu --quick --probes launch --json",
  "rooftile probe --backend cpu --list --json",
  "rooftile probe --backend cpu --list-probes --probes launch --json",
  "rooftile store list --data store --json",
  "rooftile upload cpu.json --to http://127.0.0.1:8080/ --json",
  "rooftile rank 512x4096x1024 --device no-such-gpu --json",
  `rooftile rank 512x4096x1024 ${H100} --no-such-option`,
];

// A value of "@NAME" stands for that file's text, and `streams` names files to stream.
const GEMM = { device: "@catalogue.json", m: 512, n: "4,096", k: 1024 };
const LAYER = { device: "@catalogue.json", hidden: 2048, intermediate: 512, experts: 16, top_k: 2 };
const LOG = { device: "@catalogue.json", streams: ["hipblaslt.yaml"] };

export const REQUESTS: readonly Request[] = [
  { command: "devices", device: "@catalogue.json", sms: 114, clock_mhz: 1500, dram_gbps: 2000 },
  {
    ...GEMM,
    command: "rank",
    dtype: "fp16",
    b_dtype: "fp16",
    acc_dtype: "fp32",
    out_dtype: "fp32",
    layout: "rr",
    batch: 2,
    groups: 1,
    scales: "none",
    accumulate: true,
    family: "triton",
    model: "physical",
    triton_release: "3.4",
    form: "tma",
    divisible_by_16: true,
    reserved_shared_bytes: 512,
    pins: { stages: 3 },
    portfolio: false,
    top: 1,
  },
  { command: "why_not", device: "@catalogue.json", shape: "512x4096x1024", config: ONE_CONFIG },
  { ...GEMM, command: "sweep", config: ONE_CONFIG, max_m: 4 },
  { ...GEMM, command: "cover", tokens: "1..2", max_loss: 0.1, pins: "block_k=64" },
  { ...GEMM, command: "export", target: "vllm", tokens: "16" },
  { ...GEMM, command: "review", top: 1 },
  { ...LAYER, command: "moe_rank", tokens: 32, tp: 2, dtype: "fp8_block", engine: "sglang", top: 1 },
  { ...LAYER, command: "moe_why_not", tokens: 32, config: "16x64x128 stages=4" },
  { ...LAYER, command: "moe_sweep", tokens: 2, max_tokens: 2 },
  { ...LAYER, command: "moe_cover", tokens: "1,512" },
  { ...LAYER, command: "moe_export", target: "vllm" },
  { ...LAYER, command: "moe_review", tokens: 32, top: 1 },
  { command: "moe_layer", device: "@catalogue.json", text: "@moe-config.json" },
  { command: "identify", name: "NVIDIA H200" },
  { command: "evaluate", device: "@catalogue.json", text: "@timings.csv", column_major: true },
  { command: "profile", device: "@cpu.json" },
  {
    command: "bound",
    device: "@cpu.json",
    dtype: "fp32",
    flops: 1e9,
    bytes: 1e7,
    footprint: 1e6,
    access: "copy",
    cache: "hot",
    compute_threshold: 0.5,
    memory_threshold: "80%",
  },
  { command: "probe" },
  { command: "recognise", streams: ["trace.json"] },
  { command: "diagnose", streams: ["after.txt", "before.txt"], baseline_files: 1, top: 1, high_pct: 85 },
  { command: "workload", device: "@catalogue.json", text: "512x4096x1024\n", limit: 1, key: "one" },
  {
    ...LOG,
    command: "workload_rows",
    filter: { search: "m>33", sort: "m", rising: true },
    offset: 1,
    limit: 1,
  },
  { ...LOG, command: "workload_chart", filter: { search: "m=520" } },
  { ...LOG, command: "workload_export", target: "triton", names: "BM,BN,BK,GM" },
  { ...LOG, command: "workload_review", limit: 1 },
  { ...LOG, command: "workload_carried" },
  { command: "bridge", files: [{ name: "sheet.csv", text: "@sheet.csv" }], arch: "gfx950", top: 1 },
  { command: "bands", preset: "resnet-20", workers: 2, layer: 1 },
  { ...GEMM, command: "rank", m: 0 },
  { ...GEMM, command: "rank", dtype: "fp4" },
  { ...GEMM, command: "rank", device: "no-such-gpu" },
  { command: "diagnose", text: "Nothing of a kernel.\n" },
];

// Against a server on the release's store. ID stands for that of cpu.json, which it holds.
export const EXCHANGES: readonly Exchange[] = [
  { method: "GET", path: "healthz" },
  { method: "GET", path: "api/v1/host" },
  { method: "GET", path: "api/v1/profiles/ID" },
  { method: "GET", path: `api/v1/profiles/${"0".repeat(32)}` },
  { method: "GET", path: "p/ID" },
  { method: "GET", path: "profile.schema.json" },
  { method: "POST", path: "api/v1/profiles", type: "application/json", file: "cpu.json" },
  { method: "POST", path: "api/v1/profiles", type: "application/json", file: "catalogue.json" },
  { method: "POST", path: "api/v1/profiles", type: "application/json", file: "config.json" },
  { method: "POST", path: "api/v1/profiles", type: "text/plain", file: "cpu.json" },
  { method: "GET", path: "api/v1/profiles" },
];

// Every view, and between them every key. A short link leaves its profile to the server.
export const LINKS: readonly (Omit<Link, "link"> & { short?: boolean })[] = [
  {
    shows: "rooftile rank 300x7168x2048",
    state: {
      view: "rank",
      device: "h100-sxm",
      ...{ sms: "114", clock_mhz: "1500", dram_gbps: "2000" },
      ...{ m: "300", n: "7168", k: "2048", batch: "2", groups: "1", layout: "rc", accumulate: "true" },
      ...{ dtype: "fp8", b_dtype: "fp8", acc_dtype: "fp32", out_dtype: "fp16", scales: "block" },
      ...{ family: "triton", model: "physical", pins: "block_k=64", top: "4", portfolio: "true" },
      ...{ triton_release: "3.5", form: "plain", divisible_by_16: "yes", reserved_shared_bytes: "1024" },
      ...{
        chosen: "128x128x64,3,4,1x1,1,8,,",
        compared: "64x128x64,3,4,1x1,1,8,,",
        sort: "-predicted",
        max_m: "512",
        config: "64x64x64",
      },
      ...{ target: "triton", split_k: "true", names: "BM,BN,BK,GM" },
      ...{ tokens: "16,300", max_loss: "10%" },
    },
  },
  {
    shows: "--group-size 64",
    state: {
      view: "rank",
      device: "l40s",
      ...{ m: "16", n: "4096", k: "4096", dtype: "gptq", group_size: "64", zero_points: "true", copies: "1" },
    },
  },
  {
    shows: "--quantises-a",
    state: { view: "rank", device: "h200", m: "64", n: "512", k: "512", dtype: "fp8", quantises_a: "true" },
  },
  {
    shows: "--experts 16",
    state: {
      view: "rank",
      device: "h200",
      ...{ op: "moe", moe_tokens: "32", hidden: "2048", intermediate: "1024", experts: "16", top_k: "2" },
      ...{ tp: "2", ep: "1", gated: "true", routing: "balanced", part: "gemms", engine: "vllm" },
      ...{ dtype: "gptq", checkpoint: "gptq", max_tokens: "64" },
    },
  },
  {
    shows: "rooftile rank 640x4096x1024",
    short: true,
    state: { view: "rank", profile: "@calibrated.json", m: "640", n: "4096", k: "1024", dtype: "fp16" },
  },
  {
    shows: "gelu_kernel",
    state: {
      view: "diagnose",
      device: "h100-sxm",
      ...{
        diagnose_files: "gone",
        diagnose_baseline: "gone",
        diagnose_digest: "@digest.json",
        diagnose_chosen: "1",
      },
    },
  },
  {
    shows: "--l2-pct 94",
    state: {
      view: "diagnose",
      device: "l40s",
      ...{
        diagnose_gpu: "chosen",
        diagnose_shape: "512x512x512",
        diagnose_batch: "2",
        diagnose_dtype: "fp16",
      },
      ...{
        diagnose_compute_pct: "12",
        diagnose_memory_pct: "94",
        diagnose_dram_pct: "10",
        diagnose_l2_pct: "94",
      },
      ...{ diagnose_matrix_pct: "5", diagnose_occupancy_pct: "70", diagnose_waves: "3.5" },
      ...{ diagnose_duration_us: "50", diagnose_calls: "3" },
      ...{ diagnose_high_pct: "90", diagnose_low_pct: "50", diagnose_margin_pct: "5" },
      ...{ diagnose_near_roof_pct: "30", diagnose_short_us: "8", diagnose_many_launches: "20" },
    },
  },
  { state: { view: "diagnose", device: "l40s", diagnose_kernel: "gemm" } },
  {
    state: {
      view: "diagnose",
      device: "l40s",
      ...{ diagnose_files: "gone", diagnose_context: "512", diagnose_prompts: "2x64" },
      ...{ diagnose_tp: "2", diagnose_ep: "1", diagnose_kv_dtype: "fp8" },
    },
  },
  {
    shows: "--prompts 2x64",
    state: {
      view: "workload",
      device: "h200",
      ...{ workload_carried: "@carried.json", workload_step: "1", workload_ep: "2", workload_tp: "2" },
      ...{ workload_prompts: "2x64", workload_output_tokens: "8", workload_batch: "4" },
      ...{
        workload_context: "99",
        workload_max_loss: "9%",
        workload_kv_dtype: "fp8",
        workload_routing: "balanced",
      },
      ...{ workload_engine: "sglang", workload_fuse_shared_experts: "false", workload_copies: "1" },
      ...{ workload_dtype: "gptq", workload_group_size: "64", workload_quantises_a: "false" },
    },
  },
  {
    shows: "16x7168x4096",
    state: {
      view: "workload",
      device: "h100-sxm",
      ...{ workload_example: "dense", workload_tokens: "16", workload_tp: "2", workload_unfused: "true" },
      ...{
        workload_family: "triton",
        workload_dtype: "bf16",
        workload_layout: "rc",
        workload_split_k: "true",
        workload_pins: "stages=3",
      },
      ...{ workload_column_major: "true", workload_same_device: "true" },
      ...{ workload_compare: "mi300x", workload_compare_family: "tensile" },
      ...{ workload_search: "proj", workload_type: "bf16", workload_limiter: "dram", workload_sort: "+n" },
      ...{ workload_top: "2", workload_target: "triton", workload_names: "BM,BN,BK,GM" },
    },
  },
  {
    state: {
      view: "workload",
      device: "l40s",
      ...{ workload_files: "gone", workload_only: "cliff", workload_compare_profile: "@catalogue.json" },
    },
  },
  {
    state: {
      view: "bridge",
      device: "mi300x",
      ...{ bridge_files: "gone", bridge_arch: "gfx942", bridge_dtype: "fp16", bridge_column_major: "true" },
      ...{ bridge_tokens: "16", bridge_tp: "2" },
    },
  },
  {
    shows: "--footprint",
    state: {
      view: "devices",
      profile: "@gpu.json",
      ...{ versus: "mi300x", versus_sms: "200", versus_clock_mhz: "1500", versus_dram_gbps: "4000" },
      ...{ versus_name: "Cut down", m: "512", n: "4096", k: "1024", dtype: "fp16", family: "tensile" },
      ...{ bound_dtype: "fp16", bound_flops: "1e11", bound_bytes: "1e8", bound_footprint: "1e6" },
      ...{ bound_access: "copy", bound_cache: "hot" },
      ...{ bound_compute_threshold: "80%", bound_memory_threshold: "70%" },
    },
  },
  {
    shows: "--shape 16x512x512",
    state: { view: "devices", device: "l40s", m: "64", n: "64", k: "64", bound_shape: "16x512x512" },
  },
  {
    shows: "Invented CPU",
    state: { view: "devices", device: "l40s", versus_profile: "@cpu.json", m: "64", n: "64", k: "64" },
  },
  {
    shows: "--previous-depth 1",
    state: {
      view: "bands",
      profile: "@cpu.json",
      ...{
        bands_network: "@network.json",
        bands_model: "reference",
        bands_layer: "2",
        bands_preset_workers: "2",
        bands_workers: "6",
      },
      ...{ bands_batch: "2", bands_channels: "16", bands_height: "48", bands_width: "40" },
      ...{ bands_previous_depth: "1", bands_multiply_add_ns: "0.1", bands_byte_ns: "0.2" },
      ...{ bands_scalar_ns: "0.5", bands_grain_ns: "100000", bands_wake_ns: "50000" },
    },
  },
  { shows: "--preset vgg-16", state: { view: "bands", device: "l40s", bands_preset: "vgg-16" } },
  {
    shows: "24 timings",
    state: {
      view: "accuracy",
      device: "l40s",
      ...{ timings_name: "timings.csv", timings: "@timings.csv", column_major: "true" },
      ...{
        family: "triton",
        dtype: "fp16",
        accuracy_family: "ck",
        accuracy_dtype: "fp8",
        timings_ticket: "",
        autotune_key: "m,n,k",
      },
    },
  },
];
