// Finding a request's fastest kernels. Every answer is that of candidates.hpp, which lists, checks and packs
// each config anew. Where it can, this starts from the kernels that the estimator has kept instead.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/kernel_space.hpp"

namespace rooftile {

// A short-lived view of an estimator and a request.
class CandidateSearch {
 public:
  // Fails as `list_candidates` does.
  static Result<CandidateSearch> start(const Estimator& estimator, const RankRequest& request);

  // Of configs that launch, and that do not.
  [[nodiscard]] std::int64_t scored() const {
    return space_ ? batches_.count : std::ssize(candidates_.configs);
  }
  [[nodiscard]] std::int64_t dropped() const { return space_ ? batches_.dropped : candidates_.dropped; }

  [[nodiscard]] std::vector<Timed> fastest_kernels(std::int64_t top) const;

  // The time of `fastest_splitting`, if it is `most_s` or less.
  [[nodiscard]] std::optional<double> splitting_seconds(double most_s) const;

 private:
  CandidateSearch(const Estimator& estimator, const RankRequest& request)
      : estimator_(&estimator), request_(&request) {}

  // False if the request needs the whole list, or the space has nothing for it.
  bool select_from_space();

  [[nodiscard]] std::vector<TimedLane> top_k(const TopKQuery& query) const;

  const Estimator* estimator_;
  const RankRequest* request_;
  Candidates candidates_;  // Empty with a space.
  std::shared_ptr<const KernelSpace> space_;
  std::vector<LaunchSet> listed_;  // For each kernel of the space.
  LaunchBatches batches_;
};

}  // namespace rooftile
