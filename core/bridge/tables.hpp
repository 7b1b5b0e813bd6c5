// The reader of a sweep's index. Those of its results are declared in sweep_files.hpp.
#pragma once

#include "core/bridge/sweep_files.hpp"

namespace rooftile::bridge {

// Fails unless each group's indices count from 0 without a gap or a repeat, in any order.
Result<std::vector<Shape>> read_index(const InputFile& file);

}  // namespace rooftile::bridge
