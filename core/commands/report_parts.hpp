// The pieces that several JSON reports share, so that a device or a config reads the same in each.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>

#include "core/commands/prediction_cells.hpp"
#include "core/io/json.hpp"
#include "rooftile/search/rank.hpp"

namespace rooftile {

inline double us(double seconds) { return seconds * kMicrosecondsPerSecond; }

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json us(const std::optional<double>& seconds) { return seconds ? Json(us(*seconds)) : Json(); }

// The versions; with an estimator, its device and warnings too.
Json opening();
Json opening(const Estimator& estimator);

// To the report's `warnings`, without repeats.
void add_warnings(Json& json, std::span<const std::string> warnings);

Json device_json(const Gpu& gpu);
Json problem_json(const Problem& problem);
Json config_json(const Config& config, Family family);
Json split_k_gain_json(const std::optional<SplitKGain>& gain);
Json ranked_json(const RankedConfig& ranked, Family family);

}  // namespace rooftile
