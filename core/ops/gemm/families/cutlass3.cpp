// What the generations of 3.x kernels have in common: operands, stages, clusters and tile schedulers.
#include "core/ops/gemm/families/cutlass3.hpp"

#include <array>
#include <utility>

#include "core/ops/gemm/families/completion.hpp"
#include "core/ops/gemm/families/families.hpp"

namespace rooftile::cutlass3 {
namespace {

constexpr int kMostSplits = 8;
constexpr int kMostStages = 64;
constexpr int kMostClusterBlocks = 16;
constexpr int kLeastInstructionRows = 64;
constexpr int kLeastConvertedDepth = 32;  // Sixteen bytes of 4-bit weights, the shortest row that TMA loads.
constexpr int kMostSwappedRows = 128;
constexpr std::array<std::int16_t, 2> kOrders{8, 4};

struct Cluster {
  std::int16_t m;
  std::int16_t n;
};
constexpr std::array<Cluster, 8> kClusters{{{1, 1}, {2, 1}, {1, 2}, {2, 2}, {4, 1}, {1, 4}, {4, 2}, {2, 4}}};

const Generation& generation_of(const GemmDesc& desc) {
  if (desc.gpu.arch.best_unit == MathUnit::tcgen05) return kBlackwell;
  return desc.gpu.arch.is_sm(120, 129) ? kGeForce : kHopper;
}

// From the problem's terms to the kernel's, or back.
Config transposed_if_swapped(Config config) {
  if (config.schedule.swap_ab) {
    std::swap(config.block_m, config.block_n);
    std::swap(config.cluster_m, config.cluster_n);
  }
  return config;
}

// Only the instruction's first operand can come from registers, so that is where a narrow B must go.
bool must_swap(const Problem& problem) {
  return operands_of(problem) == Operands::converted && bits_of(problem.b_dtype) < bits_of(problem.dtype);
}

// A step that reads `bytes` of each row, or less if the group of weights that it converts ends sooner.
int step_depth(const Problem& problem, int bytes) {
  const int depth = bytes * 8 / bits_of(problem.math_dtype());
  return problem.scales.of_b_alone() ? std::min(depth, problem.scales.deepest_step().value_or(depth)) : depth;
}

// As many as fit, like StageCountAutoCarveout.
std::int16_t most_stages(Kernel kernel) {
  const Config& config = kernel.config;
  const std::int64_t room = kernel.desc.gpu.shared_bytes_per_block - kernel.desc.kernel.reserved_shared_bytes;
  const std::int64_t row_bits =
      config.block_m * kernel.a.stored_bits + config.block_n * kernel.b.stored_bits / kernel.pair();
  kernel.config.stages =
      blocks::saturate(std::clamp<std::int64_t>(8 * room / (row_bits * config.block_k), 2, kMostStages));
  while (config.stages > 2 && generation_of(kernel.desc).shared_bytes(kernel) > room) --kernel.config.stages;
  return config.stages;
}

bool can_split(const Schedule& schedule) {
  return is_persistent(schedule) && schedule.mainloop != Mainloop::pingpong;
}

Result<void> check_support(const GemmDesc& desc) {
  const Problem& problem = desc.problem;
  if (!desc.gpu.arch.is_sm(90, 129)) {
    return blocks::refuse_gpu(desc, Family::cutlass3, "It needs sm_90 or later.");
  }
  const DType math = problem.math_dtype();
  if (math == DType::fp64 || math == DType::fp32 || math == DType::int4) {
    return blocks::refuse_types(desc, Family::cutlass3, "");
  }
  const auto is_small_float = [](DType type) { return type == DType::fp8 || type == DType::fp4; };
  const bool small_floats = is_small_float(problem.dtype) && is_small_float(problem.b_dtype);
  const bool fp8_only = problem.dtype == DType::fp8 && problem.b_dtype == DType::fp8;
  const Operands operands = operands_of(problem);
  const bool weight_groups =
      problem.is_weight_only() && problem.scales.name() == Scales::group && problem.scales.of_b_alone();
  const bool takes_scales = problem.scales.is_microscaled() ? small_floats && !problem.scales.of_b_alone()
                                                            : fp8_only || weight_groups;
  if (problem.scales.any() && !takes_scales) {
    return blocks::refuse_problem(desc, Family::cutlass3, "scales", "these scales with these types",
                                  "Block scales go with fp8, group scales with fp8 or weight-only types, mx "
                                  "scales with fp8 or fp4, and nvfp4 scales with fp4 by fp4.");
  }
  if (weight_groups && problem.scales.b.group_k % kLeastConvertedDepth != 0) {
    return blocks::refuse_problem(desc, Family::cutlass3, "group_size", "groups of this size",
                                  "Use a multiple of 32.");
  }
  if (problem.acc_dtype == DType::fp16 && math != DType::fp16) {
    return blocks::refuse_problem(desc, Family::cutlass3, "acc_dtype", "fp8 with an fp16 accumulator",
                                  "Use fp32.");
  }
  if (bits_of(problem.out_dtype) < 8 || bits_of(problem.out_dtype) > 32) {
    return blocks::refuse_problem(desc, Family::cutlass3, "out_dtype", "this output type",
                                  "Use one of 8 to 32 bits.");
  }
  if (problem.layout != Layout::rc && (operands != Operands::dense || problem.dtype != problem.b_dtype)) {
    return blocks::refuse_problem(desc, Family::cutlass3, "layout", "scaled or mixed operands in this layout",
                                  "Use layout rc, with k contiguous in both operands.");
  }
  return generation_of(desc).check_support(desc);
}

Config fill_in(const GemmDesc& desc, Config config) {
  const Generation& generation = generation_of(desc);
  blocks::fill(config.block_m, 128);
  blocks::fill(config.block_n, 128);
  blocks::fill(config.block_k, step_depth(desc.problem, generation.space.depths_bytes.front()));
  config.schedule.swap_ab |= must_swap(desc.problem) || (config.block_m < kLeastInstructionRows &&
                                                         config.block_n >= kLeastInstructionRows);

  Kernel kernel = kernel_of(desc, config);
  if (kernel.mainloop() == Mainloop::plain)
    kernel.config.schedule.mainloop = generation.usual_mainloop(kernel);
  kernel.config.schedule.staged_epilogue |= generation.arch_tag == 120;  // It has no other.
  blocks::fill(kernel.config.cluster_m, kernel.pair());
  blocks::fill_launch(kernel.config);
  blocks::fill(kernel.config.warps, generation.warps(kernel));
  if (kernel.config.stages == 0) kernel.config.stages = most_stages(kernel);
  return transposed_if_swapped(kernel.config);
}

// It loads and stores with TMA wherever the problem's alignment allows.
Schedule listed_schedule(const GemmDesc& desc, Mainloop mainloop) {
  const Problem& problem = desc.problem;
  const bool is_hopper = generation_of(desc).arch_tag == 90;
  Schedule schedule{.mainloop = mainloop};
  schedule.cp_async = is_hopper && operands_of(problem) == Operands::dense &&
                      !(suits_tma(problem.a_contiguous(), problem.dtype) &&
                        suits_tma(problem.b_contiguous(), problem.b_dtype));
  schedule.staged_epilogue =
      is_hopper && is_persistent(schedule) && !schedule.cp_async && suits_tma(problem.n, problem.out_dtype);
  return schedule;
}

// With neither warps nor a schedule, a config is KernelScheduleAuto's. Warps say that a schedule was chosen.
Config complete(const GemmDesc& desc, Config config) {
  const Config automatic = fill_in(desc, config);
  if (config.warps == 0 || config.schedule != Schedule{}) return automatic;
  std::vector<Config> guesses;
  const auto guess = [&](Mainloop mainloop, bool may_stage) {
    config.schedule = listed_schedule(desc, mainloop);
    config.schedule.staged_epilogue &= may_stage;
    guesses.push_back(config);
  };
  for (const bool may_stage : {true, false}) {
    guess(automatic.schedule.mainloop, may_stage);
    for (const Mainloop mainloop : generation_of(desc).space.mainloops) guess(mainloop, may_stage);
  }
  return best_completion(desc, Family::cutlass3, fill_in, guesses);
}

const char* broken_rule(const Kernel& kernel) {
  const Config& config = kernel.config;
  const Schedule& schedule = config.schedule;
  if (config.stages < 2) return "there must be at least 2 stages";
  if (config.warps != generation_of(kernel.desc).warps(kernel))
    return "the schedule decides the warps; leave them out";
  if (!is_power_of_two(config.cluster_m) || !is_power_of_two(config.cluster_n) ||
      config.cluster_m * config.cluster_n > kMostClusterBlocks) {
    return "cluster sides must be powers of two, and make 16 blocks at most";
  }
  if (config.block_k * std::max(kernel.a.stored_bits, kernel.b.stored_bits) % 256 != 0) {
    return "block_k must span a multiple of 32 bytes";
  }
  if (kernel.operands == Operands::blockwise) {
    if (config.block_k != kernel.a.scales.group_k) return "with block or group scales, block_k must be 128";
    if (config.block_m % kernel.a.scales.group_rows != 0 ||
        config.block_n % kernel.b.scales.group_rows != 0) {
      return "with block scales, block_n must be a multiple of 128";
    }
  }
  if (kernel.operands == Operands::microscaled && config.block_k % 128 != 0) {
    return "with mx or nvfp4 scales, block_k must be a multiple of 128";
  }
  if (kernel.operands == Operands::converted && kernel.a.scales.is_scaled()) {
    if (kernel.a.scales.group_k % config.block_k != 0 || config.block_k < kLeastConvertedDepth)
      return "block_k must be at least 32, and divide the size of the weights' groups";
    if (kernel.desc.problem.n % blocks::vector_elements(kernel.b.type) != 0)
      return "TMA loads the weights' scales 16 bytes at a time, so n must be a multiple of 8";
  }
  if (kernel.is_grouped() && (!is_persistent(schedule) || schedule.cp_async)) {
    return "grouped kernels need a persistent schedule that loads with TMA";
  }
  if (config.split_k > 1 || schedule.stream_k) {
    if (!can_split(schedule)) return "only cooperative, 1sm and 2sm schedules can split k";
    if (kernel.is_grouped()) return "grouped kernels cannot split k";
  }
  return nullptr;
}

Resources resources(const GemmDesc& desc, const Config& config) {
  const Generation& generation = generation_of(desc);
  const Kernel kernel = kernel_of(desc, config);
  Resources resources = generation.resources(kernel);
  resources.shared_bytes = generation.shared_bytes(kernel);
  resources.threads = config.warps * 32;
  resources.pipeline_stages = config.stages;
  resources.a_alignment = kernel.alignment(kernel.a);
  resources.b_alignment = kernel.alignment(kernel.b);
  resources.c_alignment = kernel.out_alignment();
  if (config.schedule.swap_ab) {
    std::swap(resources.warps_m, resources.warps_n);
    std::swap(resources.a_alignment, resources.b_alignment);
  }
  if (resources.broken_rule == nullptr) resources.broken_rule = broken_rule(kernel);
  return resources;
}

void list_launches(const GemmDesc& desc, Config config, std::vector<Config>& configs) {
  const Problem& problem = desc.problem;
  const bool splits =
      can_split(config.schedule) && problem.matrices() == 1 && config.cluster_m * config.cluster_n <= 2;
  const std::size_t orders = is_persistent(config.schedule) ? kOrders.size() : 1;
  blocks::append_launches(desc, config, splits ? kMostSplits : 1, std::span(kOrders).first(orders), configs);

  // Stream-K evens out the last wave, which matters only among a few.
  const std::int64_t tiles = blocks::count_tiles(problem, config);
  if (!splits || tiles % desc.gpu.sms == 0 || tiles > std::int64_t{8} * desc.gpu.sms) return;
  config.schedule.stream_k = true;
  configs.push_back(config);
}

void list_clusters(const GemmDesc& desc, const Config& tile, std::vector<Config>& configs) {
  const Problem& problem = desc.problem;
  Config config = complete(desc, tile);
  // Blocks of a cluster that lie outside C would only wait.
  const auto most_m = std::max<std::int64_t>(config.cluster_m, ceil_div(problem.rows(), config.block_m));
  const auto most_n = std::max<std::int64_t>(config.cluster_n, ceil_div(problem.n, config.block_n));
  for (const Cluster cluster : kClusters) {
    if (cluster.m > most_m || cluster.n > most_n) continue;
    config.cluster_m = cluster.m;
    config.cluster_n = cluster.n;
    const Resources needs = resources(desc, config);
    if (needs.broken_rule == nullptr && needs.registers <= needs.register_limit)
      list_launches(desc, config, configs);
  }
}

void list_tiles(const GemmDesc& desc, Schedule schedule, std::vector<Config>& configs) {
  const Problem& problem = desc.problem;
  const Generation& generation = generation_of(desc);
  for (const int side_m : generation.space.sides_m) {
    for (const int side_n : generation.space.sides_n) {
      Config tile = blocks::tile_config(side_m, side_n, 0);
      tile.schedule = schedule;
      tile = transposed_if_swapped(tile);
      if (!blocks::suits(side_m, schedule.swap_ab ? problem.n : problem.rows(), 128) ||
          !blocks::suits(side_n, schedule.swap_ab ? problem.rows() : problem.n,
                         operands_of(problem) == Operands::dense ? 32 : 128)) {
        continue;
      }
      // Otherwise a swap only mirrors a tile that is listed already.
      if (schedule.swap_ab && !must_swap(problem) && side_n >= kLeastInstructionRows) continue;
      for (const int depth_bytes : generation.space.depths_bytes) {
        const std::int16_t depth = blocks::saturate(step_depth(problem, depth_bytes));
        if (std::exchange(tile.block_k, depth) != depth) list_clusters(desc, tile, configs);
      }
    }
  }
}

void list(const GemmDesc& desc, std::vector<Config>& configs) {
  const Problem& problem = desc.problem;
  for (const Mainloop mainloop : generation_of(desc).space.mainloops) {
    Schedule schedule = listed_schedule(desc, mainloop);
    if (!must_swap(problem)) list_tiles(desc, schedule, configs);
    // Few rows waste less of the instruction as its n, which can be narrow.
    schedule.swap_ab = true;
    if (must_swap(problem) || problem.rows() <= kMostSwappedRows) list_tiles(desc, schedule, configs);
  }
}

}  // namespace

int arch_tag(const Kernel& kernel) { return generation_of(kernel.desc).arch_tag; }

Operands operands_of(const Problem& problem) {
  const DType math = problem.math_dtype();
  if (problem.scales.of_b_alone()) return Operands::converted;
  if (problem.scales.is_microscaled() || math == DType::fp4) return Operands::microscaled;
  if (problem.scales.any()) return Operands::blockwise;
  const bool fp8_by_fp4 =
      math == DType::fp8 && (problem.dtype == DType::fp4 || problem.b_dtype == DType::fp4);
  return problem.dtype == problem.b_dtype || fp8_by_fp4 ? Operands::dense : Operands::converted;
}

Kernel kernel_of(const GemmDesc& desc, const Config& config) {
  const Problem& problem = desc.problem;
  const auto stored_bits = [&](DType type) {
    return type == DType::fp4 && problem.math_dtype() == DType::fp8 ? 8 : bits_of(type);
  };
  const Operand a{.type = problem.dtype,
                  .stored_bits = stored_bits(problem.dtype),
                  .k_major = problem.a_is_k_major(),
                  .contiguous = problem.a_contiguous(),
                  .scales = problem.scales.a};
  const Operand b{.type = problem.b_dtype,
                  .stored_bits = stored_bits(problem.b_dtype),
                  .k_major = problem.b_is_k_major(),
                  .contiguous = problem.b_contiguous(),
                  .scales = problem.scales.b};
  const bool swaps = config.schedule.swap_ab;
  return {.desc = desc,
          .config = transposed_if_swapped(config),
          .operands = operands_of(problem),
          .a = swaps ? b : a,
          .b = swaps ? a : b};
}

bool Kernel::has_tma_epilogue() const {
  return config.schedule.staged_epilogue || arch_tag(*this) == 120 ||
         (arch_tag(*this) == 100 && suits_tma(desc.problem.n, desc.problem.out_dtype));
}

std::int16_t Kernel::alignment(const Operand& operand) const {
  if (operand.stored_bits != bits_of(operand.type)) return 128;  // TMA unpacks fp4 only in such runs.
  if (!config.schedule.cp_async) return blocks::vector_elements(operand.type);
  return blocks::cp_async_elements(operand.contiguous, operand.type);
}

std::int16_t Kernel::out_alignment() const {
  const Problem& problem = desc.problem;
  return has_tma_epilogue() ? blocks::vector_elements(problem.out_dtype)
                            : blocks::widest_vector(problem.n, problem.out_dtype);
}

}  // namespace rooftile::cutlass3

namespace rooftile {

const FamilyRules kCutlass3Rules{.supports = cutlass3::check_support,
                                 .list = cutlass3::list,
                                 .complete = cutlass3::complete,
                                 .resources = cutlass3::resources,
                                 .widest_alignment = 128};

}  // namespace rooftile
