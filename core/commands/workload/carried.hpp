// What a link carries in place of a workload's files.
//
// It is the value of the key `workload_carried` of the page's state (docs/probe.md), beside
// `"view": "workload"`, the GPU, and each option as `workload_` and its key. It is the JSON of a request's
// `files`, [{"name": ..., "text": ...}]: each model's config, cut down, with its hf_quant_config.json, and
// shapes.json for the merged shapes of all other files.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "core/commands/workload/input.hpp"

namespace rooftile {

// Packed, it then fits the address bar of every browser.
inline constexpr std::size_t kMaxCarriedBytes = std::size_t{1} << 20;

// `input` is what `read_workload` made of the files. The text is read back, and is refused with the reason
// unless it gives the same.
Result<std::string> carry_workload(std::span<const InputFile> files, const WorkloadQuery& query,
                                   const WorkloadInput& input);

}  // namespace rooftile
