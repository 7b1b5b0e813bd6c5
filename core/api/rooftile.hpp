// The C++ library's way in: `#include <rooftile/rooftile.hpp>`. docs/library.md is its guide. What this file
// includes is public too. Any function may be called from any thread.
#pragma once

#include <string>
#include <string_view>

#include "core/base/version.hpp"
#include "core/device/bound.hpp"
#include "core/device/catalogue.hpp"
#include "core/ops/gemm/exports/export.hpp"
#include "core/search/cover.hpp"
#include "core/search/rank.hpp"

namespace rooftile {

// `device` is an id of the catalogue ("h100-sxm"), the name that the GPU's driver reports, or the text of a
// profile that `rooftile probe` or `rooftile calibrate` wrote.
Result<Profile> load_profile(std::string_view device);

// The same, with the built-in model: what `rank`, `score` and the others take. Make it once, and keep it.
Result<Estimator> load_estimator(std::string_view device);

// Any request of docs/json.md, such as a diagnosis or a workload. Gives {"report": ...} or {"error": ...}.
std::string ask_json(std::string_view request);

}  // namespace rooftile
