// rooftile score
#include "core/commands/score/score.hpp"
#include "cli/input.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "core/commands/rank/request.hpp"

namespace rooftile::cli {
namespace {

struct ScoreArgs {
  TableArgs cases;

  void add_fields(FieldTable& table) {
    cases.add_fields(table);
    table.group = "Table";
    add_model_field(table, cases.rows.model);
  }
};

Result<void> run_score(const ScoreArgs& args, const Arguments& arguments) {
  auto input = open_table(arguments.subject(), args.cases);
  if (!input) return fail(input.error());
  const auto scored = score_table(input->source, args.cases.rows, input->estimator);
  if (!scored) return fail(in_file(arguments.subject(), scored.error()));
  print(scored->csv);
  print_warnings(scored->warnings);
  return {};
}

}  // namespace

Command score_command() {
  return {.name = "score",
          .summary = "Add a predicted time and a fit verdict to each row of a table",
          .subject = kTableSubject,
          .groups = options_of<ScoreArgs>({}),
          .examples = R"(  rooftile score configs.csv --device a100-sxm-80 > scored.csv
  printf 'm,n,k,block_m,block_n,block_k\n4096,4096,4096,128,256,64\n' | rooftile score - --device l40s)",
          .run = with_request<ScoreArgs, run_score>};
}

}  // namespace rooftile::cli
