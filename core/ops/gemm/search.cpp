#include "core/ops/gemm/search.hpp"

#include <algorithm>

#include "core/ops/gemm/cost/fitted.hpp"
#include "core/ops/gemm/cost/kernels.hpp"

namespace rooftile {

Result<CandidateSearch> CandidateSearch::start(const Estimator& estimator, const RankRequest& request) {
  CandidateSearch search(estimator, request);
  if (search.select_from_space()) return search;
  auto candidates = list_candidates(estimator, request);
  if (!candidates) return fail(candidates.error());
  search.candidates_ = *std::move(candidates);
  return search;
}

bool CandidateSearch::select_from_space() {
  const RankRequest& request = *request_;
  const GemmDesc desc = desc_of(*estimator_, request);
  if (!request.pins.empty() || request.model != ModelKind::physical || request.space != ConfigSpace::family ||
      rules_of(request.family).lister == nullptr || !check_request(desc, request))
    return false;
  auto space = kernel_space(*estimator_, request);
  listed_ = listed_launches(*space, desc, request.family);
  batches_ = batch_launches(*space, listed_, may_split_k(request) ? kAllLaunches : kUnsplit);
  if (batches_.count == 0) return false;
  space_ = std::move(space);
  return true;
}

std::vector<TimedLane> CandidateSearch::top_k(const TopKQuery& query) const {
  return find_top_k(fitted_for(*estimator_, request_->family, request_->problem),
                    gemm_inputs(desc_of(*estimator_, *request_)), query);
}

std::vector<Timed> CandidateSearch::fastest_kernels(std::int64_t top) const {
  if (!space_) return rooftile::fastest_kernels(*estimator_, *request_, candidates_, top);
  const auto count = static_cast<std::size_t>(std::min(top, batches_.count));
  const std::vector<TimedLane> best = top_k({.masked = batches_.masked, .top = count});
  std::vector<Timed> timed;
  timed.reserve(best.size());
  for (const auto& [seconds, index] : best)
    timed.push_back({.config = batches_.config(*space_, index), .seconds = seconds});
  std::ranges::sort(timed, [](const Timed& left, const Timed& right) { return precedes(left, right); });
  timed.resize(std::min(count, timed.size()));
  return timed;
}

std::optional<double> CandidateSearch::splitting_seconds(double most_s) const {
  std::optional<double> seconds;
  if (!space_) {
    if (const auto split = fastest_splitting(*estimator_, *request_, candidates_)) seconds = split->seconds;
  } else if (!may_split_k(*request_)) {
    const LaunchBatches splitting = batch_launches(*space_, listed_, ~kUnsplit);
    if (splitting.count == 0) return std::nullopt;
    const std::vector<TimedLane> best =
        top_k({.masked = splitting.masked, .slowest_s = static_cast<float>(most_s)});
    if (!best.empty()) seconds = best.front().seconds;
  }
  return seconds && *seconds <= most_s ? seconds : std::nullopt;
}

}  // namespace rooftile
