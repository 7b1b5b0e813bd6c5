#include "core/commands/score/score.hpp"

#include <algorithm>

#include "core/calibrate/evaluate.hpp"
#include "core/commands/score/prediction_cells.hpp"
#include "core/importers/timings/case_table.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/search/moe_score.hpp"

namespace rooftile {
namespace {

// The user's own column keeps its cells, under another name, where we add one of the same name.
Cells output_header(Cells names) {
  const Cells added(kPredictionColumns.begin(), kPredictionColumns.end());
  for (std::string& name : names) {
    if (std::ranges::count(added, name) == 0) continue;
    std::string renamed = name;
    while (std::ranges::count(names, renamed) > 0) renamed.insert(0, "input_");
    name = renamed;
  }
  names.insert(names.end(), added.begin(), added.end());
  return names;
}

}  // namespace

Result<ScoredTable> score_table(TextSource& source, const RowDefaults& defaults, const Estimator& estimator) {
  const auto table = find_cases(source);
  if (!table) return fail(table.error());

  ScoredTable output;
  append_csv_row(output.csv, output_header(table->header.names));
  RowNotes notes;
  MoeScorer layers(estimator);
  const auto add = [&](Cells& row, const Result<TableCase>& read, std::int64_t line) -> Result<void> {
    if (!read && read.error().code != ErrorCode::unsupported_type) return fail(read.error());
    const auto scored = read.and_then([&](const TableCase& given) {
      if (given.op) {
        return predict(estimator, *given.op).map([](const Prediction& time) {
          return ScoredConfig{.prediction = time};
        });
      }
      return given.moe ? layers.score(*given.moe, given.config)
                       : score(estimator, given.request, given.config);
    });
    if (scored && (read->moe || read->op)) {
      append_prediction(row, *scored, read->moe ? read->moe->family : Family::library);
    } else if (scored) {
      const RankRequest& request = read->request;
      append_prediction(row, *scored, request.family);
      if (const auto possible = check_timed_gpu(desc_of(estimator, request), request.family); !possible)
        notes.add(line, "cannot run on this GPU", possible.error().message);
    } else {
      append_failure(row, scored.error().message);
      notes.add(line, "without a prediction", scored.error().message);
    }
    append_csv_row(output.csv, row);
    return {};
  };
  if (const auto done =
          visit_cases(source, *table, defaults, estimator.gpu, notes, add, LaterHeaders::first_columns);
      !done)
    return fail(done.error());
  output.warnings = notes.sentences();
  return output;
}

}  // namespace rooftile
