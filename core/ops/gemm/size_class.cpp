#include "core/ops/gemm/size_class.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"

namespace rooftile {

std::optional<SizeClass> size_class_of(const GemmDesc& desc, Family family) {
  const std::int64_t widest = rules_of(family).widest_alignment;
  if (widest == 0) return std::nullopt;
  // A size of 1 stands apart, since a single row is contiguous either way.
  const auto alignment = [](std::int64_t size, std::int64_t most) {
    return size == 1 ? 0 : std::min(alignment_of(size), most);
  };
  Problem pattern = desc.problem;
  pattern.m = alignment(pattern.m, pattern.a_is_k_major() ? 1 : widest);
  pattern.n = alignment(pattern.n, widest);
  pattern.k = alignment(pattern.k, widest);
  pattern.batch = std::min<std::int64_t>(pattern.batch, 2);
  pattern.groups = std::min<std::int64_t>(pattern.groups, 2);
  pattern.copies = 0;
  return SizeClass{.family = family, .kernel = desc.kernel, .pattern = pattern};
}

}  // namespace rooftile
