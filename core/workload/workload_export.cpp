#include "core/workload/workload_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "core/base/arithmetic.hpp"
#include "core/base/lists.hpp"
#include "core/gemm/exports/writers.hpp"

namespace rooftile {
namespace {

using Places = std::vector<std::size_t>;

constexpr std::int64_t kAlignedElements = 16;

// The shapes that share a key, with the costliest group first.
template <class Key>
std::vector<Places> group_by(std::span<const WorkShape> shapes, std::span<const std::size_t> places,
                             Key key) {
  std::map<Problem, std::size_t> seats;
  std::vector<Places> groups;
  for (const std::size_t place : places) {
    const auto [seat, is_new] = seats.try_emplace(key(shapes[place].problem), groups.size());
    if (is_new) groups.emplace_back();
    groups[seat->second].push_back(place);
  }
  return groups;
}

// What a compiled kernel fixes: all but the sizes, of which the alignment remains.
Problem kind_of(Problem problem) {
  const auto aligned = [](std::int64_t size) { return std::min(alignment_of(size), kAlignedElements); };
  problem.m = problem.a_is_k_major() ? kAlignedElements : aligned(problem.m);
  problem.n = aligned(problem.n);
  problem.k = problem.a_is_k_major() || problem.b_is_k_major() ? aligned(problem.k) : kAlignedElements;
  problem.batch = std::min<std::int64_t>(problem.batch, 2);
  problem.groups = std::min<std::int64_t>(problem.groups, 2);
  return problem;
}

Problem layer_of(Problem problem) {
  problem.m = 1;
  return problem;
}

Problem weights_of(const Problem& problem) { return {.n = problem.n, .k = problem.k}; }

class WorkloadExporter {
 public:
  WorkloadExporter(const Estimator& estimator, const RankRequest& request, std::span<const WorkShape> shapes,
                   const WorkloadPlan& plan, const ExportOptions& options, const ParallelFor& run)
      : estimator_(&estimator),
        request_(request),
        shapes_(shapes),
        plan_(&plan),
        options_(options),
        run_(&run),
        timed_(std::span(plan.order).first(static_cast<std::size_t>(plan.totals.shapes))) {}

  Result<Export> write(const CoverGoal& goal) && {
    if (options_.target == ExportTarget::vllm) {
      write_vllm_files();
    } else if (timed_.empty()) {
      return fail(*plan_->shapes.front().refusal);
    } else if (options_.target == ExportTarget::triton) {
      keep(write_cover(timed_, goal), "", std::ssize(timed_));
    } else if (options_.target == ExportTarget::triton_bench) {
      write_scripts();
    } else {
      write_kinds(goal);
    }
    if (result_.files.empty()) return fail(*refusal_);
    if (refusal_)
      note(fmt::format("{} left out. The first: {}", count_of(left_out_, "shape"), refusal_->message));
    return std::move(result_);
  }

 private:
  [[nodiscard]] RankRequest request_for(std::size_t place) const {
    RankRequest request = request_;
    request.problem = shapes_[place].problem;
    return request;
  }

  void note(const std::string& sentence) { add_once(result_.notes, sentence); }

  void keep(Result<Export> part, const std::string& prefix, std::int64_t shapes) {
    if (!part) {
      left_out_ += shapes;
      if (!refusal_) refusal_ = part.error();
      return;
    }
    for (ExportFile& file : part->files)
      result_.files.push_back({.name = prefix + file.name, .text = std::move(file.text)});
    result_.configs.insert(result_.configs.end(), part->configs.begin(), part->configs.end());
    if (part->cover) return;  // Its notes would repeat for each layer.
    for (const std::string& sentence : part->notes) note(sentence);
  }

  [[nodiscard]] Result<Export> write_cover(std::span<const std::size_t> places, const CoverGoal& goal) const {
    // An option that suits the narrowest type suits the others.
    const std::size_t sample = *std::ranges::min_element(
        places, {}, [&](std::size_t place) { return bits_of(shapes_[place].problem.math_dtype()); });
    const auto request = prepare_export(estimator_->gpu, request_for(sample), options_);
    if (!request) return fail(request.error());
    const WorkloadCover cover = cover_workload(*estimator_, *request, shapes_, *plan_, places, goal, *run_);
    if (cover.members.empty()) return fail(ErrorCode::no_candidate, "pins", cover_text(cover));
    std::vector<ChosenConfig> chosen;
    chosen.reserve(cover.members.size());
    for (const CoverMember& member : cover.members) {
      chosen.push_back({.config = member.config,
                        .remark = fmt::format(
                            "{:.0f}% of the time: {}{}", 100 * member.seconds / cover.seconds,
                            shape_text(shapes_[member.costliest].problem),
                            member.shapes > 1 ? " and " + count_of(member.shapes - 1, "other shape") : "")});
    }
    auto written = write_export(estimator_->gpu, *request, chosen, options_, cover_text(cover));
    if (!written) return written;
    written->notes.insert(written->notes.begin(), cover_text(cover));
    if (request->pins.given[Parameter::split_k] && !request_.pins.given[Parameter::split_k])
      written->notes.emplace_back(
          "Split-K configs are left out. If your kernel has that parameter, name it, as in split_k=SPLIT_K.");
    return written;
  }

