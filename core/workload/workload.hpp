// The distinct GEMMs of a workload, and how often each is called.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/parallel.hpp"
#include "core/ops/gemm/problem.hpp"
#include "core/workload/weight_blocks.hpp"

namespace rooftile {

struct MeasuredTime {
  double seconds = 0;       // Of one call.
  std::int64_t calls = 0;   // That it stands for.
  bool is_trial = false;    // The fastest of a tuner's tries. Otherwise it is the mean of the calls.
  bool comparable = false;  // Whether it was taken on the GPU that is being planned for.
  std::string kernel;
  bool in_kernel_order = false;  // The problem's m and n are the kernel's own, whatever its name implies.
};

struct WorkShape {
  Problem problem;
  std::int64_t calls = 0;
  std::optional<MeasuredTime> measured;
  std::string label;                 // The names of its layers or operators.
  std::vector<WeightBlocks> blocks;  // Of the models that it is a layer of.
  // Where it first appears.
  std::size_t file = 0;
  std::int64_t line = 0;
};

// Merges calls of the same problem, in order of first appearance.
class ShapeMerger {
 public:
  void add(WorkShape shape);
  [[nodiscard]] std::vector<WorkShape> finish() &&;

 private:
  struct Hash {
    std::size_t operator()(const Problem& problem) const;
  };
  std::unordered_map<Problem, std::size_t, Hash> places_;
  std::vector<WorkShape> shapes_;
};

}  // namespace rooftile
