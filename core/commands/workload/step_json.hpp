// A workload's steps as JSON. docs/json.md lists the fields.
#pragma once

#include <cstddef>

#include "core/commands/workload/report.hpp"
#include "core/io/json_table.hpp"

namespace rooftile {

struct StepView {
  const WorkloadReport& report;
  std::size_t place;
  const InputStep& input;
  const StepReport& timed;
};

inline auto step_views(const WorkloadReport& report) {
  return json::List{report.steps.size(), [&report](std::size_t place) {
                      return StepView{report, place, report.input.steps[place], report.steps[place]};
                    }};
}

extern const json::Table<StepView> kStepJson;

}  // namespace rooftile
