// The distinct GEMMs of a workload, and how often each is called.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/base/parallel.hpp"
#include "core/ops/gemm/measured_time.hpp"
#include "core/workload/experts.hpp"
#include "core/workload/weight_blocks.hpp"
#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile {

struct WorkShape {
  Problem problem;
  std::int64_t calls = 0;
  std::optional<MeasuredTime> measured;
  std::string label;                          // The names of its layers or operators.
  std::vector<WeightBlocks> blocks;           // The scale blocks of each model that has this layer.
  std::shared_ptr<const ExpertGemm> experts;  // Null unless it is a part of a fused MoE layer.
  // The step of a model that runs it, from 1; 0 if it is of none. Times of different steps are never added.
  std::size_t step = 0;
  // Where it first appears.
  std::size_t file = 0;
  std::int64_t line = 0;
};

// Merges calls of the same problem, or of the same MoE layer, within each step and in order of first
// appearance.
class ShapeMerger {
 public:
  // Gives its place.
  std::size_t add(WorkShape shape);
  [[nodiscard]] std::vector<WorkShape> finish() &&;

 private:
  using Key = std::pair<Problem, std::size_t>;
  struct Hash {
    std::size_t operator()(const Key& key) const;
  };
  std::unordered_map<Key, std::size_t, Hash> places_;
  std::map<std::pair<ExpertGemm, std::size_t>, std::size_t> expert_places_;
  std::vector<WorkShape> shapes_;
};

}  // namespace rooftile
