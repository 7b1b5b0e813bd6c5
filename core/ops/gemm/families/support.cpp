#include "core/ops/gemm/families/support.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace rooftile {

Error with_other_families(const Job& job, Error refusal) {
  if (refusal.field == "form") return refusal;  // The user's own kernel is at fault, not the problem.
  const std::array<std::pair<Family, SupportCheck>, 6> checks{{{Family::cutlass2, kCutlass2Support},
                                                               {Family::cutlass3, kCutlass3Support},
                                                               {Family::deepgemm, kDeepGemmSupport},
                                                               {Family::ck, kCkSupport},
                                                               {Family::tensile, kTensileSupport},
                                                               {Family::triton, kTritonSupport}}};
  std::vector<std::string> takers;
  for (const auto& [family, check] : checks) {
    if (check(job)) takers.emplace_back(name_of(family));
  }
  if (!refusal.message.ends_with(' ')) refusal.message += ' ';
  refusal.message +=
      takers.empty()
          ? "No family takes the problem as it is; triton takes fp16 operands without scales."
          : fmt::format("Use {} as the family to keep the problem as it is.", join_choices(takers));
  return refusal;
}

}  // namespace rooftile
