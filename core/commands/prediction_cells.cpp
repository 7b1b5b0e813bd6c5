#include "core/commands/prediction_cells.hpp"

#include <fmt/format.h>

namespace rooftile {

void append_prediction(Cells& row, const ScoredConfig& scored, Family family) {
  const Prediction& prediction = scored.prediction;
  const Fit& fit = scored.fit;
  // The time keeps every digit, since rounding would make ties where the ranking has none.
  row.insert(
      row.end(),
      {fmt::to_string(prediction.seconds * kMicrosecondsPerSecond), fmt::to_string(prediction.cycles),
       family == Family::library ? "" : fmt::to_string(fit.shared_bytes), std::string(name_of(fit.verdict)),
       fmt::format("{:.6g}", prediction.low_s * kMicrosecondsPerSecond),
       fmt::format("{:.6g}", prediction.high_s * kMicrosecondsPerSecond),
       fmt::to_string(prediction.validated), std::string(name_of(prediction.limiter)),
       std::string(name_of(fit.spill_risk)), fit.verdict == Verdict::fits ? "" : fit.reason});
}

void append_failure(Cells& row, const std::string& reason) {
  for (const std::string_view column : kPredictionColumns) {
    row.emplace_back(column == "fit" ? name_of(Verdict::fails) : "");
  }
  row.back() = reason;
}

}  // namespace rooftile
