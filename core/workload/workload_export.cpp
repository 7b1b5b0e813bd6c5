#include "core/workload/workload_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/ops/engines.hpp"
#include "core/ops/gemm/exports/export.hpp"
#include "core/search/explain.hpp"
#include "core/workload/engine_export.hpp"
#include "core/workload/export_parts.hpp"

namespace rooftile {
namespace {

using Places = std::vector<std::size_t>;

constexpr std::int64_t kExportAlignment = 16;

// The shapes that share a key, with the costliest group first.
template <class Key>
std::vector<Places> group_by(std::span<const WorkShape> shapes, std::span<const std::size_t> places,
                             Key key) {
  std::map<Problem, std::size_t> indices;
  std::vector<Places> groups;
  for (const std::size_t place : places) {
    const auto [index, is_new] = indices.try_emplace(key(shapes[place].problem), groups.size());
    if (is_new) groups.emplace_back();
    groups[index->second].push_back(place);
  }
  return groups;
}

// What a compiled kernel fixes: all but the sizes, of which the alignment remains.
Problem kind_of(Problem problem) {
  const auto aligned = [](std::int64_t size) { return std::min(alignment_of(size), kExportAlignment); };
  problem.m = problem.a_is_k_major() ? kExportAlignment : aligned(problem.m);
  problem.n = aligned(problem.n);
  problem.k = problem.a_is_k_major() || problem.b_is_k_major() ? aligned(problem.k) : kExportAlignment;
  problem.batch = std::min<std::int64_t>(problem.batch, 2);
  problem.groups = std::min<std::int64_t>(problem.groups, 2);
  return problem;
}

Problem layer_of(Problem problem) {
  problem.m = 1;
  return problem;
}

class CoverExporter {
 public:
  CoverExporter(const Estimator& estimator, const RankRequest& request, std::span<const WorkShape> shapes,
                const WorkloadPlan& plan, const ExportOptions& options, const ParallelFor& run)
      : estimator_(&estimator),
        request_(request),
        shapes_(shapes),
        plan_(&plan),
        options_(options),
        run_(&run),
        timed_(std::span(plan.order).first(static_cast<std::size_t>(plan.totals.shapes))) {}

  Result<Export> write(const CoverGoal& goal) && {
    if (timed_.empty()) return fail(*plan_->shapes.front().refusal);
    return write_cover(goal).and_then([&] { return std::move(parts_).finish(); });
  }

 private:
  [[nodiscard]] RankRequest request_for(std::size_t place) const {
    RankRequest request = request_;
    request.problem = shapes_[place].problem;
    return request;
  }

  // Every file holds members of the cover that the report shows, in its order.
  Result<void> write_cover(const CoverGoal& goal) {
    if (!has_known_tile(request_.family))
      return prepare_export(estimator_->gpu, request_for(timed_.front()), options_)
          .map([](const RankRequest&) {});
    cover_ = cover_workload(*estimator_, request_, shapes_, *plan_, timed_, goal, *run_);
    if (cover_.members.empty()) return fail(ErrorCode::no_candidate, "pins", cover_text(cover_));
    parts_.note(cover_text(cover_));
    if (const auto gain = split_k_gain(plan_->totals)) parts_.note(split_k_note(*gain));
    Places served;
    for (std::size_t i = 0; i < timed_.size(); ++i) {
      if (cover_.choices[i].member < 0) continue;
      served.push_back(timed_[i]);
      member_of_[timed_[i]] = static_cast<std::size_t>(cover_.choices[i].member);
    }
    if (options_.target == ExportTarget::triton) {
      parts_.add(write_members(served, options_), "", std::ssize(served));
    } else if (options_.target == ExportTarget::triton_bench) {
      write_scripts(served);
    } else {
      write_kinds(served);
    }
    return {};
  }

  // Those that serve any of `places`.
  [[nodiscard]] Result<Export> write_members(std::span<const std::size_t> places,
                                             const ExportOptions& options) const {
    // An option that suits the narrowest type suits the others.
    const std::size_t sample = *std::ranges::min_element(
        places, {}, [&](std::size_t place) { return bits_of(shapes_[place].problem.math_dtype()); });
    const auto request = prepare_export(estimator_->gpu, request_for(sample), options);
    if (!request) return fail(request.error());
    std::set<std::size_t> indices;
    for (const std::size_t place : places) indices.insert(member_of_.at(place));
    std::vector<ChosenConfig> chosen;
    for (const std::size_t index : indices) {
      const CoverMember& member = cover_.members[index];
      chosen.push_back({.config = member.config,
                        .remark = fmt::format(
                            "{:.0f}% of the time: {}{}", 100 * member.seconds / cover_.seconds,
                            shape_text(shapes_[member.costliest].problem),
                            member.shapes > 1 ? " and " + count_of(member.shapes - 1, "other shape") : "")});
    }
    const std::string summary = cover_text(cover_);
    auto written = write_export(estimator_->gpu, *request,
                                {.configs = chosen, .for_workload = true, .summary = summary}, options);
    if (!written) return fail(written.error());
    Export part{.files = std::move(written->files), .notes = std::move(written->notes)};
    for (const ChosenConfig& member : chosen) part.configs.push_back(member.config);
    return part;
  }

  void write_kinds(std::span<const std::size_t> places) {
    const std::vector<Places> kinds = group_by(shapes_, places, kind_of);
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      const Problem& problem = shapes_[kinds[i].front()].problem;
      const std::string prefix =
          fmt::format("{}_{}_{}_", i + 1, name_of(problem.dtype), name_of(problem.layout));
      parts_.add(write_members(kinds[i], options_), kinds.size() > 1 ? prefix : "", std::ssize(kinds[i]));
    }
  }

  void write_scripts(std::span<const std::size_t> places) {
    const std::vector<Places> layers = group_by(shapes_, places, layer_of);
    for (std::size_t i = 0; i < std::min(layers.size(), kMostBenchScripts); ++i) {
      const auto costliest = std::span(layers[i]).first(std::min(layers[i].size(), kMaxTokenCounts));
      ExportOptions options = options_;
      options.tokens.clear();
      for (const std::size_t place : costliest) options.tokens.push_back(shapes_[place].problem.m);
      std::ranges::sort(options.tokens);
      const Problem& problem = shapes_[costliest.front()].problem;
      parts_.add(write_members(costliest, options),
                 layers.size() > 1 ? fmt::format("{}_n{}_k{}_", i + 1, problem.n, problem.k) : "",
                 std::ssize(layers[i]));
    }
    if (layers.size() > kMostBenchScripts)
      parts_.note(fmt::format("These are the {} costliest of {} pairs of n and k.", kMostBenchScripts,
                              with_commas(std::ssize(layers))));
  }

  const Estimator* estimator_;
  RankRequest request_;
  std::span<const WorkShape> shapes_;
  const WorkloadPlan* plan_;
  ExportOptions options_;
  const ParallelFor* run_;
  std::span<const std::size_t> timed_;
  WorkloadCover cover_;
  std::map<std::size_t, std::size_t> member_of_;  // By a shape's place, if the cover serves it.
  ExportParts parts_;
};

}  // namespace

Result<Export> export_workload(const Estimator& estimator, const RankRequest& request,
                               std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                               const ExportOptions& options, const CoverGoal& goal, const ParallelFor& run) {
  if (engine_of(options.target))
    return export_for_engine(estimator, request, shapes, plan.order, options, run);
  return CoverExporter(estimator, request, shapes, plan, options, run).write(goal);
}

}  // namespace rooftile
