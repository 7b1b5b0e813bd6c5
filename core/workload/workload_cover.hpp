// The few configs that run a whole workload fastest, when each shape takes the best of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/search/config_sets.hpp"
#include "core/workload/plan.hpp"

namespace rooftile {

inline constexpr std::int64_t kMaxCoverConfigs = 64;

// With more shapes than this, the configs are chosen on a sample. Their loss is still that of all shapes.
inline constexpr std::size_t kCoverSample = 1024;

struct CoverMember {
  Config config;
  std::int64_t shapes = 0;    // The number of shapes that it serves.
  double seconds = 0;         // The time of all their calls.
  std::size_t costliest = 0;  // That shape's place in the workload.
};

struct CoverChoice {
  std::int32_t member = -1;  // None of them launches on this shape.
  float seconds = 0;         // Time per call.
};

struct WorkloadCover {
  std::vector<CoverMember> members;  // By falling time. Empty if no config is sure to launch.
  std::vector<CoverChoice> choices;  // For each of the places that were asked for.
  std::int64_t unserved = 0;
  std::int64_t expert_shapes = 0;  // They are left out, since an engine's own kernel runs them.
  // The time of the shapes that are served: with these configs, and with each one's best. These
  // and the members' times are weighted, so that every step counts alike.
  double seconds = 0;
  double best_s = 0;
  double totals_step_s = 0;  // With these configs, in the step of the plan's totals.

  [[nodiscard]] double loss() const { return best_s > 0 ? (seconds / best_s) - 1 : 0; }
};

// As `time_configs`, but a config must also be right for the shape, whatever shape it was listed for.
std::vector<double> time_on_shape(const Estimator& estimator, const RankRequest& request,
                                  std::span<const Config> configs);

// `places` are those of shapes that have a time in `plan`, the costliest first. The request's pins may be
// stricter than the plan's were. Its family has a known tile.
WorkloadCover cover_workload(const Estimator& estimator, const RankRequest& request,
                             std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                             std::span<const std::size_t> places, const CoverGoal& goal,
                             const ParallelFor& run);

// "3 configs run all 40 shapes in 4.2% more time than each shape's own best."
std::string cover_text(const WorkloadCover& cover);

}  // namespace rooftile
