"""The types of options and reports. `npm run types` makes them from the core's tables of fields."""

# ruff: noqa: E501
# fmt: off
from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias, TypedDict, overload

from rooftile._device import DeviceLike
from rooftile._files import FileLike
from rooftile._options import ConfigLike, DTypeLike
from rooftile._records import Fields
from rooftile._typing import Unpack


class Versioned(Fields):
    schema_version: int
    rooftile_version: str


class Device(Fields):
    id: str
    name: str
    vendor: Literal["nvidia", "amd"]
    arch: str
    sms: int
    clock_mhz: float
    dram_gbps: float
    dram_bytes: float
    l2_bytes: float
    shared_bytes_per_block: int


class AboutDevice(Versioned):
    model_version: str
    device: Device
    warnings: list[str]


class AskedKernel(Fields):
    triton_release: str
    form: Literal["plain", "persistent", "tma", "persistent_tma"]
    divisible_by_16: bool | None
    reserved_shared_bytes: int
    split_k: bool


class Asked(Fields):
    model: Literal["physical", "closed-form"]
    kernel: AskedKernel
    command: str


class SplitKGain(Fields):
    speedup: float
    text: str


class Roofline(Fields):
    operations: float
    compulsory_bytes: float
    peak_ops_per_s: float
    dram_bytes_per_s: float
    compute_bound_us: float
    dram_bound_us: float


class RankSummary(Asked):
    answer: str
    split_k_gain: SplitKGain | None
    portfolio: bool
    candidates_scored: int
    candidates_dropped: int
    roofline: Roofline


DType: TypeAlias = Literal["fp64", "fp32", "tf32", "bf16", "fp16", "fp8", "int8", "fp4", "int4", "int32"]


class Problem(Fields):
    m: int
    n: int
    k: int
    batch: int
    groups: int
    dtype: DType
    b_dtype: DType
    acc_dtype: DType
    out_dtype: DType
    layout: Literal["rc", "rr", "cr", "cc"]
    scales: str
    group_size: int | None
    zero_points: bool
    scheme: Literal["w4a16", "awq", "w8a16", "fp8_w8a16", "mxfp4_w4a16", "nvfp4_w4a16", "w8a8", "fp8_w8a8", "fp8_block", "mxfp8", "mxfp4", "nvfp4", "fp8_w4a8", "int8_w4a8", "mxfp4_w4a8", "nvfp4_w4a8"] | None
    accumulate: bool
    quantises_a: bool
    copies: int


class ConfigParameters(Fields):
    block_m: int
    block_n: int
    block_k: int
    stages: int
    warps: int
    cluster_m: int
    cluster_n: int
    split_k: int
    group_m: int
    schedule: str
    instruction: str


Limiter: TypeAlias = Literal["matrix", "shared_memory", "l2", "dram", "latency", "spills", "waves", "launch", "interconnect"]


class Breakdown(Fields):
    matrix_us: float
    shared_memory_us: float
    l2_us: float
    dram_us: float
    latency_us: float
    spills_us: float
    main_loop_us: float
    epilogue_us: float
    wave_loss_us: float
    launch_us: float
    correction_us: float
    quantise_us: float


class PredictionBlockCycles(Fields):
    compute: float
    l1: float
    l2: float


class Prediction(Fields):
    why: str
    needs: str
    is_heuristic_pick: bool
    predicted_us: float
    predicted_cycles: float
    low_us: float
    high_us: float
    validated: bool
    rests_on: Literal["calibration", "this_gpu", "sibling", "physics"]
    basis: str
    limiter: Limiter
    breakdown: Breakdown
    dram_bytes: float | None
    block_cycles: PredictionBlockCycles | None


class Estimate(Prediction):
    text: str
    rank: int


class Waves(Fields):
    tiles_m: int
    tiles_n: int
    blocks: int
    usable_sms: int
    blocks_per_sm: int
    count: int
    filled_fraction: float
    useful_fraction: float


Verdict: TypeAlias = Literal["fits", "borderline", "fails"]


SpillRisk: TypeAlias = Literal["low", "possible", "certain"]


class Launch(Fields):
    waves: Waves
    fit: Verdict
    fit_reason: str
    shared_bytes: int
    shared_limit_bytes: int
    math_unit: Literal["vector", "mma", "wgmma", "tcgen05", "mfma", "wmma"]
    tensor_memory_columns: int
    threads: int
    registers: int
    register_limit: int
    spill_risk: SpillRisk


class RankedConfig(ConfigParameters, Estimate, Launch):
    pass


class HeuristicPick(Fields):
    answer: str
    config: RankedConfig


class TiledRanking(AboutDevice, RankSummary):
    problem: Problem
    family: Literal["triton", "cutlass2", "cutlass3", "deepgemm", "ck", "tensile"]
    configs: list[RankedConfig]
    heuristic_pick: HeuristicPick | None


class LibraryEstimate(Estimate):
    block_m: None
    block_n: None
    block_k: None
    stages: None
    warps: None
    cluster_m: None
    cluster_n: None
    split_k: None
    group_m: None
    schedule: None
    instruction: None
    waves: None
    fit: Verdict
    fit_reason: str
    shared_bytes: None
    shared_limit_bytes: int
    math_unit: None
    tensor_memory_columns: None
    threads: None
    registers: None
    register_limit: None
    spill_risk: SpillRisk


class LibraryRanking(AboutDevice, RankSummary):
    problem: Problem
    family: Literal["library"]
    configs: list[LibraryEstimate]
    heuristic_pick: None


RankReport: TypeAlias = TiledRanking | LibraryRanking


Family: TypeAlias = Literal["triton", "cutlass2", "cutlass3", "deepgemm", "ck", "tensile", "library"]


class AboutProblem(AboutDevice, Asked):
    problem: Problem
    family: Family


class Config(ConfigParameters):
    text: str


class ScoredConfig(Config, Prediction, Launch):
    rank: int | None


class WhyNotReport(AboutProblem):
    answer: str
    offered: bool
    config: ScoredConfig
    configs: list[RankedConfig]


class LibraryConfig(Fields):
    block_m: None
    block_n: None
    block_k: None
    stages: None
    warps: None
    cluster_m: None
    cluster_n: None
    split_k: None
    group_m: None
    schedule: None
    instruction: None
    text: str


ShownConfig: TypeAlias = Config | LibraryConfig


class SweepPoint(Fields):
    m: int
    best_us: float
    best_text: str
    chosen_us: float | None
    chosen_waves: int


class SweepReport(AboutProblem):
    config: ShownConfig
    points: list[SweepPoint]


class CoverConfigsItem(Config):
    serves: str


class CoverPointsItem(Fields):
    tokens: int
    config: int
    predicted_us: float
    best_us: float
    loss: float


class Cover(Fields):
    answer: str
    max_loss: float
    proven_smallest: bool
    split_k_gain: SplitKGain | None
    configs: list[CoverConfigsItem]
    points: list[CoverPointsItem]


class CoverReport(AboutProblem, Cover):
    pass


class ExportFile(Fields):
    name: str
    text: str


class ExportGain(Fields):
    tokens: int
    config: Config
    predicted_us: float
    default_config: Config
    default_us: float | None
    speedup: float | None


class FileGains(Fields):
    file: str
    entries: list[ExportGain]


class Exported(Fields):
    target: str
    files: list[ExportFile]
    notes: list[str]
    variable: str | None
    gains: list[FileGains]
    configs: list[ShownConfig]
    cover: Cover | None


class ExportReport(AboutProblem, Exported):
    pass


MoePart: TypeAlias = Literal["layer", "gemms", "up", "down"]


Engine: TypeAlias = Literal["vllm", "sglang"]


class MoeLayer(Fields):
    tokens: int
    hidden: int
    intermediate: int
    experts: int
    top_k: int
    tp: int
    ep: int
    local_experts: int
    local_intermediate: int
    dtype: DType
    b_dtype: DType
    scales: str
    group_size: int | None
    zero_points: bool
    scheme: Literal["w4a16", "awq", "w8a16", "fp8_w8a16", "mxfp4_w4a16", "nvfp4_w4a16", "w8a8", "fp8_w8a8", "fp8_block", "mxfp8", "mxfp4", "nvfp4", "fp8_w4a8", "int8_w4a8", "mxfp4_w4a8", "nvfp4_w4a8"] | None
    gated: bool
    routing: str
    part: MoePart
    engine: Engine
    copies: int


