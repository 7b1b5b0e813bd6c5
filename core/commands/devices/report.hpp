// What the JSON of `devices` and its text for people both say of a GPU.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/commands/report_parts.hpp"
#include "core/io/json.hpp"
#include "core/ops/gemm/family.hpp"

namespace rooftile {

Result<std::vector<Gpu>> describe_gpus(std::span<const Profile> profiles);

// The families that have kernels for a GPU, in any of its types.
std::vector<Family> families_of(const Gpu& gpu);

// With the usual accumulator.
double peak_ops_per_s(const Gpu& gpu, DType type);

std::string devices_json(std::span<const Gpu> gpus, JsonLayout layout);

std::vector<CommandReport> devices_reports();

}  // namespace rooftile
