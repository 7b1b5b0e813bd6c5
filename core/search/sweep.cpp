// `sweep_m` of rank.hpp.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/predict.hpp"
#include "rooftile/search/rank.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kEvenPoints = 32;
constexpr std::size_t kMostCliffs = 24;

// Rows of tiles at which the busiest SM has one block more than with a row fewer.
std::vector<std::int64_t> cliff_rows(const Waves& one_row, std::int64_t rows_of_tiles) {
  const double rows_per_round = static_cast<double>(one_row.usable_sms) *
                                static_cast<double>(one_row.tiles_m) / static_cast<double>(one_row.blocks);
  // With too many cliffs to draw, each is small, and an even sample of them shows the trend.
  const double stride = std::max(1.0, static_cast<double>(rows_of_tiles) / rows_per_round / kMostCliffs);
  std::vector<std::int64_t> rows;
  for (std::size_t cliff = 1; cliff <= kMostCliffs; ++cliff) {
    const auto rounds = static_cast<std::int64_t>(static_cast<double>(cliff) * stride);
    rows.push_back(static_cast<std::int64_t>(static_cast<double>(rounds) * rows_per_round) / one_row.tiles_m *
                   one_row.tiles_m);
  }
  return rows;
}

std::set<std::int64_t> choose_sizes(const Estimator& estimator, RankRequest request, const Config& chosen,
                                    std::int64_t max_m) {
  const Problem problem = request.problem;
  // Where A is column-major, an odd m would show a cliff of alignment instead.
  const std::int64_t unit = problem.a_is_k_major() ? 1 : std::min<std::int64_t>(alignment_of(problem.m), 16);
  std::set<std::int64_t> sizes{problem.m, unit};
  for (std::int64_t point = 1; point <= kEvenPoints; ++point)
    sizes.insert(max_m * point / kEvenPoints / unit * unit);
  if (has_known_tile(request.family)) {
    request.problem.m = problem.groups;
    const std::int64_t m_per_row = chosen.block_m * problem.groups;
    for (const std::int64_t rows :
         cliff_rows(predict(estimator, request, chosen).waves, ceil_div(max_m, m_per_row))) {
      sizes.insert({rows * m_per_row, (rows * m_per_row) + unit});
    }
  }
  std::erase_if(sizes, [&](std::int64_t m) { return m < 1 || m > max_m; });
  return sizes;
}

}  // namespace

Result<std::vector<SweepPoint>> sweep_m(const Estimator& estimator, const RankRequest& request,
                                        const Config& chosen, std::int64_t max_m) {
  if (max_m < 1 || max_m > kMaxDimension) {
    return fail(ErrorCode::bad_input, "max_m",
                fmt::format("The sweep would end at m = {}. Give a whole number from 1 to {}.", max_m,
                            with_commas(kMaxDimension)));
  }
  if (const auto listed = list_candidates(estimator, request); !listed) return fail(listed.error());
  const Config complete = rules_of(request.family).complete(desc_of(estimator, request), chosen);

  RankRequest at = request;
  at.top = 1;
  std::vector<SweepPoint> points;
  for (const std::int64_t m : choose_sizes(estimator, request, complete, max_m)) {
    at.problem.m = m;
    const auto best = shortlist(estimator, at);
    const auto scored = score(estimator, at, complete);
    if (!best || !scored) continue;  // No kernel takes this m, as when a column-major A is misaligned.
    points.push_back({.m = m,
                      .best_s = best->front().seconds,
                      .best = best->front().config,
                      .chosen_s = scored->fit.verdict == Verdict::fails
                                      ? std::nullopt
                                      : std::optional(scored->prediction.seconds),
                      .chosen_waves = scored->prediction.waves.count});
  }
  return points;
}

}  // namespace rooftile