class AskedLayer(Asked):
    layer: MoeLayer
    tokens: int | None


class DefaultRule(Fields):
    answer: str
    config: Config
    predicted_us: float | None
    speedup: float | None


class LoadBucket(Fields):
    first_rows: int
    last_rows: int
    experts: float


class ExpertLoad(Fields):
    rows: float
    touched: float
    histogram: list[LoadBucket]
    rows_by_expert: list[int]


class Padding(Fields):
    block_m: int
    row_tiles: float
    padded_rows: float
    useful_fraction: float
    padded_by_expert: list[int]


class TileHeight(Padding):
    best: Config
    best_us: float


class MoeRankSummary(AboutDevice, AskedLayer):
    answer: str
    default_rule: DefaultRule | None
    library_us: float | None
    portfolio: bool
    candidates_scored: int
    candidates_dropped: int
    roofline: Roofline
    load_text: str
    load: ExpertLoad
    heights: list[TileHeight]


class MoeGemm(Fields):
    predicted_us: float
    limiter: Limiter
    breakdown: Breakdown


class MoeParts(Fields):
    up: MoeGemm | None
    down: MoeGemm | None
    other_us: float


class MoeRankedConfig(RankedConfig, MoeParts):
    padding: Padding
    padding_us: float


class MoeTiledRanking(MoeRankSummary):
    family: Literal["triton", "cutlass2", "cutlass3", "deepgemm", "ck", "tensile"]
    configs: list[MoeRankedConfig]


class MoeLibraryEstimate(LibraryEstimate, MoeParts):
    padding: None
    padding_us: None


class MoeLibraryRanking(MoeRankSummary):
    family: Literal["library"]
    configs: list[MoeLibraryEstimate]


MoeRankReport: TypeAlias = MoeTiledRanking | MoeLibraryRanking


class AboutLayer(AboutDevice, AskedLayer):
    family: Family


class MoeScoredConfig(ScoredConfig, MoeParts):
    padding: Padding
    padding_us: float


class MoeWhyNotReport(AboutLayer):
    answer: str
    offered: bool
    config: MoeScoredConfig
    configs: list[MoeRankedConfig]


class MoeSweepPoint(Fields):
    tokens: int
    touched: float
    best_us: float
    best_text: str
    chosen_us: float | None
    default_us: float | None
    default_text: str | None
    speedup: float | None


class MoeSweepReport(AboutLayer):
    config: ShownConfig | None
    points: list[MoeSweepPoint]


class MoeCoverReport(AboutLayer, Cover):
    pass


class MoeExportReport(AboutLayer, Exported):
    pass


class DeviceSummary(Device):
    default_dtype: DType
    dtypes: list[DType]
    peak_ops_per_s: dict[str, float]
    families: list[Family]


class DevicesReport(Versioned):
    devices: list[DeviceSummary]


class AboutTimings(AboutDevice):
    format: str
    timings: int
    rows_skipped: int


class Accuracy(Fields):
    top1: float | None
    top5: float | None
    worst: float | None
    portfolio5: float | None
    median_error: float
    p90_error: float
    in_range_fraction: float


class Density(Fields):
    bins_per_decade: int
    cells: list[list[int]]


class EvaluationReportBestFixed(Fields):
    config: ShownConfig
    top1: float


class EvaluationReport(AboutTimings):
    problems: int
    physical: Accuracy
    closed_form: Accuracy | None
    density: Density
    best_fixed: EvaluationReportBestFixed | None


class FamilyCalibration(Fields):
    family: Family
    name: str
    timings: int
    problems: int
    folds: int
    before: Accuracy
    after: Accuracy
    adopted: bool
    outcome: str


class CalibrationReport(AboutTimings):
    families: list[FamilyCalibration]


class BoundReportDevice(Fields):
    id: str
    name: str
    arch: str


Access: TypeAlias = Literal["read", "write", "copy"]


CacheState: TypeAlias = Literal["hot", "cold"]


class BoundReportWork(Fields):
    dtype: DType
    flops: float
    bytes: float
    footprint: float
    access: Access
    cache: CacheState


Origin: TypeAlias = Literal["datasheet", "measured", "estimated"]


class BoundReportCompute(Fields):
    bound_us: float
    peak_ops_per_s: float
    origin: Origin
    threshold: float


class BoundReportMemory(Fields):
    bound_us: float
    peak_bytes_per_s: float
    origin: Origin
    threshold: float


class BoundReport(Versioned):
    device: BoundReportDevice
    work: BoundReportWork
    answer: str
    limit_us: float | None
    limiter: Literal["compute", "memory"] | None
    compute: BoundReportCompute | None
    memory: BoundReportMemory | None
    launch_us: float | None
    notes: list[str]
    command: str


class Figure1(Fields):
    value: float
    origin: Origin
    source: str


class Figure2(Fields):
    absent: Literal["unknown", "unsupported"]
    reason: str


Figure: TypeAlias = Figure1 | Figure2


class ProfileDevice(Fields):
    id: str
    name: str
    arch: str
    aliases: list[str]
    driver_name: str
    figures: dict[str, Figure]


class Measurement(Fields):
    kind: Literal["memory", "compute", "matrix", "launch"]
    status: Literal["ok", "unsupported", "no_timing", "allocation", "launch", "implausible"]
    value: float
    reason: str
    dtype: DType
    access: Access
    cache: CacheState
    working_set_bytes: int
    space: Literal["global", "shared"]
    acc_dtype: DType
    instruction: str
    launch_shape: str
    samples: int
    spread: float
    lower_bound: bool


class ProfileCalibrationsItem(Fields):
    model_version: str
    family: str
    timings: int
    constants: dict[str, float]


class ProfileProbe(Fields):
    backend: Literal["cpu", "cuda", "hip"]
    driver: str
    version: int
    quick: bool
    notes: list[str]


class Profile(Fields):
    schema_version: int
    device: ProfileDevice
    measurements: list[Measurement]
    calibrations: list[ProfileCalibrationsItem]
    probe: ProfileProbe


class Peak(Fields):
    figure: str
    label: str
    unit: Literal["ops_per_s", "bytes_per_s"]
    measured: float
    lower_bound: bool
    datasheet: float | None
    share: float | None
    usual_share: float | None
    standing: Literal["normal", "slow", "fast", "unrated"]


class CurvePointsItem(Fields):
    bytes: float
    bytes_per_s: float


class Curve(Fields):
    access: Access
    cache: CacheState
    points: list[CurvePointsItem]


class ProfileReport(Versioned):
    kind: Literal["cpu", "gpu"]
    cannot_rank: str | None
    summary: str
    warnings: list[str]
    profile: Profile
    peaks: list[Peak]
    curves: list[Curve]
    model_figures: dict[str, float]
    command: str


class ProbeReport(Versioned):
    answer: str
    measurements: list[Measurement]
    curves: list[Curve]
    command: str


class IdentifyReport(Versioned):
    notice: str | None
    profile: Profile


class BandCost(Fields):
    estimated_ns: float
    work_ns: float
    copy_ns: float
    wake_ns: float


class BandsReportDevice(Fields):
    id: str
    name: str


class BandPrice(Fields):
    value: float
    origin: Literal["default", "measured", "given"]
    source: str


class BandsReportPrices(Fields):
    multiply_add_ns: BandPrice
    byte_ns: BandPrice
    scalar_ns: BandPrice
    grain_ns: BandPrice
    wake_ns: BandPrice


class BandRows(Fields):
    input_cuts: list[int]
    output_cuts: list[int]
    window_begins: list[int]
    window_ends: list[int]


class PlannedLayer(BandCost):
    layer: int
    name: str
    input: list[int]
    output: list[int]
    bands: int
    parallel: bool
    repartition_ns: float
    rows: BandRows


