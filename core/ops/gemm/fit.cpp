#include "core/ops/gemm/fit.hpp"

#include <fmt/format.h>

#include <array>

namespace rooftile {
namespace {

// The first limit that a config breaks.
enum class Obstacle : std::uint8_t { none, rule, threads, cluster, alignment, shared_memory, tensor_memory };

std::int64_t shared_total(const Job& job, const Resources& resources) {
  return resources.shared_bytes + job.kernel.reserved_shared_bytes;
}

struct Contiguous {
  const char* tensor;
  const char* dimension;
  std::int64_t size;
  std::int16_t multiple;

  [[nodiscard]] bool misaligned() const {
    if (multiple <= 1) return false;
    // Checked for every candidate, and a division is slow.
    return (multiple & (multiple - 1)) == 0 ? (size & (multiple - 1)) != 0 : size % multiple != 0;
  }
};

std::array<Contiguous, 3> contiguous_dimensions(const Problem& problem, const Resources& resources) {
  return {{{"A", problem.a_is_k_major() ? "k" : "m", problem.a_contiguous(), resources.a_alignment},
           {"B", problem.b_is_k_major() ? "k" : "n", problem.b_contiguous(), resources.b_alignment},
           {"C", "n", problem.n, resources.c_alignment}}};
}

Obstacle find_obstacle(const Job& job, const Config& config, const Resources& resources) {
  const Gpu& gpu = job.gpu;
  if (resources.broken_rule != nullptr) return Obstacle::rule;
  if (resources.threads > gpu.threads_per_block) return Obstacle::threads;
  if (config.cluster_m * config.cluster_n > gpu.max_cluster_size) return Obstacle::cluster;
  const auto [a, b, c] = contiguous_dimensions(job.problem, resources);
  if (a.misaligned() || b.misaligned() || c.misaligned()) return Obstacle::alignment;
  if (shared_total(job, resources) - resources.shared_doubt_below > gpu.shared_bytes_per_block)
    return Obstacle::shared_memory;
  if (resources.tensor_memory_columns > gpu.tensor_memory_columns.value_or(0)) return Obstacle::tensor_memory;
  return Obstacle::none;
}

// Register counts are estimates, so the compiler may spill a little before the limit, or not just past it.
SpillRisk judge_spills(const Resources& resources) {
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
std::string suggest_change(const Job& job, const FamilyRules& rules, const Config& config) {
  const auto fits = [&](const Config& changed) {
    return judge_fit(job, changed, rules.resources(job, changed)) == Verdict::fits;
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

std::string shared_arithmetic(const Job& job, const Resources& resources) {
  const bool exact = resources.shared_doubt_below == 0 && resources.shared_doubt_above == 0;
  const std::int32_t reserved = job.kernel.reserved_shared_bytes;
  return fmt::format("needs {}{} bytes{}, the {} allows {}", exact ? "" : "about ",
                     with_commas(shared_total(job, resources)),
                     reserved > 0 ? fmt::format(" ({} of them reserved)", with_commas(reserved)) : "",
                     job.gpu.name, with_commas(job.gpu.shared_bytes_per_block));
}

std::string describe_misalignment(const Problem& problem, const Resources& resources) {
  for (const Contiguous& run : contiguous_dimensions(problem, resources)) {
    if (!run.misaligned()) continue;
    return fmt::format(
        "needs {}, the contiguous dimension of {}, to be a multiple of {}, and it is {}; pad it to {}",
        run.dimension, run.tensor, run.multiple, with_commas(run.size),
        with_commas(run.size + run.multiple - (run.size % run.multiple)));
  }
  return {};
}

std::string give_reason(const Job& job, const FamilyRules& rules, const Config& config,
                        const Resources& resources) {
  const Gpu& gpu = job.gpu;
  switch (find_obstacle(job, config, resources)) {
    case Obstacle::rule:
      return resources.broken_rule;
    case Obstacle::threads:
      return fmt::format("needs {} threads, the {} allows {}; use at most {} warps",
                         with_commas(resources.threads), gpu.name, with_commas(gpu.threads_per_block),
                         gpu.threads_per_block / gpu.warp_size);
    case Obstacle::cluster:
      return fmt::format("needs a cluster of {} blocks, the {} allows {}; use a smaller one",
                         config.cluster_m * config.cluster_n, gpu.name, gpu.max_cluster_size);
    case Obstacle::alignment:
      return describe_misalignment(job.problem, resources);
    case Obstacle::shared_memory:
      return shared_arithmetic(job, resources) + "; " + suggest_change(job, rules, config);
    case Obstacle::tensor_memory:
      return fmt::format("needs {} tensor-memory columns, the {} has {}; {}",
                         with_commas(resources.tensor_memory_columns), gpu.name,
                         gpu.tensor_memory_columns.value_or(0), suggest_change(job, rules, config));
    case Obstacle::none:
      break;
  }
  if (judge_fit(job, config, resources) == Verdict::fits) return shared_arithmetic(job, resources);
  const std::int64_t total = shared_total(job, resources);
  return fmt::format("{}, and the size may be from {} to {}, so compile it to be sure; {}",
                     shared_arithmetic(job, resources), with_commas(total - resources.shared_doubt_below),
                     with_commas(total + resources.shared_doubt_above), suggest_change(job, rules, config));
}

}  // namespace

Verdict judge_fit(const Job& job, const Config& config, const Resources& resources) {
  if (find_obstacle(job, config, resources) != Obstacle::none) return Verdict::fails;
  const bool may_overflow =
      shared_total(job, resources) + resources.shared_doubt_above > job.gpu.shared_bytes_per_block;
  return may_overflow ? Verdict::borderline : Verdict::fits;
}

Fit explain_fit(const Job& job, Family family, const Config& config) {
  const FamilyRules& rules = rules_of(family);
  const Resources resources = rules.resources(job, config);
  return {.verdict = judge_fit(job, config, resources),
          .reason = give_reason(job, rules, config, resources),
          .shared_bytes = shared_total(job, resources),
          .shared_limit_bytes = job.gpu.shared_bytes_per_block,
          .tensor_memory_columns = resources.tensor_memory_columns,
          .threads = resources.threads,
          .registers = resources.registers,
          .register_limit = resources.register_limit,
          .spill_risk = judge_spills(resources)};
}

}  // namespace rooftile