  void write_kinds(const CoverGoal& goal) {
    const std::vector<Places> kinds = group_by(shapes_, timed_, kind_of);
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      const Problem& problem = shapes_[kinds[i].front()].problem;
      const std::string prefix =
          fmt::format("{}_{}_{}_", i + 1, name_of(problem.dtype), name_of(problem.layout));
      keep(write_cover(kinds[i], goal), kinds.size() > 1 ? prefix : "", std::ssize(kinds[i]));
    }
  }

  void write_scripts() {
    const std::vector<Places> layers = group_by(shapes_, timed_, layer_of);
    for (std::size_t i = 0; i < std::min(layers.size(), kMostBenchScripts); ++i) {
      ExportOptions options = options_;
      options.tokens.clear();
      for (const std::size_t place : layers[i]) {
        if (options.tokens.size() < kMaxTokenCounts) options.tokens.push_back(shapes_[place].problem.m);
      }
      const RankRequest request = request_for(layers[i].front());
      keep(export_configs(*estimator_, request, options),
           layers.size() > 1 ? fmt::format("{}_n{}_k{}_", i + 1, request.problem.n, request.problem.k) : "",
           std::ssize(layers[i]));
    }
    if (layers.size() > kMostBenchScripts)
      note(fmt::format("These are the {} costliest of {} pairs of n and k.", kMostBenchScripts,
                       with_commas(std::ssize(layers))));
  }

  // Those that a GPU without fp8 refuses are among them, so that the error is the export's own.
  [[nodiscard]] Places dense_fp8(Scales scales) const {
    Places places;
    for (const std::size_t place : plan_->order) {
      const Problem& problem = shapes_[place].problem;
      const bool is_linear = problem.layout == Layout::rc && problem.batch == 1 && problem.groups == 1;
      if (is_linear && problem.dtype == DType::fp8 && problem.b_dtype == DType::fp8 &&
          problem.scales == scales)
        places.push_back(place);
    }
    return places;
  }

  void write_vllm_files() {
    Places places = dense_fp8(Scales::block);
    if (places.empty()) {
      places = dense_fp8(Scales::none);
      note(
          "These fp8 layers have no block scales. vLLM loads the files only for a checkpoint with 128x128 "
          "blocks.");
    }
    if (places.empty()) {
      refusal_ = Error{.code = ErrorCode::unsupported_type,
                       .field = "dtype",
                       .message =
                           "The vllm export is for vLLM's block-fp8 matmul, and this workload has no dense "
                           "fp8 layer. Give an fp8 or an unquantised model's config, or export for triton."};
    }
    const std::vector<Places> layers = group_by(shapes_, places, weights_of);
    std::vector<Result<Export>> parts(layers.size());
    (*run_)(layers.size(), [&](std::size_t i) {
      RankRequest request = request_for(layers[i].front());
      request.problem.accumulate = false;  // The file's name knows only n and k.
      if (request.problem.out_dtype == DType::fp8) request.problem.out_dtype = DType::bf16;
      parts[i] = export_configs(*estimator_, request, options_);
    });
    for (Result<Export>& part : parts) keep(std::move(part), "", 1);
    note(
        "vLLM looks for these files in vllm/model_executor/layers/quantization/utils/configs/. Experts run "
        "in its fused MoE kernel, which has files of another kind.");
    if (estimator_->gpu.driver_name.empty())
      note("The profile does not say what the driver calls this GPU, so device_name may differ.");
  }

  const Estimator* estimator_;
  RankRequest request_;
  std::span<const WorkShape> shapes_;
  const WorkloadPlan* plan_;
  ExportOptions options_;
  const ParallelFor* run_;
  std::span<const std::size_t> timed_;
  Export result_;
  std::optional<Error> refusal_;  // The first.
  std::int64_t left_out_ = 0;
};

}  // namespace

Result<Export> export_workload(const Estimator& estimator, const RankRequest& request,
                               std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                               const ExportOptions& options, const CoverGoal& goal, const ParallelFor& run) {
  return WorkloadExporter(estimator, request, shapes, plan, options, run).write(goal);
}

}  // namespace rooftile
