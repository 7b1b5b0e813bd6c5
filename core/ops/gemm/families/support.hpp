// Refusals that name the families which do take the problem. Asking them keeps the advice true.
#pragma once

#include "core/ops/gemm/family.hpp"

namespace rooftile {

// A family's own check. Its message names no other family.
using SupportCheck = Result<void> (*)(const Job& job);

extern const SupportCheck kTritonSupport;
extern const SupportCheck kCutlass2Support;
extern const SupportCheck kCutlass3Support;
extern const SupportCheck kDeepGemmSupport;
extern const SupportCheck kCkSupport;
extern const SupportCheck kTensileSupport;

Error with_other_families(const Job& job, Error refusal);

template <const SupportCheck& kCheck>
Result<void> check_and_advise(const Job& job) {
  const Result<void> support = kCheck(job);
  if (support) return {};
  return fail(with_other_families(job, support.error()));
}

}  // namespace rooftile
