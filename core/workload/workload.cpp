#include "core/workload/workload.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/lists.hpp"
#include "core/base/splitmix.hpp"

namespace rooftile {
namespace {

// A time on this GPU says more than one elsewhere, and a real call's more than a tuner's.
auto worth_of(const MeasuredTime& time) { return std::pair(time.comparable, !time.is_trial); }

void merge_time(std::optional<MeasuredTime>& kept, MeasuredTime next) {
  if (!kept || worth_of(next) > worth_of(*kept)) {
    kept = std::move(next);
  } else if (worth_of(next) == worth_of(*kept)) {
    kept->calls += next.calls;
    if (!next.is_trial) {
      kept->seconds +=
          (next.seconds - kept->seconds) * static_cast<double>(next.calls) / static_cast<double>(kept->calls);
    } else if (next.seconds < kept->seconds) {
      kept->seconds = next.seconds;
      kept->kernel = std::move(next.kernel);
      kept->in_kernel_order = next.in_kernel_order;
    }
  }
}

void merge_label(std::string& kept, const std::string& next) {
  constexpr std::size_t kLongest = 80;
  if (next.empty() || kept == next || kept.ends_with("...")) return;
  if (fmt::format(", {}, ", kept).find(fmt::format(", {}, ", next)) != std::string::npos) return;
  kept += kept.empty() ? next : ", " + (kept.size() + next.size() > kLongest ? "..." : next);
}

}  // namespace

std::size_t ShapeMerger::Hash::operator()(const Key& key) const {
  const Problem& problem = key.first;
  std::uint64_t hash = splitmix64(key.second);
  for (const std::int64_t size : {problem.m, problem.n, problem.k, problem.batch, problem.groups})
    hash = splitmix64(hash ^ static_cast<std::uint64_t>(size));
  for (const std::size_t kind : {index_of(problem.dtype), index_of(problem.b_dtype),
                                 index_of(problem.out_dtype), index_of(problem.layout)})
    hash = (hash * 31) + kind;
  return static_cast<std::size_t>(hash);
}

std::size_t ShapeMerger::add(WorkShape shape) {
  const std::size_t place =
      shape.experts ? expert_places_.try_emplace({*shape.experts, shape.step}, shapes_.size()).first->second
                    : places_.try_emplace({shape.problem, shape.step}, shapes_.size()).first->second;
  if (place == shapes_.size()) {
    shapes_.push_back(std::move(shape));
    return place;
  }
  WorkShape& kept = shapes_[place];
  kept.calls += shape.calls;
  if (shape.measured) merge_time(kept.measured, *std::move(shape.measured));
  merge_label(kept.label, shape.label);
  for (const WeightBlocks& blocks : shape.blocks) add_once(kept.blocks, blocks);
  return place;
}

std::vector<WorkShape> ShapeMerger::finish() && {
  places_ = decltype(places_)();
  return std::move(shapes_);
}

}  // namespace rooftile
