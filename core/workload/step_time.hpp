// How long a step takes: the sum of its operations, none of which overlap.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/workload/plan.hpp"
#include "core/workload/step.hpp"

namespace rooftile {

// Of one call.
struct OpTime {
  double seconds = 0;
  double low_s = 0;
  double high_s = 0;
  std::optional<Limiter> limiter;  // The engine's own time has none.
  Evidence evidence = Evidence::physics;
  std::string basis;  // A sentence, where there is more to say than the evidence.
  // Of a GEMM or of the experts.
  std::optional<Family> family;
  Config config;
  double tuning_saving_s = 0;  // As in ShapePlan.
};

struct TimedOp : StepOp {
  Result<OpTime> time;

  [[nodiscard]] double total_s() const { return time ? time->seconds * static_cast<double>(count) : 0; }
};

// Over the operations that have a time. They err together, so their ranges add.
struct StepTime {
  std::vector<TimedOp> ops;
  double seconds = 0;
  double low_s = 0;
  double high_s = 0;
  EnumArray<OpKind, double> kinds_s;
  EnumArray<Evidence, double> resting_s;
};

// A short-lived view of an estimator. It remembers the GEMMs and MoE layers that it has timed.
class StepTimer {
 public:
  // The request's problem plays no part. A layer that its family cannot run is timed on the library.
  StepTimer(const Estimator& estimator, const RankRequest& request, ExpertKernel experts)
      : estimator_(&estimator), request_(request), experts_(experts) {}

  [[nodiscard]] const Gpu& gpu() const { return estimator_->gpu; }

  Result<StepTime> time(const ServedModel& served, const Step& step);
  Result<OpTime> time(const StepOp& op);

 private:
  Result<OpTime> time_work(const Problem& problem);
  Result<OpTime> time_work(const ExpertGemm& experts);

  const Estimator* estimator_;
  RankRequest request_;
  ExpertKernel experts_;
  std::map<Problem, Result<OpTime>> gemms_;
  std::map<MoeLayer, Result<OpTime>> layers_;
};

}  // namespace rooftile
