// Whether a config launches. Each function takes a complete config.
#pragma once

#include "core/ops/gemm/family.hpp"
#include "rooftile/ops/gemm/fit.hpp"

namespace rooftile {

// The verdict alone, cheap enough for every candidate.
Verdict launch_verdict(const GemmDesc& desc, const Config& config, const Resources& resources);

// The verdict with its obstacle and figures. It takes the family to support the problem.
LaunchCheck launch_check(const GemmDesc& desc, Family family, const Config& config);
LaunchCheck launch_check(const GemmDesc& desc, const Config& config, const Resources& resources);

// The same with its text, which suggests a change and so tries other configs.
Fit explain_launch(const GemmDesc& desc, Family family, const Config& config);
Fit explain_launch(const GemmDesc& desc, Family family, const Config& config, const Resources& resources);

// For a kernel that is of no family.
using ResourcesOf = Resources (*)(const GemmDesc& desc, const Config& config);
Fit explain_launch(const GemmDesc& desc, ResourcesOf resources_of, const Config& config);

}  // namespace rooftile
