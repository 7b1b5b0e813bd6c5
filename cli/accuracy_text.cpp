#include "cli/accuracy_text.hpp"

#include <fmt/format.h>

namespace rooftile::cli {

void add_accuracy(TextTable& table, const Accuracy& accuracy) {
  const auto efficiency = [&](double Selection::* field) {
    return accuracy.selection ? fmt::format("{:.3f}", *accuracy.selection.*field) : "";
  };
  table.right("top-1", efficiency(&Selection::top1))
      .right("top-5", efficiency(&Selection::top5))
      .right("worst top-1", efficiency(&Selection::worst))
      .right("median error", percent_text(accuracy.time_error.median))
      .right("90th percentile", percent_text(accuracy.time_error.p90))
      .right("in 80% range", percent_text(accuracy.time_error.in_range_fraction));
}

}  // namespace rooftile::cli
