// Judging the models against measured times.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/ops/gemm/family.hpp"
#include "core/ops/library_op.hpp"
#include "rooftile/ops/moe/layer.hpp"
#include "rooftile/search/rank.hpp"

namespace rooftile {

struct Timing {
  Family family = Family::triton;
  Problem problem;
  KernelOptions kernel;
  std::optional<MoeLayer> layer;  // If it is one, in place of `problem`.
  std::optional<LibraryOp> op;    // The same. Its family is `library`.
  Config config;                  // Zeros where it was not recorded.
  double seconds = 0;

  [[nodiscard]] bool is_gemm() const { return !layer && !op; }
};

// Selection efficiency: the best measured time over that of the pick, as a geometric mean over problems.
// Tied predictions count against the model.
struct Selection {
  double top1 = 0;
  double top5 = 0;
  double worst = 0;       // The worst problem's top-1.
  double portfolio5 = 0;  // As top5, with a portfolio of five.
};

// Of |predicted / measured - 1|.
struct TimeError {
  double median = 0;
  double p90 = 0;
  double in_range_fraction = 0;  // Of measurements inside the 80% range.
};

struct Accuracy {
  std::optional<Selection> selection;  // Absent if no problem has two configs.
  TimeError time_error;
};

struct FixedConfig {
  Config config;
  double top1 = 0;  // A problem on which it was not timed counts as that problem's median config.
};

// Counts of timings by measured and predicted time. Bin b starts at 10^(b / kBinsPerDecade) microseconds.
struct Density {
  static constexpr int kBinsPerDecade = 10;
  struct Cell {
    int measured_bin = 0;
    int predicted_bin = 0;
    std::int64_t count = 0;
  };
  std::vector<Cell> cells;
};

struct Evaluation {
  std::int64_t timings = 0;
  std::int64_t problems = 0;
  Accuracy physical;
  std::optional<Accuracy>
      closed_form;  // Absent if any timing is not of a GEMM, for which alone it has a formula.
  Density density;  // Of the physical model.
  std::optional<FixedConfig> best_fixed;  // The one config that does best on all problems, in hindsight.
};

// Fails if the family has no kernels for the GPU, so that the timing must be from another.
Result<void> check_timed_gpu(const GemmDesc& desc, Family family);

Result<Evaluation> evaluate(const Estimator& estimator, std::span<const Timing> timings);

}  // namespace rooftile
