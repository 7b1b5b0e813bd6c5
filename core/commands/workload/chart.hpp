// What the pictures of a selection show: its costliest shapes, and all of them on a roofline.
#pragma once

#include <vector>

#include "core/commands/workload/shape_json.hpp"
#include "core/workload/selection.hpp"

namespace rooftile {

struct WorkloadChart {
  // Several shapes taken together.
  struct Group {
    std::int64_t shapes = 0;
    double seconds = 0;
    double share = 0;
  };
  struct Dot {
    WorkloadRow row;  // It stands for the group.
    Group group;
  };
  struct Roof {
    DType dtype;
    double ops_per_s;
    double ridge_ops_per_byte;
  };

  std::vector<ShapeView> bars;
  Group rest;  // The timed shapes that have no bar.
  std::vector<Dot> dots;
  std::vector<Roof> roofs;
  double dram_bytes_per_s = 0;
};

// The selection is of that step alone.
WorkloadChart chart_workload(const WorkloadReport& report, const ShapeSelection& selection, std::size_t step);

extern const json::Table<WorkloadChart> kWorkloadChartJson;

}  // namespace rooftile
