// One operation's fitted parameters on one GPU, with the profile's calibrations applied.
#pragma once

#include <functional>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/memo.hpp"
#include "core/model/fitted.hpp"
#include "rooftile/ops/estimator.hpp"
#include "rooftile/ops/gemm/config.hpp"

namespace rooftile {

// Each family's and format's are selected on first use, so a caller pays only for what it predicts.
struct OperationFits {
  using Key = std::pair<Family, std::string_view>;

  std::function<const Model&()> model;  // A built-in one is parsed on first use too.
  Gpu gpu;
  std::vector<std::pair<Family, Calibration>> calibrations;  // Known to apply.
  Memo<Key, FittedParameters, std::numeric_limits<std::size_t>::max()> selected;

  // Formats are static text. `usual_format` stands in where the family has no timings of `format`.
  [[nodiscard]] const FittedParameters& parameters(Family family, std::string_view format,
                                                   std::string_view usual_format) const;
};

// From the operation's folder in data/model. Parsed on first use.
const Model& builtin_model_of(const Operation& operation);

// Each of these replaces its operation's built-in model, and must outlive the estimator.
Result<Estimator> estimator_with(const Profile& profile, std::initializer_list<const Model*> models);

// How a profile's calibration names what it is for: "triton", "moe triton".
std::string calibration_name(const Operation& operation, Family family);

}  // namespace rooftile
