#include "core/commands/workload/steps.hpp"

#include <utility>

namespace rooftile {
namespace {

Result<StepOnGpu> time_on_gpu(StepTimer& timer, const ServedModel& served, const Step& step, bool scales) {
  auto time = timer.time(served, step);
  if (!time) return fail(time.error());
  StepOnGpu timed{.time = *std::move(time), .memory = step_memory(served, step, timer.gpu())};
  if (scales) timed.scaling = scale_decode(timer, served, step);
  return timed;
}

Result<StepReport> report_step(const InputStep& input, const WorkloadQuery& query, bool scales) {
  const Step& step = input.step;
  StepTimer timer(query.common.estimator, query.common.request, query.experts);
  auto own = time_on_gpu(timer, input.served, step, scales);
  if (!own) return fail(own.error());
  StepReport report{*std::move(own)};
  if (step.phase == Phase::decode && bits_of(cache_dtype(*input.served.model, input.served.pass)) > 8) {
    ServedModel narrow = input.served;
    narrow.pass.kv_dtype = DType::fp8;
    if (const auto time = timer.time(narrow, step)) report.fp8_cache_s = time->seconds;
  }
  if (!query.other) return report;
  StepTimer other_timer(query.other->estimator, other_request(query), query.other->experts);
  auto other = time_on_gpu(other_timer, served_on_other(input.served, query), step, scales);
  if (!other) return fail(other.error());
  report.other = *std::move(other);
  return report;
}

}  // namespace

Result<std::vector<StepReport>> report_steps(const WorkloadInput& input, const WorkloadQuery& query,
                                             const ParallelFor& run) {
  std::vector<bool> scales;
  scales.reserve(input.steps.size());
  std::optional<std::size_t> scaled_file;
  for (const InputStep& step : input.steps)
    scales.push_back(step.step.phase == Phase::decode && std::exchange(scaled_file, step.file) != step.file);
  std::vector<Result<StepReport>> results(input.steps.size());
  run(results.size(), [&](std::size_t i) { results[i] = report_step(input.steps[i], query, scales[i]); });
  std::vector<StepReport> reports;
  for (Result<StepReport>& result : results) {
    if (!result) return fail(result.error());
    reports.push_back(*std::move(result));
  }
  return reports;
}

}  // namespace rooftile
