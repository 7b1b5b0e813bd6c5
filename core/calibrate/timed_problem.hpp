// What evaluating and fitting ask of the problem of a timing, whichever operation it is.
#pragma once

#include <memory>

#include "core/calibrate/evaluate.hpp"
#include "core/model/scorer.hpp"

namespace rooftile {

struct ProblemSummary {
  std::string_view format;           // Of the kernels that run it.
  DType stored_dtype = DType::bf16;  // Of its weights, or its KV cache.
  int copies = 0;
  // The same for problems that differ only in their rows, types or layout, and for the layers of one model.
  std::uint64_t weights_key = 0;
  std::uint64_t shape_key = 0;  // With the rows.
};

class TimedProblem {
 public:
  virtual ~TimedProblem() = default;

  [[nodiscard]] virtual const Operation& operation() const = 0;
  [[nodiscard]] virtual ProblemSummary summary() const = 0;
  [[nodiscard]] virtual FittedParameters fitted(const Estimator& estimator) const = 0;

  // With the family's choices in place of zeros.
  [[nodiscard]] virtual Config complete(const Gpu& gpu, const Config& config) const = 0;
  [[nodiscard]] virtual bool launches(const Gpu& gpu, const Config& config) const = 0;

  // For `library`, `configs` is one config, which may become the one that stands in for the unknown kernel.
  [[nodiscard]] virtual Launches kernels(const Estimator& estimator, std::span<Config> configs) const = 0;

  // A library's kernel is chosen anew.
  [[nodiscard]] virtual Prediction predict(const Estimator& estimator, const Config& config,
                                           ModelKind model) const = 0;
  [[nodiscard]] virtual std::vector<Named<double>> position(const Config& config) const = 0;
};

// It checks the problem, and that the GPU could have run it. The config and the time are not read.
Result<std::shared_ptr<const TimedProblem>> timed_problem_of(const Timing& timing, const Gpu& gpu);

}  // namespace rooftile
