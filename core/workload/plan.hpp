// The best config for each shape of a workload, and where the time goes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/workload/nearby.hpp"
#include "core/workload/workload.hpp"

namespace rooftile {

// It is kept small, since there may be a million.
struct ShapePlan {
  std::unique_ptr<Error> refusal;  // Why it has no time. The rest is then meaningless.
  Config config;                   // The first of its ranking.
  Family family = Family::triton;  // The workload's, except for experts, which may be a library's.
  Limiter limiter = Limiter::matrix;
  Verdict fit = Verdict::fits;
  Evidence evidence = Evidence::physics;
  std::int32_t candidates = 0;
  // Times per call.
  double seconds = 0;
  double low_s = 0;
  double high_s = 0;
  double wave_loss_s = 0;       // SMs that stand idle while others finish.
  double padding_loss_s = 0;    // Arithmetic on the tiles' overhang, so far as DRAM does not hide it.
  double padded_fraction = 0;   // The share of the tiles' FLOP that is padding.
  double split_k_saving_s = 0;  // If the user's Triton kernel could split K.
  double tuning_saving_s = 0;   // Of experts on the engine's default config, with the best one.
  // What its time counts for beside other steps' shapes, so that every step counts alike. It is 1 in the step
  // of the totals.
  double weight = 1;
  std::optional<NearbySize> nearby;
};

// Sums over the calls that have a time.
struct PlanTotals {
  std::int64_t shapes = 0;
  std::int64_t candidates = 0;
  // The rest are of one step: the shapes that are of none if there are such, and otherwise the longest.
  std::size_t step = 0;
  double seconds = 0;
  double low_s = 0;
  double high_s = 0;
  double wave_loss_s = 0;
  double padding_loss_s = 0;
  double split_k_saving_s = 0;
  double operations = 0;
  EnumArray<Limiter, double> limited_s;
  EnumArray<Evidence, double> resting_s;
};

struct WorkloadPlan {
  std::vector<ShapePlan> shapes;  // In the workload's order.
  // Their places, by falling share of their step's time. Those with no time come last.
  std::vector<std::size_t> order;
  std::vector<double> steps_s;  // The time of each step's shapes.
  PlanTotals totals;
};

enum class PlanDepth : std::uint8_t { times, nearby_sizes };

// Experts run at the best config of the request's family, or on the kernel and the config that their engine
// takes by default.
enum class ExpertKernel : std::uint8_t { tuned, engine_default };

ShapePlan plan_gemm(const Estimator& estimator, const RankRequest& request, PlanDepth depth);

// Of one of the layer's GEMMs, with its part of the kernels around them, or of the whole layer.
ShapePlan plan_experts(const Estimator& estimator, const RankRequest& request, const MoeLayer& layer,
                       MoePart part, ExpertKernel kernel);

// The nearby sizes of this many of the costliest shapes are ranked in full.
inline constexpr std::size_t kFullyRankedShapes = 512;

// Each shape takes the place of the request's problem. The result does not depend on how `run` divides the
// work. A shape that the GPU or the family cannot run has a refusal; only a fault of the request, such as a
// family that runs none of them, is an error.
Result<WorkloadPlan> plan_workload(const Estimator& estimator, const RankRequest& request,
                                   std::span<const WorkShape> shapes, PlanDepth depth, const ParallelFor& run,
                                   ExpertKernel experts = ExpertKernel::tuned);

// The time of all a shape's calls; 0 if it has no time.
double total_seconds(const WorkShape& shape, const ShapePlan& plan);

inline double weighted_seconds(const WorkShape& shape, const ShapePlan& plan) {
  return plan.weight * total_seconds(shape, plan);
}

std::optional<SplitKGain> split_k_gain(const PlanTotals& totals);

// What all its calls would gain at the predicted time. Null unless it was measured on this GPU.
std::optional<double> saving_seconds(const WorkShape& shape, const ShapePlan& plan);

enum class WorklistBasis : std::uint8_t { saving, measured, predicted };
constexpr auto enum_names(WorklistBasis /*tag*/) { return name_list("saving", "measured", "predicted"); }

// What to tune first: by the time that could be saved where that is known, else by the measured time, else by
// the predicted.
struct TuningOrder {
  WorklistBasis basis = WorklistBasis::predicted;
  std::vector<std::size_t> order;  // Places of the shapes that have the basis, and above 0.
  double measured_s = 0;           // The time of all shapes that have the basis.
  double saving_s = 0;
};

TuningOrder order_tuning(std::span<const WorkShape> shapes, const WorkloadPlan& plan);

// Two GPUs, over the shapes of the first's totals that have a time on both.
struct DeviceComparison {
  std::int64_t shapes = 0;
  std::int64_t left_out = 0;
  std::int64_t faster_on_other = 0;
  double seconds = 0;
  double other_s = 0;
};

DeviceComparison compare_plans(std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                               const WorkloadPlan& other);

}  // namespace rooftile
