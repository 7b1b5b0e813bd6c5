// A table of problems and configs, with a prediction added to each row.
#pragma once

#include <string>
#include <vector>

#include "core/importers/timings/case_table.hpp"
#include "core/io/text_source.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

struct ScoredTable {
  std::string csv;
  std::vector<std::string> warnings;
};

// Every row comes out, in order and with all its cells. One that the model cannot weigh gets `fails` and the
// reason; a malformed one is an error.
Result<ScoredTable> score_table(TextSource& source, const RowDefaults& defaults, const Estimator& estimator);

}  // namespace rooftile