class BandRival(BandCost):
    bands: int
    parallel: bool
    allowed: bool
    chosen: bool


class WorkerSegment(Fields):
    worker: int
    activity: Literal["wake", "weights", "repartition", "halo", "work", "gather"]
    start_ns: float
    end_ns: float


class BandsReportExplained(Fields):
    layer: int
    rivals: list[BandRival]
    timeline: list[WorkerSegment]
    timeline_complete: bool


class WrittenLayer(Fields):
    name: str
    out_channels: int
    kernel: int
    stride: int
    padding: int
    activation_ops: int
    bias_capacity: int


class WrittenNetwork(Fields):
    workers: int
    batch: int
    channels: int
    height: int
    width: int
    previous_depth: int
    prices: dict[str, float]
    layers: list[WrittenLayer]


class BandsReport(Versioned, BandCost):
    model: Literal["default", "reference"]
    device: BandsReportDevice | None
    workers: int
    batch: int
    previous_depth: int | None
    answer: str
    split_ns: float
    gather_ns: float
    unsplit_ns: float | None
    reference_plan_ns: float | None
    prices: BandsReportPrices
    layers: list[PlannedLayer]
    explained: BandsReportExplained
    network: WrittenNetwork
    warnings: list[str]
    command: str


class BridgeTallyOutcomes(Fields):
    verified: int
    wrong: int
    never_ran: int
    unsupported: int
    not_attempted: int


class BridgeTallyPredicted(Fields):
    all_kernels: int
    some_kernels: int
    no_kernel: int
    unsupported: int


class BridgeTally(Fields):
    rows: int
    outcomes: BridgeTallyOutcomes
    predicted: BridgeTallyPredicted
    disagreements: int
    partly_wrong: int
    oversize: int


class BridgeGroup(BridgeTally):
    dtype: Literal["fp16", "bf16", "fp8", "bf8"]
    layout: Literal["rcr", "ccr", "crr", "rrr"]
    kernels: list[str]


class BridgeCoverageFilesItem(Fields):
    name: str
    text: str


BridgeReach: TypeAlias = Literal["all_kernels", "some_kernels", "no_kernel", "unsupported"]


BridgeOutcome: TypeAlias = Literal["verified", "wrong", "never_ran", "unsupported", "not_attempted"]


class BridgeShape(Fields):
    row: int
    shape_name: str
    id_csv_entry: str
    dtype: str
    layout: str
    m: int
    n: int
    k: int
    status: Literal["runnable", "unsupported_dtype", "unsupported_layout", "unsupported_batch", "unsupported_grouped", "unsupported_row"]
    problem_idx: int
    predicted: BridgeReach
    predicted_kernels: int
    why_not: str
    remedy: str
    caution: str
    outcome: BridgeOutcome
    reason: str
    disagrees: bool
    needs_attention: bool
    kernels_ok: int
    verified_count: int
    working_kernel: str | None
    best_tflops: float | None


