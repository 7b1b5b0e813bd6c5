// The JSON commands about one GEMM, one MoE layer or a table of timings.
#pragma once

#include <vector>

#include "core/commands/request.hpp"

namespace rooftile {

// Those about devices and one GEMM. The page's smaller module answers these alone.
std::vector<JsonCommand> ranking_commands();

// The rest, which need other operations' code and parameters.
std::vector<JsonCommand> layer_and_timing_commands();

}  // namespace rooftile
