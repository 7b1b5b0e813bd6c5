// One shape of a workload as JSON.
#pragma once

#include "core/commands/workload/report.hpp"
#include "core/io/json_table.hpp"

namespace rooftile {

struct ShapeView : WorkloadRow {
  const WorkloadReport& report;
};

inline ShapeView view_shape(const WorkloadReport& report, std::size_t position) {
  return {report.row(position), report};
}

inline std::optional<std::string_view> step_name(const WorkloadInput& input, std::size_t step) {
  return json::null_unless<std::string_view>(step > 0, input.step_names[step]);
}

// Of the time.
template <class Key>
struct Share {
  Key key;
  double share;
};

// Of the keys that have any.
template <class Key>
std::vector<Share<Key>> shares_of(const EnumArray<Key, double>& times_s, double total_s) {
  std::vector<Share<Key>> list;
  for (const Key key : all_of<Key>()) {
    if (times_s[key] > 0) list.push_back({key, times_s[key] / total_s});
  }
  return list;
}

extern const json::Table<Share<Evidence>> kEvidenceShareJson;
extern const json::Table<ShapeView> kPlannedShapeJson;
extern const json::Table<ExpertGemm> kExpertGemmJson;
extern const json::Table<ShapeView> kTimedShapeJson;    // For one that the plan did not refuse.
extern const json::Table<ShapeView> kWorkloadTaskJson;  // For one with a measured time.

}  // namespace rooftile
