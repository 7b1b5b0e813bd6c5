// Which problems DeepGEMM takes, and which architecture's rules apply.
#include "core/ops/gemm/families/deepgemm.hpp"

#include <array>
#include <utility>

#include "core/ops/gemm/families/completion.hpp"
#include "core/ops/gemm/families/families.hpp"

namespace rooftile::deepgemm {
namespace {

bool is_blackwell(const GemmDesc& desc) { return desc.gpu.arch.best_unit == MathUnit::tcgen05; }

Result<void> check_support(const GemmDesc& desc) {
  const Problem& problem = desc.problem;
  if (!desc.gpu.arch.is_sm(90, 109)) {
    return blocks::refuse_gpu(desc, Family::deepgemm, "It needs sm_90 or sm_100.");
  }
  const auto is_narrow = [&](DType type) {
    return type == DType::fp8 || (type == DType::fp4 && is_blackwell(desc));
  };
  const bool narrow = is_narrow(problem.dtype) && is_narrow(problem.b_dtype);
  if (!narrow && (problem.dtype != DType::bf16 || problem.b_dtype != DType::bf16)) {
    return blocks::refuse_types(desc, Family::deepgemm, "Use bf16 or fp8.");
  }
  const auto refuse = [&](const char* field, std::string_view what, std::string_view way_out) {
    return blocks::refuse_problem(desc, Family::deepgemm, field, what, way_out);
  };
  if (problem.out_dtype != DType::bf16 && problem.out_dtype != DType::fp32) {
    return refuse("out_dtype", "this output type", "Use bf16 or fp32.");
  }
  if (problem.acc_dtype != DType::fp32) return refuse("acc_dtype", "an fp16 accumulator", "Use fp32.");
  if (!narrow && problem.scales.any()) {
    return refuse("scales", "scaled bf16", "Use fp8, or leave the scales out.");
  }
  if (problem.scales.is_nvfp4()) return refuse("scales", "nvfp4 scales", "Use mxfp4.");
  if (problem.groups > 1 && (problem.out_dtype != DType::bf16 || !problem.a_is_k_major())) {
    return refuse("groups", "experts with an fp32 output or a column-major A",
                  "Use a bf16 output and layout rc.");
  }
  if (narrow && !is_blackwell(desc)) {
    if (problem.scales.is_mx()) return refuse("scales", "mx scales", "Use block or group scales.");
    if (problem.layout != Layout::rc) {
      return refuse("layout", "fp8 in this layout", "Use layout rc, with k contiguous in both operands.");
    }
    const bool is_1d1d = kernel_of(problem) == Kernel::one_d_one_d;
    if (is_1d1d && (problem.out_dtype != DType::fp32 || problem.groups > 1)) {
      return refuse("scales", "group scales with experts or a bf16 output",
                    "Use block scales, or one fp32 output.");
    }
    if (!is_1d1d && (problem.out_dtype != DType::bf16 || problem.accumulate)) {
      return refuse("scales", "block scales with an fp32 or accumulating output",
                    "Use group scales with an fp32 output, or write bf16 afresh.");
    }
  }
  return {};
}

const Variant& variant_of(const GemmDesc& desc) {
  return is_blackwell(desc) ? kBlackwell : kHopper[static_cast<std::size_t>(kernel_of(desc.problem))];
}

void list(const GemmDesc& desc, std::vector<Config>& configs) { variant_of(desc).list(desc, configs); }

Config complete(const GemmDesc& desc, Config config) {
  blocks::fill(config.block_m, 128);
  blocks::fill(config.block_n, 128);
  blocks::fill(config.block_k, block_k_of(desc.problem));
  if (config.schedule != Schedule{} || config.warps == 0) return variant_of(desc).complete(desc, config);
  std::array guesses{config, config};
  guesses.back().schedule.swap_ab = true;
  return best_completion(desc, Family::deepgemm, variant_of(desc).complete, guesses);
}

std::optional<Config> own_pick(const GemmDesc& desc) {
  std::vector<Config> listed;
  list(desc, listed);
  return heuristic_pick(desc, std::move(listed));
}

Resources resources(const GemmDesc& desc, const Config& config) {
  return variant_of(desc).resources(desc, config);
}

}  // namespace
}  // namespace rooftile::deepgemm

namespace rooftile {

const FamilyRules kDeepGemmRules{.supports = deepgemm::check_support,
                                 .list = deepgemm::list,
                                 .complete = deepgemm::complete,
                                 .resources = deepgemm::resources,
                                 .heuristic_pick = deepgemm::own_pick};

}  // namespace rooftile
