// data/model/gemm/constants.json, which fitting writes and the build embeds.
#pragma once

#include <string>
#include <string_view>

#include "core/model/model.hpp"

namespace rooftile {

Result<Model> read_model(std::string_view text);

// The version written is a hash of the rest, whatever `model.version` is: a calibration then cannot outlive
// the constants that it was made for.
std::string write_model(const Model& model);

}  // namespace rooftile
