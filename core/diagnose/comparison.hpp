// Two runs, kernel by kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/diagnose/diagnosis.hpp"

namespace rooftile {

// All the launches of one name on one GPU, since tuning changes a kernel's geometry.
struct KernelSide {
  std::string name;
  std::vector<std::size_t> members;  // In Diagnosis::kernels. The longest is first, and gives the verdict.
  std::int64_t calls = 0;
  std::optional<double> total_s;

  [[nodiscard]] std::optional<double> mean_s() const;
};

enum class ChangeKind : std::uint8_t { same, faster, slower, added, removed, untimed };
constexpr auto enum_names(ChangeKind /*tag*/) {
  return name_list("same", "faster", "slower", "added", "removed", "untimed");
}

struct KernelChange {
  std::optional<KernelSide> before;
  std::optional<KernelSide> after;
  ChangeKind kind = ChangeKind::untimed;
  std::optional<double> speedup;  // Per launch.
  double change_s = 0;            // In total time; negative if it fell.

  [[nodiscard]] std::string name() const { return after ? after->name : before.value_or(KernelSide{}).name; }
};

struct RunComparison {
  std::string answer;
  std::optional<double> speedup;      // In total kernel time.
  std::vector<KernelChange> changes;  // Largest first.
};

// Kernels pair by name; those left over, by GEMM shape or short name, since tuning changes a full name.
RunComparison compare_runs(const Diagnosis& before, const Diagnosis& after);

}  // namespace rooftile
