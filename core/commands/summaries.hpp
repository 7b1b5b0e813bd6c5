// What the JSON reports and the text for people both say of a GPU or a config.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/ops/gemm/family.hpp"

namespace rooftile {

Result<std::vector<Gpu>> describe_gpus(std::span<const Profile> profiles);

// The families that have kernels for a GPU, in any of its types.
std::vector<Family> families_of(const Gpu& gpu);

// With the usual accumulator.
double peak_ops_per_s(const Gpu& gpu, DType type);

// A library's tile is not known, and the one that stands in for it must not pass for an answer.
std::string shown_text(const Config& config, Family family);

}  // namespace rooftile
