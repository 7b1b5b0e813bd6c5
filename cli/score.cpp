// rooftile score
#include "core/commands/score/score.hpp"
#include "cli/input.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"

namespace rooftile::cli {
namespace {

Result<void> run(const Arguments& arguments) {
  auto input = open_table(arguments);
  if (!input) return fail(input.error());
  const auto scored = score_table(input->source, arguments.settings, input->estimator);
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
          .groups = table_options({model_option()}),
          .examples = R"(  rooftile score configs.csv --device a100-sxm-80 > scored.csv
  printf 'm,n,k,block_m,block_n,block_k\n4096,4096,4096,128,256,64\n' | rooftile score - --device l40s)",
          .run = run};
}

}  // namespace rooftile::cli
