// The request of `rank`, and what the models take from it, with the defaults filled in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/device/device_args.hpp"
#include "core/ops/gemm/args.hpp"
#include "core/ops/gemm/exports/export.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

// The table of a ranking or cover, as an export.
enum class TableFormat : std::uint8_t { csv, json };
constexpr auto enum_names(TableFormat /*tag*/) { return name_list("csv", "json"); }

using Tokens = std::vector<std::int64_t>;

// "1,2,4", "1 2 4", or "1..4096", which doubles from one end to the other.
Result<Tokens> parse_tokens(const FieldText& typed);
FieldValue tokens_value(Arg<Tokens>& arg, Result<Tokens> (*parse)(const FieldText& typed) = parse_tokens);

// Which configs the user's kernel can take.
struct CandidateArgs {
  Arg<bool> split_k;
  Arg<Pins> pins;

  void add_fields(FieldTable& table);
};

struct ExportArgs {
  Arg<double> max_loss;
  Arg<std::variant<ExportTarget, TableFormat>> target;
  Arg<ParameterNames> names;
  Arg<bool> several_files;

  // `max_loss` joins the table's present group.
  void add_fields(FieldTable& table);
};

struct RankArgs {
  DeviceArgs device;
  GemmArgs gemm;
  Arg<ModelKind> model;
  CandidateArgs candidates;
  Arg<std::int64_t> top;
  Arg<bool> portfolio;
  Arg<Tokens> tokens;
  ExportArgs exporting;
  Arg<Pins> config;
  Arg<std::int64_t> max_m;

  void add_fields(FieldTable& table);
};

void add_model_field(FieldTable& table, Arg<ModelKind>& model);

// The `rooftile rank` command that asks the same, quoted for a shell.
std::string rank_command_line(const RankArgs& args);

// Everything that a question about one problem can hold.
struct Query {
  Estimator estimator;
  RankRequest request;
  std::optional<Pins> config;
  std::optional<std::int64_t> max_m;
  Tokens tokens;
  std::optional<double> max_loss;
  std::optional<std::int64_t> given_top;  // The request's, if the user gave it.
  // At most one of these two is present.
  std::optional<ExportTarget> target;
  std::optional<TableFormat> table_format;
  ParameterNames names;
  bool several_files = false;  // The host can take more than one exported file.
  std::string command_line;
};

// With the built-in model.
Result<Estimator> builtin_estimator(const Profile& profile);

// A query with what the request says of its answer and its export. The problem is yet to be read.
Query query_options(Estimator estimator, const RankArgs& args);

// What the models take from the request, with the defaults filled in.
Result<RankRequest> read_rank_request(const Gpu& gpu, const RankArgs& args);

// `profile` is the one that the request names, which the host finds.
Result<Query> read_query(const Profile& profile, const RankArgs& args);

// The same without the cautions on its family, for a caller that may yet choose another.
Result<Query> read_plain_query(const Profile& profile, const RankArgs& args);

}  // namespace rooftile