class BridgeCoverage(Versioned, BridgeTally):
    stage: Literal["export", "report"]
    arch: Literal["gfx1250", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"] | None
    answer: str
    notes: list[str]
    warnings: list[str]
    groups: list[BridgeGroup]
    files: list[BridgeCoverageFilesItem]
    shapes: list[BridgeShape]


class BridgeReport(BridgeCoverage):
    command: str
    folder: str
    run_command: str


Bottleneck: TypeAlias = Literal["unknown", "memory", "compute", "latency", "mixed"]


class KernelKindShare(Fields):
    kind: Literal["gemm", "moe", "attention", "communication", "norm", "elementwise", "other"]
    calls: int
    total_us: float | None
    share: float | None


class DiagnosisVerdictUs(Fields):
    unknown: float
    memory: float
    compute: float
    latency: float
    mixed: float


class Thresholds(Fields):
    high: float
    low: float
    margin: float
    near_roof: float
    short_us: float
    many_launches: int


class TraceSteps(Fields):
    found_by: Literal["annotations", "graphs", "period"]
    count: int
    step_us: float
    idle_us: float


class DiagnosedGpu(Fields):
    key: str
    label: str
    vendor: Literal["nvidia", "amd"] | None
    arch: str | None
    device: Device | None
    note: str
    verdict: Bottleneck
    calls: int
    total_us: float | None
    unlisted_us: float
    span_us: float | None
    gaps_us: float | None
    pauses_us: float | None
    set_apart_us: float | None
    graph_calls: int
    steps: TraceSteps | None


class DiagnosisPlanItem(Fields):
    kernels: int
    share: float
    speedup: float | None
    speedup_if_doubled: float


class DiagnosisTierPagesItem(Fields):
    tier: int
    title: str
    path: str


KernelLimiter: TypeAlias = Literal["unknown", "balanced", "dram", "l2", "l1", "shared_memory", "bank_conflicts", "memory_system", "matrix", "pipe", "small_grid", "tail_wave", "occupancy", "stalls", "launch_overhead", "short_kernel", "interconnect"]


Question: TypeAlias = Literal["failed", "conflict", "high", "launches", "missing", "model", "low", "margin", "balanced"]


class DiagnosedKernelRoofline(Fields):
    of_peak: float
    intensity_over_ridge: float
    tflops: float | None
    gbps: float | None


class KernelShape(Fields):
    m: int
    n: int
    k: int
    batch: int
    dtype: DType | None
    calls: int
    total_us: float | None


class AttentionShape(Fields):
    batch: int
    q_len: int
    kv_len: int
    heads: int
    kv_heads: int
    head_dim: int
    v_head_dim: int
    window: int
    causal: bool | None
    dtype: DType | None
    calls: int
    total_us: float | None


class KernelOperation(Fields):
    name: str
    is_helper: bool
    shape: str | None
    flops: float | None
    bytes: float | None
    measured_us: float | None
    predicted_us: float | None
    doubt: str | None


class PredictedTime(Fields):
    predicted_us: float
    low_us: float
    high_us: float
    limiter: Limiter
    rests_on: Literal["calibration", "this_gpu", "sibling", "physics"]


class PlacedConfig(Config):
    rank: int
    predicted_us: float
    low_us: float
    high_us: float
    validated: bool


class Gain(Fields):
    ratio: float
    low: float
    high: float


class TileRankingPadded(Fields):
    problem: Problem
    gain: Gain


class TileRanking(Fields):
    problem: Problem
    family: Family
    closed_library: bool
    candidates: int
    why_not: str
    names_block_k: bool
    current: PlacedConfig
    best: PlacedConfig
    gain: Gain
    padded: TileRankingPadded | None


class KernelTile(Fields):
    library: Literal["cutlass2", "cutlass3", "cublas", "tensile", "ck"]
    text: str
    block_m: int
    block_n: int
    block_k: int | None
    stages: int | None
    note: str
    ranking: TileRanking | None


class DiagnosedKernel(Fields):
    name: str
    short_name: str
    demangled_name: str
    kind: Literal["gemm", "moe", "attention", "communication", "norm", "elementwise", "other"]
    gpu: int
    grid: list[int] | None
    block: list[int] | None
    calls: int
    graph_calls: int
    total_us: float | None
    mean_us: float | None
    gaps_us: float | None
    share: float | None
    headroom: float | None
    headroom_assumed: bool
    saving_us: float | None
    speedup: float | None
    gain_text: str
    verdict: Bottleneck
    limiter: KernelLimiter
    limiter_text: str
    evidence: str
    prefer_first: list[str]
    consider: list[str]
    deprioritize: list[str]
    tiers: list[int]
    has_recipe: bool
    next_command: str | None
    settled_by: Question
    compute: float | None
    memory: float | None
    from_roofline: bool
    occupancy_cap: Literal["registers", "shared_memory", "warps", "blocks"] | None
    printed_verdict: Literal["high", "memory", "compute", "balanced", "latency", "small_grid"] | None
    metrics: dict[str, float]
    roofline: DiagnosedKernelRoofline | None
    shapes: list[KernelShape]
    attention_shapes: list[AttentionShape]
    operation: KernelOperation | None
    prediction: PredictedTime | None
    tile: KernelTile | None
    markdown: str


class KernelSide(Fields):
    name: str
    gpu: int
    calls: int
    total_us: float | None
    mean_us: float | None
    verdict: Bottleneck
    limiter: KernelLimiter
    compute: float | None
    memory: float | None


class KernelChange(Fields):
    name: str
    short_name: str
    change: Literal["same", "faster", "slower", "added", "removed", "untimed"]
    change_text: str
    speedup: float | None
    change_us: float
    before: KernelSide | None
    after: KernelSide | None


class BaselineComparison(Fields):
    answer: str
    verdict: Bottleneck
    calls: int
    total_us: float | None
    speedup: float | None
    kernels: list[KernelChange]


class Diagnosis(Versioned):
    verdict: Bottleneck
    answer: str
    summary: str
    warnings: list[str]
    match_notes: list[str]
    formats: list[str]
    kernel_count: int
    calls: int
    total_us: float | None
    kinds: list[KernelKindShare]
    unfused_attention_us: float
    verdict_us: DiagnosisVerdictUs
    thresholds: Thresholds
    gpus: list[DiagnosedGpu]
    plan: list[DiagnosisPlanItem]
    tier_pages: list[DiagnosisTierPagesItem]
    first_step: str
    kernels: list[DiagnosedKernel]
    baseline: BaselineComparison | None


class DiagnosisReport(Diagnosis):
    markdown: str
    digest: dict[str, Any]


FileKind: TypeAlias = Literal["profile", "timings", "profiler", "workload", "bridge", "network"]


class RecogniseReport(Fields):
    schema_version: int
    kind: FileKind
    kinds: list[FileKind]
    is_model: bool
    device: str | None


class WorkloadReportFilesItem(Fields):
    name: str
    format: str
    rows_read: int
    rows_skipped: int
    rows_column_major: int


class WorkloadTotalsRestsOnItem(Fields):
    evidence: Literal["calibration", "this_gpu", "sibling", "physics"]
    share: float


class WorkloadTotalsLimitersItem(Fields):
    limiter: Limiter
    share: float


class WorkloadTotals(Fields):
    shapes: int
    shapes_timed: int
    calls: int
    rows_skipped: int
    step: str | None
    predicted_us: float | None
    low_us: float | None
    high_us: float | None
    validated_share: float
    rests_on: list[WorkloadTotalsRestsOnItem]
    wave_loss: float
    padding_loss: float
    ops_per_s: float
    limiters: list[WorkloadTotalsLimitersItem]
    dtypes: list[DType]


class StepOnGpuRestsOnItem(Fields):
    evidence: Literal["calibration", "this_gpu", "sibling", "physics"]
    share: float


class StepPart(Fields):
    kind: Literal["gemm", "moe", "attention", "communication", "elementwise", "engine"]
    predicted_us: float
    share: float


class StepMemoryFitsWith(Fields):
    tp: int
    ep: int


class StepMemory(Fields):
    answer: str
    weight_bytes: float
    cache_bytes: float
    usable_bytes: float
    most_sequences: int | None
    fits_with: StepMemoryFitsWith | None


class DecodePoint(Fields):
    sequences: int
    context: int
    predicted_us: float
    low_us: float
    high_us: float
    tokens_per_s: float
    fits_memory: bool


class DecodeCurve(Fields):
    points: list[DecodePoint]
    memory_limit: int | None


class DecodeScaling(Fields):
    by_batch: DecodeCurve
    by_context: DecodeCurve


class StepOnGpu(Fields):
    predicted_us: float
    low_us: float
    high_us: float
    time_to_first_token_us: float | None
    time_per_output_token_us: float | None
    tokens_per_s: float
    rests_on: list[StepOnGpuRestsOnItem]
    left_out: list[str]
    split: list[StepPart]
    fits_memory: bool
    memory: StepMemory
    scaling: DecodeScaling | None


class ServedModel(Fields):
    model_type: str
    layers: int
    parameters: float
    active_parameters: float
    tp: int
    ep: int
    replicas: int
    kv_dtype: DType


class WorkloadStepOther(StepOnGpu):
    speedup: float


class ExpertGemm(Fields):
    layer: MoeLayer
    gemm: MoePart
    checkpoint: str
    touched_experts: float


class RankQuestion(Fields):
    request: dict[str, str]
    command: str


class StepOp(Fields):
    name: str
    kind: Literal["gemm", "moe", "attention", "communication", "elementwise", "engine"]
    block: int | None
    count: int
    shape: str
    predicted_us: float | None
    low_us: float | None
    high_us: float | None
    total_us: float
    share: float
    limiter: Limiter | None
    rests_on: Literal["calibration", "this_gpu", "sibling", "physics"] | None
    basis: str
    reason: str | None
    family: Family | None
    config: str | None
    problem: Problem | None
    moe: ExpertGemm | None
    rank: RankQuestion | None


class WorkloadStep(StepOnGpu):
    name: str
    phase: Literal["prefill", "decode"]
    answer: str
    file: int
    model: ServedModel
    sequences: int
    tokens: int
    context: int
    advice: list[str]
    other: WorkloadStepOther | None
    ops: list[StepOp]


class WorkloadReportTuning(Fields):
    answer: str
    basis: Literal["saving", "measured", "predicted"]
    measured_us: float | None
    saving_us: float | None


class WorkloadCoverConfigsItem(Config):
    shapes: int
    share: float
    costliest: str


class WorkloadCover(Fields):
    answer: str
    loss: float
    predicted_us: float
    shapes_unserved: int
    configs: list[WorkloadCoverConfigsItem]


class DeviceComparison(Fields):
    answer: str
    device: Device
    family: Family
    shapes: int
    shapes_faster: int
    predicted_us: float
    other_us: float
    speedup: float | None


class WorkloadReportRowsSkippedItem(Fields):
    file: str
    line: int
    reason: str


class NamedShape(Problem):
    index: int
    calls: int
    label: str
    work: str
    family: Family
    moe: ExpertGemm | None


class MeasuredConfig(Fields):
    family: Family
    why_not: str


class WorkloadTask(NamedShape):
    measured_us: float
    measured_total_us: float
    measured_tile: str | None
    measured_config: MeasuredConfig | None
    predicted_us: float | None
    saving_us: float | None
    beyond_range: bool


class ShapeSource(NamedShape):
    step: str | None
    file: int
    line: int | None


class ShapeComparisonsCover(Fields):
    config: int
    predicted_us: float


class ShapeComparisonsOther(Fields):
    predicted_us: float | None
    speedup: float | None
    low_us: float
    high_us: float
    limiter: Limiter
    config: str
    reason: str


class ShapeComparisons(Fields):
    measured_us: float | None
    saving_us: float | None
    measured_kernel: str
    measured_tile: str | None
    measured_config: MeasuredConfig | None
    cover: ShapeComparisonsCover | None
    other: ShapeComparisonsOther


class TimedShapeNearby(Fields):
    m: int
    n: int
    k: int
    predicted_us: float
    cliff: Literal["wave", "tile", "alignment"]
    text: str


class TimedShape(ShapeSource, ShapeComparisons):
    predicted_us: float
    low_us: float
    high_us: float
    validated: bool
    rests_on: Literal["calibration", "this_gpu", "sibling", "physics"]
    total_us: float
    share: float
    config: ShownConfig
    fit: Verdict
    limiter: Limiter
    wave_loss: float
    padding_loss: float
    padded_fraction: float
    nearby: TimedShapeNearby | None
    reason: None


class RefusedShape(ShapeSource, ShapeComparisons):
    predicted_us: None
    low_us: None
    high_us: None
    validated: None
    rests_on: None
    total_us: None
    share: None
    config: None
    fit: None
    limiter: None
    wave_loss: None
    padding_loss: None
    padded_fraction: None
    nearby: None
    reason: str


PlannedShape: TypeAlias = TimedShape | RefusedShape


class WorkloadReport(AboutDevice):
    family: Family
    command: str
    answer: str
    split_k_gain: SplitKGain | None
    notes: list[str]
    files: list[WorkloadReportFilesItem]
    rows_read: int
    candidates_scored: int
    totals: WorkloadTotals
    steps: list[WorkloadStep]
    tuning: WorkloadReportTuning
    cover: WorkloadCover | None
    comparison: DeviceComparison | None
    rows_skipped: list[WorkloadReportRowsSkippedItem]
    worklist: list[WorkloadTask]
    shapes: list[PlannedShape]


class WorkloadRows(Versioned):
    count: int
    share: float
    offset: int
    shapes: list[PlannedShape]


class WorkloadChartRest(Fields):
    shapes: int
    total_us: float
    share: float


class WorkloadDot(Fields):
    problem: Problem
    label: str
    work: str
    family: Family
    moe: ExpertGemm | None
    ops_per_byte: float
    ops_per_s: float
    limiter: Limiter
    shapes: int
    share: float


class WorkloadChartRoofsItem(Fields):
    dtype: DType
    ops_per_s: float
    ridge_ops_per_byte: float


class WorkloadChart(Versioned):
    bars: list[TimedShape]
    rest: WorkloadChartRest
    dots: list[WorkloadDot]
    roofs: list[WorkloadChartRoofsItem]
    dram_bytes_per_s: float


class WorkloadCarried(Versioned):
    carried: str


class WorkloadExport(AboutDevice):
    command: str
    files: list[ExportFile]
    notes: list[str]
    variable: str | None
    gains: list[FileGains]


class MoeLayerSettings(Fields):
    hidden: str
    intermediate: str
    experts: str
    top_k: str
    tp: str
    ep: str
    gated: str
    dtype: str
    b_dtype: str
    scales: str
    group_size: str
    zero_points: str
    checkpoint: str


class MoeLayerReport(Versioned):
    settings: MoeLayerSettings


class Review(Versioned):
    markdown: str
    command: str
    link: str | None
    reason: str | None


class _SmsOptions(TypedDict, total=False):
    sms: str | SupportsIndex | None
    """Use this many SMs or compute units."""
    clock_mhz: str | float | None
    """Use this clock."""
    dram_gbps: str | float | None
    """Use this memory bandwidth."""


class _MOptions(TypedDict, total=False):
    m: str | SupportsIndex | None
    """Rows of A and C."""
    n: str | SupportsIndex | None
    """Columns of B and C."""
    k: str | SupportsIndex | None
    """Columns of A, and rows of B."""


class _BDtypeOptions(TypedDict, total=False):
    b_dtype: DTypeLike | None
    """Type or quantisation of B, if it differs."""
    scales: str | None
    """Scales that the main loop applies: none, block, group, mx or nvfp4 (default: the type's)."""
    zero_points: str | bool | None
    """Each group of weights has a zero point beside its scale (default for awq)."""


class _AccDtypeOptions(TypedDict, total=False):
    acc_dtype: DTypeLike | None
    """Type of the accumulator."""
    out_dtype: DTypeLike | None
    """Type of C."""
    layout: str | None
    """Row- or column-major, for A then B: rc (default; a linear layer), rr, cr or cc."""
    batch: str | SupportsIndex | None
    """Independent problems in one launch."""
    groups: str | SupportsIndex | None
    """Experts that share the m rows, each with its own B."""
    accumulate: str | bool | None
    """C is read as well as written."""
    quantises_a: str | bool | None
    """Include the kernel that quantises 16-bit activations into A."""


class _CopiesOptions(TypedDict, total=False):
    copies: str | SupportsIndex | None
    """A timing loop cycles through N copies of the operands, which may stay in cache (default: cold)."""
    family: str | None
    """triton, cutlass2, cutlass3, deepgemm, ck, tensile or library (default triton; for NVFP4, cutlass3 or library)."""
    triton_release: str | None
    """Triton's release (default 3.6)."""
    divisible_by_16: str | bool | None
    """Whether sizes and strides divide by 16 (default: from the shape)."""
    reserved_shared_bytes: str | SupportsIndex | None
    """Shared memory to leave for your own epilogue."""


class _PinsOptions(TypedDict, total=False):
    pins: ConfigLike | None
    """Fix a parameter; may be repeated. NAME is block_m, block_n, block_k, stages, warps, cluster_m, cluster_n, split_k, group_m, schedule or instruction."""
    names: str | Mapping[str, str | None] | Sequence[str] | None
    """Your Triton kernel's names, as in BM,BN,BK or block_m=X. Naming split_k implies --split-k."""


class _HiddenOptions(TypedDict, total=False):
    hidden: str | SupportsIndex | None
    """The model's hidden size."""
    intermediate: str | SupportsIndex | None
    """An expert's intermediate size, before tp splits it."""
    experts: str | SupportsIndex | None
    """The whole model's routed experts."""
    top_k: str | SupportsIndex | None
    """Experts that each token takes."""
    tokens: str | SupportsIndex | Sequence[SupportsIndex] | None
    """The batch's tokens; for a cover or an export, also a list such as 1..4096."""


class _TpOptions(TypedDict, total=False):
    tp: str | SupportsIndex | None
    """Tensor-parallel size, as the engines count it."""
    ep: str | SupportsIndex | None
    """Expert-parallel size, among the GPUs of --tp."""
    gated: str | bool | None
    """The first GEMM computes a gate too (default)."""
    routing: str | None
    """How tokens fall on experts: uniform (default), balanced, or power-law-A, as in power-law-1.2."""
    part: str | None
    """What is timed: layer (default), gemms, up or down."""
    engine: str | None
    """Whose kernel, tuner and default rule: vllm (default) or sglang."""
    checkpoint: str | None
    """How the weights are stored, for an engine's file: as in gptq,act-order (default: the config's)."""


class _ColumnMajorOptions(TypedDict, total=False):
    column_major: str | bool | None
    """The rows are column-major BLAS calls: swap m and n."""
    autotune_key: str | None
    """What the numbers in the key of Triton's autotuner are (default m,n,k)."""


class _FilesOptions(TypedDict, total=False):
    files: Sequence[Mapping[str, Any]] | None
    """Small files; large ones are streams."""
    text: str | None
    """One small file."""


class _TopOptions(TypedDict, total=False):
    top: str | SupportsIndex | None
    """Show this many kernels in full (default: 10 listed and 3 in full; all in JSON)."""
    shape: str | None
    """Row-major: C[m,n] = A[m,k] B[k,n]."""
    batch: str | SupportsIndex | None
    """Independent problems in one launch; with a config, the sequences that decode together."""
    dtype: DTypeLike | None
    """Type of A and B, or a quantisation such as w4a16 (default: from the kernel's name, or bf16)."""
    kernel: str | None
    """Part of the name of the kernel that has it (default: the longest GEMM)."""
    context: str | SupportsIndex | None
    """Tokens that each sequence holds in decode, on average."""
    prompts: str | SupportsIndex | Sequence[SupportsIndex] | None
    """The lengths of a prefill's prompts, as in 2048,512 or 8x1024."""
    tp: str | SupportsIndex | None
    """GPUs that share each layer."""
    ep: str | SupportsIndex | None
    """GPUs that share out the experts (default 1: each has a slice of all)."""
    compute_pct: str | float | None
    """Compute throughput, of peak."""
    memory_pct: str | float | None
    """Throughput of the whole memory system."""
    dram_pct: str | float | None
    """DRAM throughput."""
    l2_pct: str | float | None
    """L2 throughput."""
    matrix_pct: str | float | None
    """How busy the matrix units are."""
    occupancy_pct: str | float | None
    """Achieved occupancy."""
    waves: str | float | None
    """The grid, in waves."""
    duration_us: str | float | None
    """The time of one launch."""
    calls: str | SupportsIndex | None
    """How many launches."""
    high_pct: str | float | None
    """A unit this busy binds (default 80)."""
    low_pct: str | float | None
    """With both sides under this, the verdict is latency (default 60)."""
    margin_pct: str | float | None
    """Otherwise one side must lead by this much (default 10)."""
    near_roof_pct: str | float | None
    """Stands for --low-pct with a shape and no counters (default 40)."""
    short_us: str | float | None
    """A launch under this is short (default 10)."""
    many_launches: str | SupportsIndex | None
    """This many short launches are many (default 10)."""
    digest: Mapping[str, Any] | None
    """That of a report, in place of the files."""


class _DtypeOptions(TypedDict, total=False):
    dtype: DTypeLike | None
    """Type of A and B, or a quantisation such as w4a16, where a file does not say. A narrow one quantises an unquantised model."""
    layout: str | None
    """Layout, where a file does not say: rc (default), rr, cr or cc."""
    quantises_a: str | bool | None
    """Include the kernels that quantise 8- and 4-bit activations (default for a model's config)."""
    column_major: str | bool | None
    """Plain tables and lists hold column-major BLAS calls: swap m and n."""
    tokens: str | SupportsIndex | Sequence[SupportsIndex] | None
    """A step for each count, as in 1,64,2048 or 1..4096: decode up to 256, and otherwise prefill. An engine's files get these batch sizes too."""
    prompts: str | SupportsIndex | Sequence[SupportsIndex] | None
    """The lengths of a batch's prompts, as in 2048,512 or 8x1024 (default 16x1024)."""
    output_tokens: str | SupportsIndex | None
    """Tokens that each sequence generates; decode is their median step (default 256)."""
    batch: str | SupportsIndex | None
    """Sequences that decode together (default: one for each prompt)."""
    context: str | SupportsIndex | None
    """Tokens that each sequence holds in decode (default: its prompt and half its output)."""
    unfused: str | bool | None
    """Keep Q, K and V, and gate and up, apart."""
    ep: str | SupportsIndex | None
    """Expert-parallel size, among the GPUs of --tp (default 1: each has a slice of every expert)."""
    routing: str | None
    """How tokens fall on experts: uniform (default), balanced, or power-law-1.2 and the like."""
    engine: str | None
    """Whose kernels run the experts: vllm (default) or sglang."""
    fuse_shared_experts: str | bool | None
    """Run shared experts in the MoE kernel (default where the engine does)."""
    top: str | SupportsIndex | None
    """Choose up to this many (default: the fewest within the loss, up to 8)."""
    max_loss: str | float | None
    """How much slower than each shape's best they may be, in all (default 5%)."""
    same_device: str | bool | None
    """The files' measured times are from this GPU, though they do not name it."""
    compare: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""
    compare_family: str | None
    """The second GPU's family, if it differs."""


class _SiteOptions(TypedDict, total=False):
    site: str | None
    """The page's address, for the link."""
    link: str | None
    """A link of your own, for the Markdown."""


class DevicesSettings(TypedDict, total=False):
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""


class Settings(_SmsOptions, _MOptions, _BDtypeOptions, _AccDtypeOptions, _CopiesOptions, _PinsOptions, total=False):
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""
    dtype: DTypeLike | None
    """Type of A and B: fp64, fp32, tf32, bf16 (default), fp16, fp8, int8, fp4 or int4; or a quantisation: w4a16, awq, w8a16, fp8_w8a16, mxfp4_w4a16, nvfp4_w4a16, w8a8, fp8_w8a8, fp8_block, mxfp8, mxfp4, nvfp4, fp8_w4a8, int8_w4a8, mxfp4_w4a8 or nvfp4_w4a8."""
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    form: str | None
    """How the Triton kernel is written: plain, persistent, tma or persistent_tma."""
    shape: str | None
    """MxNxK, in place of m, n and k."""
    model: str | None
    """physical (default) or closed-form."""
    split_k: str | bool | None
    """Your Triton kernel can split K, so its configs may."""
    top: str | SupportsIndex | None
    """How many configs to give (default 10); with --tokens, the most."""
    portfolio: str | bool | None
    """Choose the fastest config and varied alternatives, in case the model is wrong (default for Triton)."""


class WhyNotRequest(Settings, total=False):
    config: ConfigLike | None
    """Say where a config stands and why, as in '128x128x64 stages=4'."""


class SweepRequest(Settings, total=False):
    config: ConfigLike | None
    """Say where a config stands and why, as in '128x128x64 stages=4'."""
    max_m: str | SupportsIndex | None
    """Where the sweep ends."""


class ExportRequest(Settings, total=False):
    tokens: str | SupportsIndex | Sequence[SupportsIndex] | None
    """Choose the fewest configs for these values of m: 1,16,64, or 1..4096, which doubles."""
    max_loss: str | float | None
    """How much slower than the best those may be (default 5%)."""
    target: str | None
    """Write the configs for triton, triton-bench, vllm, cutlass, ck, sglang, vllm-tuner or sglang-tuner, or the table as csv or json."""
    several_files: str | bool | None
    """The export may be several files, as in a folder."""


class CoverRequest(Settings, total=False):
    tokens: str | SupportsIndex | Sequence[SupportsIndex] | None
    """Choose the fewest configs for these values of m: 1,16,64, or 1..4096, which doubles."""
    max_loss: str | float | None
    """How much slower than the best those may be (default 5%)."""


class MoeSettings(_SmsOptions, _BDtypeOptions, _CopiesOptions, _PinsOptions, _HiddenOptions, _TpOptions, total=False):
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""
    dtype: DTypeLike | None
    """Type of A and B: fp64, fp32, tf32, bf16 (default), fp16, fp8, int8, fp4 or int4; or a quantisation: w4a16, awq, w8a16, fp8_w8a16, mxfp4_w4a16, nvfp4_w4a16, w8a8, fp8_w8a8, fp8_block, mxfp8, mxfp4, nvfp4, fp8_w4a8, int8_w4a8, mxfp4_w4a8 or nvfp4_w4a8."""
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    top: str | SupportsIndex | None
    """How many configs to give (default 10); with --tokens, the most."""
    portfolio: str | bool | None
    """Choose the fastest config and varied alternatives, in case the model is wrong (default for Triton)."""


class MoeWhyNotRequest(MoeSettings, total=False):
    config: ConfigLike | None
    """Say where a config stands and why, as in '128x128x64 stages=4'."""


class MoeSweepRequest(MoeSettings, total=False):
    config: ConfigLike | None
    """Say where a config stands and why, as in '128x128x64 stages=4'."""
    max_tokens: str | SupportsIndex | None
    """Where the sweep ends."""


class MoeExportRequest(MoeSettings, total=False):
    max_loss: str | float | None
    """How much slower than the best those may be (default 5%)."""
    target: str | None
    """Write the configs for triton, triton-bench, vllm, cutlass, ck, sglang, vllm-tuner or sglang-tuner, or the table as csv or json."""
    several_files: str | bool | None
    """The export may be several files, as in a folder."""


class MoeCoverRequest(MoeSettings, total=False):
    max_loss: str | float | None
    """How much slower than the best those may be (default 5%)."""


class EvaluateSettings(_SmsOptions, _MOptions, _BDtypeOptions, _AccDtypeOptions, _CopiesOptions, _ColumnMajorOptions, total=False):
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""
    dtype: DTypeLike | None
    """Type of A and B: fp64, fp32, tf32, bf16 (default), fp16, fp8, int8, fp4 or int4; or a quantisation: w4a16, awq, w8a16, fp8_w8a16, mxfp4_w4a16, nvfp4_w4a16, w8a8, fp8_w8a8, fp8_block, mxfp8, mxfp4, nvfp4, fp8_w4a8, int8_w4a8, mxfp4_w4a8 or nvfp4_w4a8."""
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    form: str | None
    """How the Triton kernel is written: plain, persistent, tma or persistent_tma."""
    shape: str | None
    """MxNxK, in place of m, n and k."""
    text: str | None
    """The table of timings."""


class BoundSettings(_SmsOptions, total=False):
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""
    shape: str | None
    """A GEMM, which gives the operations and the bytes, scales included."""
    dtype: DTypeLike | None
    """What the operations multiply, or a quantisation such as w4a16 (default bf16; fp32 on a CPU)."""
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    acc_dtype: DTypeLike | None
    """The accumulator, if it is narrower than fp32."""
    flops: str | float | None
    """Operations; a multiply-add is two."""
    bytes: str | float | None
    """Bytes moved; a copy counts both directions."""
    footprint: str | float | None
    """Distinct bytes touched (default: --bytes)."""
    access: str | None
    """read (default), write or copy."""
    cache: str | None
    """cold (default), or hot if the data stays cached between runs."""
    compute_threshold: str | float | None
    """Share of the compute peak (default 1); 0 leaves it out."""
    memory_threshold: str | float | None
    """The same for memory."""


class DeviceSettings(_SmsOptions, total=False):
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""


class ProbeSettings(TypedDict, total=False):
    pass


class DriverProperties(TypedDict, total=False):
    name: str | None
    """What the driver calls the GPU."""
    arch: str | None
    """The compiler's target, such as sm_90 or gfx942."""
    sms: str | SupportsIndex | None
    """As the driver reports it."""
    dram_bytes: str | SupportsIndex | None
    """As the driver reports it."""
    l2_bytes: str | SupportsIndex | None
    """As the driver reports it."""
    shared_bytes_per_block: str | SupportsIndex | None
    """As the driver reports it."""
    shared_bytes_per_sm: str | SupportsIndex | None
    """As the driver reports it."""
    threads_per_sm: str | SupportsIndex | None
    """As the driver reports it."""
    clock_khz: str | SupportsIndex | None
    """The highest clock."""
    memory_clock_khz: str | SupportsIndex | None
    """The memory's clock."""
    memory_bus_bits: str | SupportsIndex | None
    """The width of the memory's bus."""


class BandsSettings(_FilesOptions, total=False):
    preset: str | None
    """In place of a file: resnet-18, resnet-50, resnet-20, vgg-16 or yolo."""
    workers: str | SupportsIndex | None
    """Threads (default: the file's, or the device's cores)."""
    batch: str | SupportsIndex | None
    """Images."""
    channels: str | SupportsIndex | None
    """The input's channels."""
    height: str | SupportsIndex | None
    """Its rows."""
    width: str | SupportsIndex | None
    """Its columns."""
    previous_depth: str | SupportsIndex | None
    """Each image arrives in bands, halved D times."""
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""
    multiply_add_ns: str | float | None
    """One multiply-add on one worker."""
    byte_ns: str | float | None
    """One byte copied."""
    scalar_ns: str | float | None
    """One operation of an activation."""
    grain_ns: str | float | None
    """The least work that the reference planner shares out."""
    wake_ns: str | float | None
    """One wake round."""
    model: str | None
    """default, or reference for Stelliferous's planner."""
    layer: str | SupportsIndex | None
    """Also show this layer's cost at each count of bands."""
    network: str | Mapping[str, Any] | None
    """The network, as an object or as its text."""


class BridgeSettings(_FilesOptions, total=False):
    arch: str | None
    """gfx1250, gfx90a, gfx942, gfx950, gfx1100 or gfx1201 (default gfx1250)."""
    dtype: DTypeLike | None
    """Type of A and B (default bf16)."""
    column_major: str | bool | None
    """A plain table holds BLAS calls: keep its m and n."""
    tokens: str | SupportsIndex | Sequence[SupportsIndex] | None
    """Tokens of each forward pass: 1,64,2048 (default), or 1..4096, which doubles."""
    tp: str | SupportsIndex | None
    """Tensor-parallel size (default 1)."""
    top: str | SupportsIndex | None
    """How many shapes to list (default 200)."""
    with_text: str | bool | None
    """Give each file's text."""


class DiagnoseSettings(_SmsOptions, _FilesOptions, _TopOptions, total=False):
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""
    kv_dtype: DTypeLike | None
    """Type of the KV cache: bf16, fp16 or fp8 (default: the checkpoint's)."""
    baseline_files: str | SupportsIndex | None
    """How many of the last files are the baseline's."""


class Files(_FilesOptions, total=False):
    pass


class WorkloadSettings(_SmsOptions, _CopiesOptions, _PinsOptions, _FilesOptions, _DtypeOptions, total=False):
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    tp: str | SupportsIndex | None
    """Tensor-parallel size (default 1)."""
    kv_dtype: DTypeLike | None
    """Type of the KV cache: bf16, fp16 or fp8 (default: the checkpoint's)."""
    form: str | None
    """How the Triton kernel is written: plain, persistent, tma or persistent_tma."""
    split_k: str | bool | None
    """Your Triton kernel can split K, so its configs may."""
    target: str | None
    """Write the configs for triton, triton-bench, vllm, cutlass, ck, sglang, vllm-tuner or sglang-tuner, or the table as csv or json."""
    key: str | None
    """The same key promises the same files, so that the plan can be kept."""


class WorkloadRequest(WorkloadSettings, total=False):
    limit: str | SupportsIndex | None
    """The most entries of each list."""


class WorkloadRowsRequest(WorkloadSettings, total=False):
    filter: Mapping[str, Any] | None
    offset: str | SupportsIndex | None
    """Rows to pass over."""
    limit: str | SupportsIndex | None
    """The most entries of each list."""


class WorkloadChartRequest(WorkloadSettings, total=False):
    filter: Mapping[str, Any] | None


class WorkloadReviewRequest(WorkloadSettings, _SiteOptions, total=False):
    limit: str | SupportsIndex | None
    """The most entries of each list."""


class WorkloadExportRequest(WorkloadSettings, total=False):
    several_files: str | bool | None
    """The export may be several files, as in a folder."""
    filter: Mapping[str, Any] | None


class MoeLayerRequest(_FilesOptions, total=False):
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""
    dtype: DTypeLike | None
    """Quantises a model that does not say how it is quantised."""
    tp: str | SupportsIndex | None
    """The engine's tensor parallelism, as in a workload."""
    ep: str | SupportsIndex | None
    """The engine's expert parallelism, as in a workload."""
    engine: str | None
    """SGLang counts some models' shared expert as routed."""


class ReviewSettings(_SmsOptions, _MOptions, _BDtypeOptions, _AccDtypeOptions, _CopiesOptions, _PinsOptions, _SiteOptions, total=False):
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""
    dtype: DTypeLike | None
    """Type of A and B: fp64, fp32, tf32, bf16 (default), fp16, fp8, int8, fp4 or int4; or a quantisation: w4a16, awq, w8a16, fp8_w8a16, mxfp4_w4a16, nvfp4_w4a16, w8a8, fp8_w8a8, fp8_block, mxfp8, mxfp4, nvfp4, fp8_w4a8, int8_w4a8, mxfp4_w4a8 or nvfp4_w4a8."""
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    form: str | None
    """How the Triton kernel is written: plain, persistent, tma or persistent_tma."""
    shape: str | None
    """MxNxK, in place of m, n and k."""
    model: str | None
    """physical (default) or closed-form."""
    split_k: str | bool | None
    """Your Triton kernel can split K, so its configs may."""
    top: str | SupportsIndex | None
    """How many configs to give (default 10); with --tokens, the most."""
    portfolio: str | bool | None
    """Choose the fastest config and varied alternatives, in case the model is wrong (default for Triton)."""
    tokens: str | SupportsIndex | Sequence[SupportsIndex] | None
    """Choose the fewest configs for these values of m: 1,16,64, or 1..4096, which doubles."""
    max_loss: str | float | None
    """How much slower than the best those may be (default 5%)."""
    config: ConfigLike | None
    """Say where a config stands and why, as in '128x128x64 stages=4'."""


class MoeReviewSettings(_SmsOptions, _BDtypeOptions, _CopiesOptions, _PinsOptions, _HiddenOptions, _TpOptions, _SiteOptions, total=False):
    device: DeviceLike | None
    """A catalogue id, or a profile as an object or as its text."""
    dtype: DTypeLike | None
    """Type of A and B: fp64, fp32, tf32, bf16 (default), fp16, fp8, int8, fp4 or int4; or a quantisation: w4a16, awq, w8a16, fp8_w8a16, mxfp4_w4a16, nvfp4_w4a16, w8a8, fp8_w8a8, fp8_block, mxfp8, mxfp4, nvfp4, fp8_w4a8, int8_w4a8, mxfp4_w4a8 or nvfp4_w4a8."""
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    top: str | SupportsIndex | None
    """How many configs to give (default 10); with --tokens, the most."""
    portfolio: str | bool | None
    """Choose the fastest config and varied alternatives, in case the model is wrong (default for Triton)."""
    max_loss: str | float | None
    """How much slower than the best those may be (default 5%)."""
    config: ConfigLike | None
    """Say where a config stands and why, as in '128x128x64 stages=4'."""


class RankOptions(_SmsOptions, _BDtypeOptions, _AccDtypeOptions, _CopiesOptions, _PinsOptions, total=False):
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    form: str | None
    """How the Triton kernel is written: plain, persistent, tma or persistent_tma."""
    model: str | None
    """physical (default) or closed-form."""
    split_k: str | bool | None
    """Your Triton kernel can split K, so its configs may."""
    portfolio: str | bool | None
    """Choose the fastest config and varied alternatives, in case the model is wrong (default for Triton)."""


class ExportOptions(_SmsOptions, _BDtypeOptions, _AccDtypeOptions, _CopiesOptions, _PinsOptions, total=False):
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    form: str | None
    """How the Triton kernel is written: plain, persistent, tma or persistent_tma."""
    model: str | None
    """physical (default) or closed-form."""
    split_k: str | bool | None
    """Your Triton kernel can split K, so its configs may."""
    portfolio: str | bool | None
    """Choose the fastest config and varied alternatives, in case the model is wrong (default for Triton)."""
    tokens: str | SupportsIndex | Sequence[SupportsIndex] | None
    """Choose the fewest configs for these values of m: 1,16,64, or 1..4096, which doubles."""
    max_loss: str | float | None
    """How much slower than the best those may be (default 5%)."""


class MoeRankOptions(_SmsOptions, _BDtypeOptions, _CopiesOptions, _PinsOptions, _TpOptions, total=False):
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    portfolio: str | bool | None
    """Choose the fastest config and varied alternatives, in case the model is wrong (default for Triton)."""


class MoeExportOptions(_SmsOptions, _BDtypeOptions, _CopiesOptions, _PinsOptions, _TpOptions, total=False):
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    portfolio: str | bool | None
    """Choose the fastest config and varied alternatives, in case the model is wrong (default for Triton)."""
    max_loss: str | float | None
    """How much slower than the best those may be (default 5%)."""


class EvaluateOptions(_SmsOptions, _MOptions, _BDtypeOptions, _AccDtypeOptions, _CopiesOptions, _ColumnMajorOptions, total=False):
    dtype: DTypeLike | None
    """Type of A and B: fp64, fp32, tf32, bf16 (default), fp16, fp8, int8, fp4 or int4; or a quantisation: w4a16, awq, w8a16, fp8_w8a16, mxfp4_w4a16, nvfp4_w4a16, w8a8, fp8_w8a8, fp8_block, mxfp8, mxfp4, nvfp4, fp8_w4a8, int8_w4a8, mxfp4_w4a8 or nvfp4_w4a8."""
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    form: str | None
    """How the Triton kernel is written: plain, persistent, tma or persistent_tma."""


class WorkloadOptions(_SmsOptions, _CopiesOptions, _PinsOptions, _DtypeOptions, total=False):
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    tp: str | SupportsIndex | None
    """Tensor-parallel size (default 1)."""
    kv_dtype: DTypeLike | None
    """Type of the KV cache: bf16, fp16 or fp8 (default: the checkpoint's)."""
    form: str | None
    """How the Triton kernel is written: plain, persistent, tma or persistent_tma."""
    split_k: str | bool | None
    """Your Triton kernel can split K, so its configs may."""
    limit: str | SupportsIndex | None
    """The most entries of each list."""


class WorkloadExportOptions(_SmsOptions, _CopiesOptions, _PinsOptions, _DtypeOptions, total=False):
    group_size: str | SupportsIndex | None
    """Weights along k that share a scale, as in w4a16 (default 128)."""
    tp: str | SupportsIndex | None
    """Tensor-parallel size (default 1)."""
    kv_dtype: DTypeLike | None
    """Type of the KV cache: bf16, fp16 or fp8 (default: the checkpoint's)."""
    form: str | None
    """How the Triton kernel is written: plain, persistent, tma or persistent_tma."""
    split_k: str | bool | None
    """Your Triton kernel can split K, so its configs may."""
    filter: Mapping[str, Any] | None


class DiagnoseOptions(_SmsOptions, _TopOptions, total=False):
    kv_dtype: DTypeLike | None
    """Type of the KV cache: bf16, fp16 or fp8 (default: the checkpoint's)."""


class Ask(Protocol):
    """`rooftile.ask`, for each command."""

    @overload
    def __call__(self, command: Literal["devices"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[DevicesSettings]) -> DevicesReport: ...
    @overload
    def __call__(self, command: Literal["rank"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[Settings]) -> RankReport: ...
    @overload
    def __call__(self, command: Literal["why_not"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[WhyNotRequest]) -> WhyNotReport: ...
    @overload
    def __call__(self, command: Literal["sweep"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[SweepRequest]) -> SweepReport: ...
    @overload
    def __call__(self, command: Literal["export"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[ExportRequest]) -> ExportReport: ...
    @overload
    def __call__(self, command: Literal["cover"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[CoverRequest]) -> CoverReport: ...
    @overload
    def __call__(self, command: Literal["moe_rank"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[MoeSettings]) -> MoeRankReport: ...
    @overload
    def __call__(self, command: Literal["moe_why_not"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[MoeWhyNotRequest]) -> MoeWhyNotReport: ...
    @overload
    def __call__(self, command: Literal["moe_sweep"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[MoeSweepRequest]) -> MoeSweepReport: ...
    @overload
    def __call__(self, command: Literal["moe_export"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[MoeExportRequest]) -> MoeExportReport: ...
    @overload
    def __call__(self, command: Literal["moe_cover"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[MoeCoverRequest]) -> MoeCoverReport: ...
    @overload
    def __call__(self, command: Literal["evaluate"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[EvaluateSettings]) -> EvaluationReport: ...
    @overload
    def __call__(self, command: Literal["bound"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[BoundSettings]) -> BoundReport: ...
    @overload
    def __call__(self, command: Literal["profile"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[DeviceSettings]) -> ProfileReport: ...
    @overload
    def __call__(self, command: Literal["probe"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[ProbeSettings]) -> ProbeReport: ...
    @overload
    def __call__(self, command: Literal["identify"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[DriverProperties]) -> IdentifyReport: ...
    @overload
    def __call__(self, command: Literal["bands"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[BandsSettings]) -> BandsReport: ...
    @overload
    def __call__(self, command: Literal["bridge"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[BridgeSettings]) -> BridgeReport: ...
    @overload
    def __call__(self, command: Literal["diagnose"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[DiagnoseSettings]) -> DiagnosisReport: ...
    @overload
    def __call__(self, command: Literal["recognise"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[Files]) -> RecogniseReport: ...
    @overload
    def __call__(self, command: Literal["workload"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[WorkloadRequest]) -> WorkloadReport: ...
    @overload
    def __call__(self, command: Literal["workload_rows"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[WorkloadRowsRequest]) -> WorkloadRows: ...
    @overload
    def __call__(self, command: Literal["workload_chart"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[WorkloadChartRequest]) -> WorkloadChart: ...
    @overload
    def __call__(self, command: Literal["workload_review"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[WorkloadReviewRequest]) -> Review: ...
    @overload
    def __call__(self, command: Literal["workload_carried"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[WorkloadSettings]) -> WorkloadCarried: ...
    @overload
    def __call__(self, command: Literal["workload_export"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[WorkloadExportRequest]) -> WorkloadExport: ...
    @overload
    def __call__(self, command: Literal["moe_layer"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[MoeLayerRequest]) -> MoeLayerReport: ...
    @overload
    def __call__(self, command: Literal["review"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[ReviewSettings]) -> Review: ...
    @overload
    def __call__(self, command: Literal["moe_review"], /, *inputs: FileLike, threads: int | None = None, **options: Unpack[MoeReviewSettings]) -> Review: ...
