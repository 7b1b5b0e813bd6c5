// A kernel that ran, in the ranking's terms: a family, and all that its name and its launch give of a config.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/diagnose/capture.hpp"
#include "core/diagnose/kernel_tile.hpp"
#include "core/ops/gemm/measured_time.hpp"
#include "rooftile/search/rank.hpp"

namespace rooftile {

struct KernelConfig {
  Family family = Family::triton;  // For a closed library, the open one whose kernels are most like its own.
  Pins pins;                       // In the problem's row-major sense, and marked as having run.
  bool transposed = false;         // The name has m and n the other way round.
};

// The geometry is empty where the file has none. Fails if no family takes the problem on this GPU.
Result<KernelConfig> kernel_config(const Estimator& estimator, const Problem& problem, std::string_view name,
                                   const NamedTile& tile, const Geometry& geometry);

// "128x256x64", with m and n as the row-major problem has them.
std::optional<std::string> measured_tile(const MeasuredTime& measured);

// Of the kernel that a workload's file timed on this shape, if that was on this GPU and its name has a tile.
std::optional<KernelConfig> measured_config(const Estimator& estimator, const Problem& problem,
                                            const std::optional<MeasuredTime>& measured);

// As `parse_pins` reads it: "128x256x64 stages=3 warps=8 split_k=1 ran".
std::string kernel_config_text(const KernelConfig& kernel);

}  // namespace rooftile
