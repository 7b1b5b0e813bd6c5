// From settings as typed to the requests that the models take, with the defaults filled in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/commands/settings.hpp"
#include "core/ops/estimator.hpp"
#include "core/ops/gemm/exports/export.hpp"

namespace rooftile {

// `profile` with the settings' overrides.
Result<Profile> read_overrides(const Profile& profile, const Settings& settings);

// The same, with the built-in model.
Result<Estimator> read_estimator(const Profile& profile, const Settings& settings);

// The problem is validated; whether the GPU can run it is for the models to say.
Result<RankRequest> read_rank_request(const Settings& settings, const Gpu& gpu, NumberStyle style = {});

// Checks the settings that fill a table's absent cells, so that a fault in them is not blamed on a row.
Result<void> check_row_defaults(Settings settings, const Gpu& gpu);

// The table of a ranking or cover, as an export.
enum class TableFormat : std::uint8_t { csv, json };
constexpr auto enum_names(TableFormat /*tag*/) { return name_list("csv", "json"); }

// Everything that a question about one problem can hold.
struct Query {
  Estimator estimator;
  RankRequest request;
  std::optional<Pins> config;
  std::optional<std::int64_t> max_m;
  std::vector<std::int64_t> tokens;
  std::optional<double> max_loss;
  std::optional<std::int64_t> given_top;  // The request's, if the user gave it.
  // At most one of these two is present.
  std::optional<ExportTarget> target;
  std::optional<TableFormat> table_format;
  ParameterNames names;
  bool several_files = false;  // The host can take more than one exported file.
  std::string command_line;
};

Result<Query> read_query(const Profile& profile, Settings settings);

}  // namespace rooftile
