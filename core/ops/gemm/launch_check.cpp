#include "core/ops/gemm/launch_check.hpp"

#include <fmt/format.h>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"

namespace rooftile {
namespace {

std::int64_t shared_total(const GemmDesc& desc, const Resources& resources) {
  return resources.shared_bytes + desc.kernel.reserved_shared_bytes;
}

bool is_misaligned(std::int64_t size, std::int16_t multiple) {
  if (multiple <= 1) return false;
  // Checked for every candidate, and a division is slow.
  return (multiple & (multiple - 1)) == 0 ? (size & (multiple - 1)) != 0 : size % multiple != 0;
}

struct Shortfall {
  Obstacle obstacle = Obstacle::none;
  std::int64_t needed = 0;
  std::int64_t available = 0;
};

inline Shortfall find_shortfall(const GemmDesc& desc, const Config& config, const Resources& resources) {
  using enum Obstacle;
  const Gpu& gpu = desc.gpu;
  const Problem& problem = desc.problem;
  if (resources.broken_rule != nullptr) return {family_rule};
  if (resources.threads > gpu.threads_per_block) return {threads, resources.threads, gpu.threads_per_block};
  if (const int blocks = config.cluster_m * config.cluster_n; blocks > gpu.max_cluster_size)
    return {cluster, blocks, gpu.max_cluster_size};
  if (is_misaligned(problem.a_contiguous(), resources.a_alignment))
    return {a_alignment, resources.a_alignment, problem.a_contiguous()};
  if (is_misaligned(problem.b_contiguous(), resources.b_alignment))
    return {b_alignment, resources.b_alignment, problem.b_contiguous()};
  if (is_misaligned(problem.n, resources.c_alignment)) return {c_alignment, resources.c_alignment, problem.n};
  if (const std::int64_t bytes = shared_total(desc, resources);
      bytes - resources.shared_error_below > gpu.shared_bytes_per_block)
    return {shared_memory, bytes, gpu.shared_bytes_per_block};
  if (const int columns = gpu.tensor_memory_columns.value_or(0); resources.tensor_memory_columns > columns)
    return {tensor_memory, resources.tensor_memory_columns, columns};
  return {};
}

// Register counts are estimates, so the compiler may spill a little before the limit, or not just past it.
SpillRisk spill_risk_of(const Resources& resources) {
  constexpr double kPossibleFrom = 0.9;
  constexpr double kCertainFrom = 1.1;
  if (resources.registers > kCertainFrom * resources.register_limit) return SpillRisk::certain;
  return resources.registers > kPossibleFrom * resources.register_limit ? SpillRisk::possible
                                                                        : SpillRisk::low;
}

std::string stages_in_words(int stages) {
  constexpr auto kWords = name_list("one", "two", "three", "four", "five", "six", "seven", "eight", "nine");
  if (stages > std::ssize(kWords)) return count_of(stages, "stage");
  return fmt::format("{} stage{}", kWords[static_cast<std::size_t>(stages - 1)], stages == 1 ? "" : "s");
}

// The smallest change that would fit, as a clause.
std::string suggest_change(const GemmDesc& desc, ResourcesOf resources_of, const Config& config) {
  const auto fits = [&](const Config& changed) {
    return launch_verdict(desc, changed, resources_of(desc, changed)) == Verdict::fits;
  };
  Config fewer = config;
  while (--fewer.stages >= 2) {
    if (fits(fewer)) return stages_in_words(fewer.stages) + " would fit";
  }
  for (const Parameter side : {Parameter::block_k, Parameter::block_n, Parameter::block_m}) {
    Config halved = config;
    halved.*field_of(side) /= 2;
    if (halved.*field_of(side) >= 8 && fits(halved))
      return fmt::format("{} {} would fit", name_of(side), halved.*field_of(side));
  }
  return fewer.stages == 1 && fits(fewer) ? "one stage would fit" : "use a smaller tile";
}

std::string shared_arithmetic(const GemmDesc& desc, const Resources& resources) {
  const bool exact = resources.shared_error_below == 0 && resources.shared_error_above == 0;
  const std::int32_t reserved = desc.kernel.reserved_shared_bytes;
  return concatenate({"needs ", exact ? "" : "about ", with_commas(shared_total(desc, resources)), " bytes",
                      reserved > 0 ? fmt::format(" ({} of them reserved)", with_commas(reserved)) : "",
                      ", the ", desc.gpu.name, " allows ", with_commas(desc.gpu.shared_bytes_per_block)});
}

std::string misalignment_text(const LaunchCheck& check, char tensor, char dimension) {
  return fmt::format(
      "needs {}, the contiguous dimension of {}, to be a multiple of {}, and it is {}; pad it to {}",
      dimension, tensor, check.needed, with_commas(check.available),
      with_commas(round_up(check.available, check.needed)));
}

std::string reason_text(const GemmDesc& desc, ResourcesOf resources_of, const Config& config,
                        const Resources& resources, const LaunchCheck& check) {
  const Gpu& gpu = desc.gpu;
  switch (check.obstacle) {
    case Obstacle::family_rule:
      return std::string(check.broken_rule);
    case Obstacle::threads:
      return fmt::format("needs {} threads, the {} allows {}; use at most {} warps",
                         with_commas(check.needed), gpu.name, with_commas(check.available),
                         check.available / gpu.warp_size);
    case Obstacle::cluster:
      return fmt::format("needs a cluster of {} blocks, the {} allows {}; use a smaller one", check.needed,
                         gpu.name, check.available);
    case Obstacle::a_alignment:
      return misalignment_text(check, 'A', desc.problem.a_is_k_major() ? 'k' : 'm');
    case Obstacle::b_alignment:
      return misalignment_text(check, 'B', desc.problem.b_is_k_major() ? 'k' : 'n');
    case Obstacle::c_alignment:
      return misalignment_text(check, 'C', 'n');
    case Obstacle::shared_memory:
      return shared_arithmetic(desc, resources) + "; " + suggest_change(desc, resources_of, config);
    case Obstacle::tensor_memory:
      return fmt::format("needs {} tensor-memory columns, the {} has {}; {}", with_commas(check.needed),
                         gpu.name, check.available, suggest_change(desc, resources_of, config));
    case Obstacle::unsupported:
    case Obstacle::none:
      break;
  }
  if (check.verdict == Verdict::fits) return shared_arithmetic(desc, resources);
  const std::int64_t total = shared_total(desc, resources);
  return fmt::format("{}, and the size may be from {} to {}, so compile it to be sure; {}",
                     shared_arithmetic(desc, resources), with_commas(total - resources.shared_error_below),
                     with_commas(total + resources.shared_error_above),
                     suggest_change(desc, resources_of, config));
}

Fit check_in_words(const GemmDesc& desc, ResourcesOf resources_of, const Config& config,
                   const Resources& resources) {
  const LaunchCheck check = launch_check(desc, config, resources);
  return {check, reason_text(desc, resources_of, config, resources, check)};
}

}  // namespace

Verdict launch_verdict(const GemmDesc& desc, const Config& config, const Resources& resources) {
  if (find_shortfall(desc, config, resources).obstacle != Obstacle::none) return Verdict::fails;
  const bool may_overflow =
      shared_total(desc, resources) + resources.shared_error_above > desc.gpu.shared_bytes_per_block;
  return may_overflow ? Verdict::borderline : Verdict::fits;
}

LaunchCheck launch_check(const GemmDesc& desc, const Config& config, const Resources& resources) {
  const Shortfall shortfall = find_shortfall(desc, config, resources);
  return {.verdict = launch_verdict(desc, config, resources),
          .obstacle = shortfall.obstacle,
          .needed = shortfall.needed,
          .available = shortfall.available,
          .broken_rule = resources.broken_rule != nullptr ? resources.broken_rule : "",
          .shared_bytes = shared_total(desc, resources),
          .shared_limit_bytes = desc.gpu.shared_bytes_per_block,
          .tensor_memory_columns = resources.tensor_memory_columns,
          .threads = resources.threads,
          .registers = resources.registers,
          .register_limit = resources.register_limit,
          .spill_risk = spill_risk_of(resources),
          .math_unit = resources.unit};
}

LaunchCheck launch_check(const GemmDesc& desc, Family family, const Config& config) {
  return launch_check(desc, config, rules_of(family).resources(desc, config));
}

Fit explain_launch(const GemmDesc& desc, ResourcesOf resources_of, const Config& config) {
  return check_in_words(desc, resources_of, config, resources_of(desc, config));
}

Fit explain_launch(const GemmDesc& desc, Family family, const Config& config, const Resources& resources) {
  return check_in_words(desc, rules_of(family).resources, config, resources);
}

Fit explain_launch(const GemmDesc& desc, Family family, const Config& config) {
  return explain_launch(desc, rules_of(family).resources, config);
}

}  // namespace rooftile
