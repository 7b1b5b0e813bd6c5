// `step_advice` of step_text.hpp.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "core/commands/workload/step_text.hpp"
#include "core/ops/moe/exports/loading.hpp"

namespace rooftile {
namespace {

// Heuristics, as shares of the step.
constexpr double kLeastNamedSaving = 0.02;
constexpr double kLeastNamedCacheSaving = 0.05;
constexpr double kLargeCommunication = 0.15;
constexpr double kMostOfStep = 0.5;

struct StepFacts {
  const InputStep& input;
  const StepReport& step;
  const Gpu& gpu;
  std::optional<ParallelSizes> fewest_gpus;  // That fits all the steps of its model.

  [[nodiscard]] double percent(double seconds) const { return 100 * seconds / step.time.seconds; }

  // Of the GEMMs and experts with this limiter that are of at least `bits`.
  [[nodiscard]] double limited_s(Limiter limiter, int bits = 0) const {
    double seconds = 0;
    for (const TimedOp& op : step.time.ops) {
      if (!op.time || !op.time->family || op.time->limiter != limiter) continue;
      const auto* gemm = std::get_if<Problem>(&op.work);
      if (bits_of(gemm != nullptr ? gemm->b_dtype : std::get<ExpertGemm>(op.work).layer.b_dtype) >= bits)
        seconds += op.total_s();
    }
    return seconds;
  }
};

// That of the step with the largest cache.
std::optional<ParallelSizes> fewest_gpus_of_model(const WorkloadReport& report, std::size_t place) {
  const std::vector<InputStep>& inputs = report.input.steps;
  const auto own = std::ranges::equal_range(inputs, inputs[place].file, {}, &InputStep::file);
  const auto steps =
      std::span(report.steps).subspan(static_cast<std::size_t>(own.begin() - inputs.begin()), own.size());
  return std::ranges::max_element(steps, {}, [](const StepReport& step) { return step.memory.cache_bytes; })
      ->memory.fewest_gpus;
}

std::string expert_file_advice(const StepFacts& facts) {
  double saving_s = 0;
  for (const TimedOp& op : facts.step.time.ops) {
    const auto* experts = std::get_if<ExpertGemm>(&op.work);
    if (experts != nullptr && op.time && check_loads_file(facts.gpu, experts->layer, experts->checkpoint))
      saving_s += op.time->tuning_saving_s * static_cast<double>(op.count);
  }
  if (saving_s < kLeastNamedSaving * facts.step.time.seconds) return "";
  const Engine engine = facts.input.served.pass.engine;
  return fmt::format(
      "The experts are priced on {}'s default config. Unless it has a tuned file for them already, one would "
      "save about {} ({:.0f}%): write it with --export {}.",
      title_of(engine), format_duration(saving_s), facts.percent(saving_s), name_of(engine));
}

std::string weights_advice(const StepFacts& facts) {
  const double reading_s = facts.limited_s(Limiter::dram);
  if (reading_s < kMostOfStep * facts.step.time.seconds) return "";
  return fmt::format(
      "Layers that wait for their weights from DRAM take {:.0f}%, and no tile changes that. A larger batch "
      "shares the reading{}.",
      facts.percent(reading_s),
      facts.limited_s(Limiter::dram, 8) > reading_s / 2 ? ", and narrower weights shorten it" : "");
}

std::string matrix_advice(const StepFacts& facts) {
  const double multiplying_s = facts.limited_s(Limiter::matrix);
  if (multiplying_s < kMostOfStep * facts.step.time.seconds) return "";
  const bool could_narrow =
      facts.gpu.supports(DType::fp8) && facts.limited_s(Limiter::matrix, 16) > multiplying_s / 2;
  // A kernel of experts may wait for the matrix units and still run far below their peak.
  const bool is_dense = facts.step.time.kinds_s[OpKind::moe] < facts.step.time.kinds_s[OpKind::gemm];
  return fmt::format("Layers that the matrix units limit take {:.0f}%{}.{}", facts.percent(multiplying_s),
                     is_dense ? ", so tuning gains little" : "",
                     could_narrow ? " For what fp8 would gain, add --dtype fp8." : "");
}

std::string cache_advice(const StepFacts& facts) {
  const StepTime& time = facts.step.time;
  const double saving_s = time.seconds - facts.step.fp8_cache_s.value_or(time.seconds);
  if (saving_s < kLeastNamedCacheSaving * time.seconds) return "";
  return fmt::format(
      "Attention takes {:.0f}%. A KV cache in fp8 would save about {} ({:.0f}%): add --kv-dtype fp8.",
      facts.percent(time.kinds_s[OpKind::attention]), format_duration(saving_s), facts.percent(saving_s));
}

std::string communication_advice(const StepFacts& facts) {
  const double exchange_s = facts.step.time.kinds_s[OpKind::communication];
  const auto& least = facts.fewest_gpus;
  if (exchange_s < kLargeCommunication * facts.step.time.seconds || !least ||
      least->tensor_parallel >= facts.input.served.pass.tensor_parallel)
    return "";
  return fmt::format(
      "Communication takes {:.0f}%. This batch fits with {} too, and replicas of that size exchange less.",
      facts.percent(exchange_s), parallel_options(*least));
}

std::string costliest_advice(const StepFacts& facts) {
  // Several blocks may have an operation of one name.
  std::map<std::string, double> parts_s;
  for (const TimedOp& op : facts.step.time.ops)
    parts_s[op.kind == OpKind::engine ? "the engine's own time" : op.name] += op.total_s();
  const auto largest = std::ranges::max_element(parts_s, {}, [](const auto& part) { return part.second; });
  return fmt::format("The largest part is {}, at {:.0f}%.", largest->first, facts.percent(largest->second));
}

}  // namespace

std::vector<std::string> step_advice(const WorkloadReport& report, std::size_t place) {
  const StepFacts facts{report.input.steps[place], report.steps[place], report.query.common.estimator.gpu,
                        fewest_gpus_of_model(report, place)};
  std::vector<std::string> advice;
  for (const auto advise :
       {expert_file_advice, cache_advice, communication_advice, weights_advice, matrix_advice}) {
    if (std::string text = advise(facts); !text.empty()) advice.push_back(std::move(text));
  }
  if (advice.empty()) advice.push_back(costliest_advice(facts));
  return advice;
}

}  // namespace rooftile
