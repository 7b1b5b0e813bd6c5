// The rules of each family. `rules_of` is the way to reach them.
#pragma once

#include "core/ops/gemm/family.hpp"

namespace rooftile {

extern const FamilyRules kTritonRules;
extern const FamilyRules kCutlass2Rules;
extern const FamilyRules kCutlass3Rules;
extern const FamilyRules kDeepGemmRules;
extern const FamilyRules kCkRules;
extern const FamilyRules kTensileRules;
extern const FamilyRules kLibraryRules;

}  // namespace rooftile
