// What the three targets that launch Triton kernels share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/ops/gemm/family.hpp"
#include "core/ops/gemm/parameter_names.hpp"

namespace rooftile {

// A keyword argument of a kernel's launch.
struct Keyword {
  std::string name;
  int value = 0;
};

// The options of Triton's AMD back end that this GPU takes; none on NVIDIA.
std::vector<Keyword> amd_options(const GemmDesc& desc, const Config& config);

// The kernel's own constants, under the names that it has for them, then AMD's options.
std::vector<Keyword> launch_keywords(const GemmDesc& desc, const Config& config, const ParameterNames& names);

// `"A": 1, "B": 2`, which reads as Python and as JSON.
std::string dictionary_items(std::span<const Keyword> keywords, std::string_view separator = ", ");

// Pins split_k to 1. Fails with `way_out` if the user pinned it higher.
Result<void> forbid_split_k(Pins& pins, std::string_view way_out);

// Fails if a pinned block_k would apply one scale across two scale groups, which gives wrong products.
Result<void> check_scale_depth(const RankRequest& request);

}  // namespace rooftile
