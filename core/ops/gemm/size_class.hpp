// What a kernel takes from an SM depends little on the problem's sizes, so it is worked out once for a class
// of problems.
#pragma once

#include <optional>

#include "core/ops/gemm/family.hpp"

namespace rooftile {

// In all problems of one class, a config with its tile given has the same defaults, resources and verdict.
struct SizeClass {
  Family family = Family::triton;
  KernelOptions kernel;
  Problem pattern;  // Each size is replaced by what matters of it, so this is not a problem to run.

  bool operator==(const SizeClass&) const = default;
};

// Absent for a family whose kernels depend on the sizes in other ways.
std::optional<SizeClass> size_class_of(const GemmDesc& desc, Family family);

// The most classes that a memo keeps. Models' layers fall into a few, and arbitrary sizes into some dozens.
inline constexpr std::size_t kMostSizeClasses = 128;

}  // namespace rooftile
