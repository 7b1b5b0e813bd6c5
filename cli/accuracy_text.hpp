// The table that `evaluate` and `calibrate` share.
#pragma once

#include <string_view>

#include "cli/text_table.hpp"
#include "core/calibrate/evaluate.hpp"

namespace rooftile::cli {

// To the table's current row.
void add_accuracy(TextTable& table, const Accuracy& accuracy);

inline constexpr std::string_view kAccuracyLegend =
    "top-1: the best measured time over that of the model's pick (1 is perfect), as a geometric mean over "
    "problems.\n"
    "top-5: the same for the best of five picks. error: |predicted / measured - 1|.\n";

}  // namespace rooftile::cli
