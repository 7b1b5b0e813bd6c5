#include "core/workload/step_time.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace rooftile {
namespace {

// The range of a time that no timing covers: that of approximate work, and the engine's own.
constexpr double kUntimedLow = 0.7;
constexpr double kUntimedHigh = 2;

Result<OpTime> op_time_of(const ShapePlan& plan) {
  if (plan.refusal) return fail(*plan.refusal);
  return OpTime{.seconds = plan.seconds,
                .low_s = plan.low_s,
                .high_s = plan.high_s,
                .limiter = plan.limiter,
                .evidence = plan.evidence,
                .family = plan.family,
                .config = plan.config,
                .tuning_saving_s = plan.tuning_saving_s};
}

OpTime predicted_op_time(const Prediction& prediction) {
  return {.seconds = prediction.seconds,
          .low_s = prediction.low_s,
          .high_s = prediction.high_s,
          .limiter = prediction.limiter,
          .evidence = prediction.basis.evidence(),
          .basis = prediction.basis.text()};
}

OpTime as_untimed(OpTime time, std::string basis) {
  time.low_s = kUntimedLow * time.seconds;
  time.high_s = std::max(time.high_s, kUntimedHigh * time.seconds);
  time.evidence = Evidence::physics;
  time.basis = std::move(basis);
  return time;
}

}  // namespace

Result<OpTime> StepTimer::time_work(const Problem& problem) {
  const auto [known, is_new] = gemms_.try_emplace(problem);
  if (!is_new) return known->second;
  RankRequest request = request_;
  request.problem = problem;
  request.top = 1;
  ShapePlan plan = plan_gemm(*estimator_, request, PlanDepth::times);
  if (plan.refusal)
    plan =
        plan_gemm(*estimator_, {.problem = problem, .family = Family::library, .top = 1}, PlanDepth::times);
  return known->second = op_time_of(plan);
}

Result<OpTime> StepTimer::time_work(const ExpertGemm& experts) {
  const auto [known, is_new] = layers_.try_emplace(experts.layer);
  if (!is_new) return known->second;
  ShapePlan plan = plan_experts(*estimator_, request_, experts.layer, MoePart::layer, experts_);
  if (plan.refusal)
    plan = plan_experts(*estimator_, {.family = Family::library}, experts.layer, MoePart::layer,
                        ExpertKernel::tuned);
  return known->second = op_time_of(plan);
}

Result<OpTime> StepTimer::time(const StepOp& op) {
  auto time = std::visit(
      [this]<class Work>(const Work& work) -> Result<OpTime> {
        if constexpr (std::is_same_v<Work, Unmodelled>) {
          return fail(ErrorCode::unsupported_family, "", "Rooftile has no model of it.");
        } else if constexpr (std::is_same_v<Work, EngineTime>) {
          return as_untimed(
              {.seconds = work.seconds},
              "Scheduling, preparing inputs and gaps between kernels. They vary with the engine "
              "and the host.");
        } else if constexpr (std::is_same_v<Work, Problem> || std::is_same_v<Work, ExpertGemm>) {
          return this->time_work(work);
        } else {
          return predict(*estimator_, work).map(predicted_op_time);
        }
      },
      op.work);
  if (!time || !op.is_approximate) return time;
  return as_untimed(*std::move(time),
                    "Physics alone: no timing covers it, so only its FLOP and bytes count.");
}

Result<StepTime> StepTimer::time(const ServedModel& served, const Step& step) {
  auto ops = step_ops(served, step, gpu());
  if (!ops) return fail(ops.error());
  StepTime total;
  for (StepOp& op : *ops) {
    Result<OpTime> each = time(op);
    if (each) {
      const auto count = static_cast<double>(op.count);
      total.seconds += count * each->seconds;
      total.low_s += count * each->low_s;
      total.high_s += count * each->high_s;
      total.kinds_s[op.kind] += count * each->seconds;
      total.resting_s[each->evidence] += count * each->seconds;
    }
    total.ops.push_back({std::move(op), std::move(each)});
  }
  return total;
}

}  // namespace rooftile
