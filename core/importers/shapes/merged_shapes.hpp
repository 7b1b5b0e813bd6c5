// A workload's merged shapes as a file, which is how a link carries them. Every type and layout is stated and
// every shape is row-major, so no option changes how it is read.
#pragma once

#include <span>
#include <string>

#include "core/importers/shapes/record.hpp"

namespace rooftile {

// The records are as `record_of` makes them. The warnings are those of the files that they come from.
std::string merged_shapes_json(std::span<const GemmRecord> records, std::span<const std::string> warnings);

}  // namespace rooftile
