#include "core/ops/gemm/families/guesses.hpp"

#include <algorithm>
#include <tuple>

#include "core/ops/gemm/families/amd_instructions.hpp"
#include "core/ops/gemm/fit.hpp"

namespace rooftile {

Config likeliest(const Job& job, Family family, Completion complete, std::span<const Config> guesses) {
  const auto faults = [&](Config guess) {
    const Config config = complete(job, guess);
    const Resources needs = rules_of(family).resources(job, config);
    guess.stages = 0;
    return std::tuple(judge_fit(job, config, needs) == Verdict::fails, needs.broken_rule != nullptr,
                      needs.registers > needs.register_limit, complete(job, guess).stages != config.stages);
  };
  return complete(job, std::ranges::min(guesses, {}, faults));
}

Config with_likeliest_instruction(const Job& job, Family family, Completion complete, Config config) {
  if (config.instruction != Instruction{}) return complete(job, config);
  std::vector<Config> guesses{config};
  for (const Instruction instruction : deepest_amd_instructions(job.gpu.arch, job.problem.math_dtype())) {
    config.instruction = instruction;
    guesses.push_back(config);
  }
  return likeliest(job, family, complete, guesses);
}

}  // namespace rooftile
