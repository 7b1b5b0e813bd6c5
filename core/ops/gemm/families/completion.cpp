#include "core/ops/gemm/families/completion.hpp"

#include <algorithm>
#include <tuple>

#include "core/ops/gemm/families/amd_instructions.hpp"
#include "core/ops/gemm/launch_check.hpp"

namespace rooftile {

Config best_completion(const GemmDesc& desc, Family family, Completion complete,
                       std::span<const Config> guesses) {
  const auto faults = [&](Config guess) {
    const Config config = complete(desc, guess);
    const Resources needs = rules_of(family).resources(desc, config);
    guess.stages = 0;
    return std::tuple(launch_verdict(desc, config, needs) == Verdict::fails, needs.broken_rule != nullptr,
                      needs.registers > needs.register_limit, complete(desc, guess).stages != config.stages);
  };
  return complete(desc, std::ranges::min(guesses, {}, faults));
}

Config complete_with_instruction(const GemmDesc& desc, Family family, Completion complete, Config config) {
  if (config.instruction != Instruction{}) return complete(desc, config);
  std::vector<Config> guesses{config};
  for (const Instruction instruction : deepest_amd_instructions(desc.gpu.arch, desc.problem.math_dtype())) {
    config.instruction = instruction;
    guesses.push_back(config);
  }
  return best_completion(desc, family, complete, guesses);
}

}  // namespace rooftile
