// A Triton config as it is pasted: from source code, an export, vLLM's JSON or the autotuner's output.
#pragma once

#include <string_view>

#include "core/ops/gemm/family.hpp"
#include "core/ops/gemm/parameter_names.hpp"

namespace rooftile {

bool is_triton_config(std::string_view text);

// More than one divides a tile among blocks, which is a kernel that the model does not have.
Result<void> check_num_ctas(std::string_view value);

// The pins are `whole`. Constants that the model does not weigh, such as EVEN_K, are passed over. The error's
// field is "pins".
Result<Pins> parse_triton_config(std::string_view text, const ParameterNames& names = {});

// Pins what a whole config leaves out: Triton's own warps, stages and instruction, no split, and tiles walked
// by rows. Triton has no default tile, so a side that is not given stays open.
Pins with_triton_defaults(const Pins& pins, Release release);

}  // namespace rooftile
