// Completing a config that leaves out its schedule or instruction, so that they agree with what it gives.
#pragma once

#include <span>

#include "core/ops/gemm/family.hpp"

namespace rooftile {

using Completion = decltype(FamilyRules::complete);

// Completes each guess, and takes the one that launches, does not spill, and has the stages that the family
// would give it, in that order of weight. Ties go to the earlier. There must be a guess.
Config best_completion(const GemmDesc& desc, Family family, Completion complete,
                       std::span<const Config> guesses);

// Guesses among the AMD instructions that the families list, unless the config names one.
Config complete_with_instruction(const GemmDesc& desc, Family family, Completion complete, Config config);

}  // namespace rooftile
