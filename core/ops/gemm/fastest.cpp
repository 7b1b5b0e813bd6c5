// The functions of candidates.hpp that put candidates in order.
#include <algorithm>
#include <compare>
#include <limits>
#include <set>
#include <tuple>

#include "core/base/lists.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/closed_form.hpp"
#include "core/ops/gemm/cost/fitted.hpp"
#include "core/ops/gemm/cost/kernels.hpp"
#include "core/ops/gemm/cost/top_k.hpp"

namespace rooftile {
namespace {

bool precedes_in_place(const Placed& left, const Placed& right) {
  if (left.seconds != right.seconds) return left.seconds < right.seconds;
  return left.config != right.config ? precedes(left, right) : left.place < right.place;
}

std::vector<Placed> closed_form_top_k(const GemmDesc& desc, const std::vector<Config>& configs,
                                      std::size_t top) {
  const ClosedForm model(desc);
  std::vector<Placed> timed;  // A heap, in cycles until the end.
  timed.reserve(top);
  double cut_off = std::numeric_limits<double>::infinity();
  for (std::size_t place = 0; place < configs.size(); ++place) {
    const double cycles = model.cost(configs[place]).cycles;
    if (cycles > cut_off) continue;
    const Placed next{{.config = configs[place], .seconds = cycles}, place};
    if (timed.size() == top) {
      if (!precedes_in_place(next, timed.front())) continue;
      std::ranges::pop_heap(timed, precedes_in_place);
      timed.pop_back();
    }
    timed.push_back(next);
    std::ranges::push_heap(timed, precedes_in_place);
    if (timed.size() == top) cut_off = timed.front().seconds;
  }
  for (Placed& entry : timed) entry.seconds /= desc.gpu.clock_hz;
  return timed;
}

}  // namespace

bool precedes(const Timed& left, const Timed& right) {
  if (left.seconds != right.seconds) return left.seconds < right.seconds;
  const auto preference = [](const Config& config) {
    // A large tile loads least, until its accumulators no longer fit in registers.
    constexpr int kLargestArea = 128 * 256;
    constexpr int kLargestWarpArea = 64 * 64;
    const int area = config.block_m * config.block_n;
    const bool spills = area > std::min(kLargestArea, kLargestWarpArea * config.warps);
    return std::tuple(spills, spills ? area : -area, config.group_m != kDefaultGroupM);
  };
  if (const auto order = preference(left.config) <=> preference(right.config); std::is_neq(order))
    return std::is_lt(order);
  return left.config < right.config;
}

std::vector<Placed> fastest_places(const Estimator& estimator, const RankRequest& request,
                                   const Candidates& candidates, std::int64_t top) {
  const GemmDesc desc = desc_of(estimator, request);
  const auto count = static_cast<std::size_t>(std::min<std::int64_t>(top, std::ssize(candidates.configs)));
  std::vector<Placed> timed;
  if (count == 0) return timed;
  if (request.model == ModelKind::closed_form) {
    timed = closed_form_top_k(desc, candidates.configs, count);
  } else {
    const FittedParameters& fitted = fitted_for(estimator, request.family, request.problem);
    const auto top_k =
        find_top_k(fitted, gemm_inputs(desc), {.masked = masked_batches(candidates.packed), .top = count});
    timed.reserve(top_k.size());
    for (const auto& [seconds, place] : top_k)
      timed.push_back({{.config = candidates.configs[place], .seconds = seconds}, place});
  }
  std::ranges::sort(timed,
                    [](const Placed& left, const Placed& right) { return precedes_in_place(left, right); });
  timed.resize(count);
  return timed;
}

std::vector<Timed> fastest(const Estimator& estimator, const RankRequest& request,
                           const Candidates& candidates, std::int64_t top) {
  const std::vector<Placed> placed = fastest_places(estimator, request, candidates, top);
  return {placed.begin(), placed.end()};
}

std::vector<Timed> fastest_kernels(const Estimator& estimator, const RankRequest& request,
                                   const Candidates& candidates, std::int64_t top) {
  if (top == 1) return fastest(estimator, request, candidates, top);
  std::vector<std::int16_t> orders;
  for (const Config& config : candidates.configs) add_once(orders, config.group_m);
  top = std::min<std::int64_t>(top, std::ssize(candidates.configs));
  return distinct_kernels(fastest(estimator, request, candidates, ((top - 1) * std::ssize(orders)) + 1), top);
}

std::vector<Timed> distinct_kernels(std::span<const Timed> ordered, std::int64_t top) {
  std::vector<Timed> kernels;
  std::set<Config> seen;
  for (const Timed& timed : ordered) {
    Config kernel = timed.config;
    kernel.group_m = 0;
    if (seen.insert(kernel).second) kernels.push_back(timed);
    if (std::ssize(kernels) == top) break;
  }
  return kernels;
}

}  // namespace rooftile
