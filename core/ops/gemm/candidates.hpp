// The configs that a request weighs, and their order.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/ops/gemm/cost/batch.hpp"
#include "core/ops/gemm/launch_check.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

struct Candidates {
  std::vector<Config> configs;
  GemmBatches packed;  // In the same order. Empty for the closed form, which needs none.
  std::int64_t dropped = 0;
  // Triton's split-K configs, where the request does not let them in. Neither pinned nor checked to fit.
  std::vector<Config> splitting;
};

inline GemmDesc desc_of(const Estimator& estimator, const RankRequest& request) {
  return {.gpu = estimator.gpu, .problem = request.problem, .kernel = request.kernel};
}

// Checks what every question needs: a valid problem and options.
Result<void> validate(const RankRequest& request);

// The same, and that the GPU and the family have kernels for the problem.
Result<void> check_request(const GemmDesc& desc, const RankRequest& request);

inline bool may_split_k(const RankRequest& request) {
  return request.family != Family::triton || request.split_k || request.pins.given[Parameter::split_k];
}

// The family's configs that meet the pins and do not fail; never empty. For `library`, the one that it would
// run.
Result<Candidates> list_candidates(const Estimator& estimator, const RankRequest& request);

// As `list_candidates`, but keeps those that fail too.
Result<Candidates> list_pinned(const Estimator& estimator, const RankRequest& request);

// A caller's own configs, completed, and all kept. They serve any problem of the same types, layout and
// alignment.
Candidates given_candidates(const Estimator& estimator, const RankRequest& request,
                            std::span<const Config> configs);

// Faster first. Ties break on the config alone: the largest tile that registers can hold, then the
// usual tile order, then the lesser parameters.
bool precedes(const Timed& left, const Timed& right);

// The first `top` in that order.
std::vector<Timed> fastest(const Estimator& estimator, const RankRequest& request,
                           const Candidates& candidates, std::int64_t top);

struct Placed : Timed {
  std::size_t place = 0;  // Among the candidates.
};

// The same with their places. Equal configs keep their order.
std::vector<Placed> fastest_places(const Estimator& estimator, const RankRequest& request,
                                   const Candidates& candidates, std::int64_t top);

// As `fastest`, with each kernel once, at its best tile order: group_m changes little else about it.
std::vector<Timed> fastest_kernels(const Estimator& estimator, const RankRequest& request,
                                   const Candidates& candidates, std::int64_t top);

// The first `top` kernels of configs that are in order, each at the first of its tile orders.
std::vector<Timed> distinct_kernels(std::span<const Timed> ordered, std::int64_t top);

// The fastest of `candidates.splitting`, if one meets the pins and fits.
std::optional<Timed> fastest_splitting(const Estimator& estimator, const RankRequest& request,
                                       const Candidates& candidates);

// A smaller gain from split-K is not worth a word.
inline constexpr double kLeastSplitKSpeedup = 1.05;

// The limit of `reserved_shared_bytes`.
inline constexpr std::int32_t kMostReservedBytes = 1 << 24;

}  // namespace rooftile
