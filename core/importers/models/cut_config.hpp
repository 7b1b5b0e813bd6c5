// A model's config.json or hf_quant_config.json as compact JSON, cut down to what a link needs.
#pragma once

#include <functional>
#include <string>

#include "core/io/json.hpp"

namespace rooftile::models {

// Without paths and records of calibration. A quantisation may name each projection of each expert, which
// makes tens of thousands of names, and the first of those that are alike stands for all.
std::string cut_quantisation(const Json& quantisation);

// The values at the paths of `flat_values` that `keeps` accepts, and the quantisation as above.
std::string cut_config(const Json& config, const std::function<bool(const std::string& path)>& keeps);

}  // namespace rooftile::models
