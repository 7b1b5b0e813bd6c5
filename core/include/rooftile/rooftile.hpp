// The C++ library's way in: `#include <rooftile/rooftile.hpp>`. docs/library.md is its guide. Any function
// may be called from any thread.
#pragma once

#include <string>
#include <string_view>

#include "rooftile/base/version.hpp"
#include "rooftile/device/bound.hpp"         // find_bound
#include "rooftile/ops/attention/layer.hpp"  // predict, for the operations that have no configs
#include "rooftile/ops/collective.hpp"
#include "rooftile/ops/elementwise.hpp"
#include "rooftile/search/cover.hpp"     // cover_tokens
#include "rooftile/search/export.hpp"    // export_configs
#include "rooftile/search/moe.hpp"       // The same for a mixture-of-experts layer
#include "rooftile/search/prepared.hpp"  // prepare_configs, best_configs
#include "rooftile/search/rank.hpp"      // rank, shortlist, rank_configs, score, why_not, sweep_m

namespace rooftile {

// `device` is an id of the catalogue ("h100-sxm"), the name that the GPU's driver reports, or the text of a
// profile that `rooftile probe` or `rooftile calibrate` wrote.
Result<Profile> load_profile(std::string_view device);

// The same, with the built-in model: what `rank`, `score` and the others take. Make it once, and keep it.
Result<Estimator> load_estimator(std::string_view device);

// Any request of docs/json.md, such as a diagnosis or a workload. Gives {"report": ...} or {"error": ...}.
// Only a program that calls it links the importers and the reports.
std::string ask_json(std::string_view request);

}  // namespace rooftile
