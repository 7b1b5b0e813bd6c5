// What to try for a verdict and its limiter, on one architecture.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnose/findings.hpp"

namespace rooftile {

struct TierPage {
  std::string_view title;
  std::string_view path;  // In the source tree, and under the site.
};

// Tier n is at n - 1.
inline constexpr std::array<TierPage, 6> kTierPages{{
    {"Block sizes", "docs/tiers/1-block-sizes.md"},
    {"Memory access", "docs/tiers/2-memory-access.md"},
    {"Compute and fusion", "docs/tiers/3-compute.md"},
    {"Scheduling", "docs/tiers/4-scheduling.md"},
    {"Architecture", "docs/tiers/5-architecture.md"},
    {"Kernel by kernel", "docs/tiers/6-kernels.md"},
}};

struct Advice {
  std::vector<std::string> prefer_first;
  std::vector<std::string> consider;
  std::vector<std::string> deprioritize;
  std::vector<int> tiers;    // In reading order. Empty until there is a verdict to act on.
  bool has_recipe = false;   // Tier 6 has a section on this kind of kernel.
  std::string next_command;  // For one more profiling pass, where one is needed and the vendor is known.
};

Advice advise(const RunKernel& kernel, const Findings& findings, const Hardware& hardware,
              const ModelConfigUse& config = {});

}  // namespace rooftile
