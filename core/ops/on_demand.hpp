// The fitted parameters of an operation that has no configs. Few callers need them, so an Estimator does not
// hold them ready.
#pragma once

#include <string>
#include <vector>

#include "core/model/fitted.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

// Parsed on first use.
const Model& builtin_model_of(const Operation& operation);

// Those of a library's kernels of one format, with the profile's calibration.
Result<FittedParameters> select_on_demand(const Estimator& estimator, const Operation& operation,
                                          std::string_view format, std::string_view usual_format);

// Fails if one of the profile's calibrations for these operations cannot be used, and gives a warning for
// each that was made for another model.
Result<std::vector<std::string>> check_calibrations(const Estimator& estimator);

}  // namespace rooftile
