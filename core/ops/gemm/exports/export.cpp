#include "core/ops/gemm/exports/export.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/ops/gemm/exports/writers.hpp"

namespace rooftile {
namespace {

struct Choice {
  std::vector<ChosenConfig> configs;
  std::optional<Cover> cover;
  std::vector<std::string> notes;
};

Result<void> check_family(ExportTarget target, const Gpu& gpu, const RankRequest& request) {
  const Family implied = implied_family(target, gpu, request.problem);
  const bool is_cutlass = request.family == Family::cutlass2 || request.family == Family::cutlass3;
  if (target == ExportTarget::cutlass ? is_cutlass : request.family == implied) return {};
  return fail(
      ErrorCode::bad_input, "family",
      fmt::format("The {} export holds {} configs, but the family is {}. Leave the family out, or export "
                  "this one as csv or json.",
                  name_of(target),
                  target == ExportTarget::cutlass ? "cutlass2 or cutlass3" : name_of(implied),
                  name_of(request.family)));
}

// Triton's num_ctas divides one tile among a cluster's blocks, whereas here each block has a whole tile.
Result<void> check_triton_pins(const RankRequest& request) {
  if (request.family != Family::triton) return {};
  const Config& pinned = request.pins.values;
  for (const Parameter side : {Parameter::cluster_m, Parameter::cluster_n}) {
    if (pinned.*field_of(side) <= 1) continue;
    return fail(
        ErrorCode::bad_input, "pins",
        fmt::format("{} is pinned to {}, but a Triton config cannot give each block of a cluster its own "
                    "tile. Remove that pin.",
                    name_of(side), pinned.*field_of(side)));
  }
  if (pinned.schedule == Schedule{}) return {};
  return fail(ErrorCode::bad_input, "pins",
              "A schedule is pinned, but a Triton config has none. Remove that pin.");
}

// Comes first, since no change of type could help.
Result<void> check_gpu(ExportTarget target, const Gpu& gpu) {
  if (target != ExportTarget::vllm || gpu.supports(DType::fp8)) return {};
  return fail(
      ErrorCode::unsupported_type, "device",
      fmt::format("The vllm export is for vLLM's block-fp8 matmul, and the {} has no fp8 units. Choose a "
                  "GPU that has them, or export for triton in {}.",
                  gpu.name, name_of(gpu.default_dtype())));
}

Result<void> prepare(const ExportOptions& options, RankRequest& request) {
  switch (options.target) {
    case ExportTarget::triton:
      return for_kernel(request, options.names).map([&](const RankRequest& own) { request = own; });
    case ExportTarget::triton_bench:
      return prepare_triton_bench(request);
    case ExportTarget::vllm:
      if (request.split_k)
        return fail(ErrorCode::bad_input, "split_k", "vLLM's kernel does not split K. Leave --split-k out.");
      return prepare_vllm(request);
    case ExportTarget::ck:
      return prepare_ck(request);
    case ExportTarget::cutlass:
      break;
  }
  return {};
}

// Exports are ASCII, so that they survive any editor and locale.
std::string ascii_duration(double seconds) {
  constexpr std::string_view kMicro = "µ";
  std::string text = format_duration(seconds);
  if (const std::size_t at = text.find(kMicro); at != std::string::npos) text.replace(at, kMicro.size(), "u");
  return text;
}

Result<Choice> choose_top(const Estimator& estimator, const RankRequest& request) {
  auto ranking = rank(estimator, request);
  if (!ranking) return fail(ranking.error());
  Choice choice{.notes = std::move(ranking->warnings)};
  if (ranking->split_k_gain) choice.notes.push_back(split_k_note(*ranking->split_k_gain));
  for (const RankedConfig& ranked : ranking->configs) {
    std::string remark = "about " + ascii_duration(ranked.prediction.seconds);
    if (ranked.fit.verdict == Verdict::borderline) {
      remark += "; may not launch";
      choice.notes.push_back(
          fmt::format("{} may not launch: {}.", config_text(ranked.config), ranked.fit.reason));
    }
    choice.configs.push_back({.config = ranked.config, .remark = std::move(remark)});
  }
  return choice;
}

Result<Choice> choose_cover(const Estimator& estimator, const RankRequest& request,
                            std::span<const std::int64_t> tokens, double loss,
                            std::optional<std::int64_t> most_configs) {
  auto cover = cover_tokens(estimator, request, tokens, loss, most_configs);
  if (!cover) return fail(cover.error());
  Choice choice{.notes = estimator.warnings};
  choice.notes.push_back(cover_text(*cover));
  if (cover->split_k_gain) choice.notes.push_back(split_k_note(*cover->split_k_gain));
  for (std::size_t i = 0; i < cover->configs.size(); ++i) {
    choice.configs.push_back({.config = cover->configs[i], .remark = "serves " + serves_text(*cover, i)});
  }
  choice.cover = std::move(*cover);
  return choice;
}

Result<Choice> choose(const Estimator& estimator, const RankRequest& request, const ExportOptions& options) {
  if (options.target == ExportTarget::vllm) {
    return choose_cover(estimator, request, options.tokens.empty() ? vllm_token_counts() : options.tokens,
                        options.loss.value_or(0), options.most_configs);
  }
  if (!options.tokens.empty()) {
    return choose_cover(estimator, request, options.tokens,
                        options.loss.value_or(usual_loss(options.most_configs)), options.most_configs);
  }
  if (options.loss) {
    return fail(
        ErrorCode::bad_input, "max_loss",
        "A loss applies to a range of token counts, and none is given. Give the token counts, or leave "
        "the loss out.");
  }
  return choose_top(estimator, request);
}

// The kernel has a constant for split-K only if its configs may split.
ExportOptions options_for(const RankRequest& request, ExportOptions options) {
  if (!request.split_k && request.pins.values.split_k <= 1) options.names.split_k.clear();
  return options;
}

Result<Export> write(const ExportInput& input) {
  constexpr EnumArray<ExportTarget, Result<Export> (*)(const ExportInput&)> kWriters{
      {write_triton, write_triton_bench, write_vllm, write_cutlass, write_ck}};
  auto written = kWriters[input.options.target](input);
  if (!written) return written;
  written->configs.resize(input.configs.size());
  std::ranges::transform(input.configs, written->configs.begin(), &ChosenConfig::config);
  return written;
}

}  // namespace

Family implied_family(ExportTarget target, const Gpu& gpu, const Problem& problem) {
  if (target == ExportTarget::ck) return Family::ck;
  if (target != ExportTarget::cutlass) return Family::triton;
  const KernelOptions kernel;
  const Job job{.gpu = gpu, .problem = problem, .kernel = kernel};
  return rules_of(Family::cutlass3).check_support(job) ? Family::cutlass3 : Family::cutlass2;
}

Result<RankRequest> for_kernel(RankRequest request, const ParameterNames& names) {
  if (auto valid = validate(names); !valid) return fail(valid.error());
  Pins& pins = request.pins;
  if (names.group_m.empty() && !pins.given[Parameter::group_m]) pins.set(Parameter::group_m, 1);
  request.split_k = request.split_k || names.names_split_k;
  if (!names.split_k.empty()) return request;
  if (request.split_k || pins.values.split_k > 1) {
    return fail(
        ErrorCode::bad_input, "names",
        "Configs are to split K, but the kernel has no parameter for it. Name it, as in split_k=SPLIT_K.");
  }
  pins.set(Parameter::split_k, 1);
  return request;
}

std::string split_k_note(const SplitKGain& gain) {
  return gain.text + " If your kernel can split K, add --split-k.";
}

DType implied_dtype(ExportTarget target, const Gpu& gpu) {
  return target == ExportTarget::vllm ? DType::fp8 : gpu.default_dtype();
}

Result<RankRequest> prepare_export(const Gpu& gpu, RankRequest request, const ExportOptions& options) {
  return validate(request.problem)
      .and_then([&] { return check_family(options.target, gpu, request); })
      .and_then([&] { return check_gpu(options.target, gpu); })
      .and_then([&] { return check_triton_pins(request); })
      .and_then([&] { return prepare(options, request); })
      .map([&] { return request; });
}

Result<Export> write_export(const Gpu& gpu, const RankRequest& request, std::span<const ChosenConfig> configs,
                            const ExportOptions& options, std::string_view workload) {
  const Job job{.gpu = gpu, .problem = request.problem, .kernel = request.kernel};
  return write({.job = job,
                .family = request.family,
                .configs = configs,
                .options = options_for(request, options),
                .cover = std::nullopt,
                .workload = workload});
}

Result<Export> export_configs(const Estimator& estimator, const RankRequest& request,
                              const ExportOptions& options) {
  auto prepared = prepare_export(estimator.gpu, request, options);
  if (!prepared) return fail(prepared.error());
  auto choice = choose(estimator, *prepared, options);
  if (!choice) return fail(choice.error());

  // Where a writer needs one m, as for a profiler's command, a cover's largest stands for the range.
  if (choice->cover) prepared->problem.m = choice->cover->points.back().tokens;
  const Job job{.gpu = estimator.gpu, .problem = prepared->problem, .kernel = prepared->kernel};
  auto written = write({.job = job,
                        .family = prepared->family,
                        .configs = choice->configs,
                        .options = options_for(*prepared, options),
                        .cover = choice->cover});
  if (!written) return written;
  written->notes.insert(written->notes.begin(), choice->notes.begin(), choice->notes.end());
  written->cover = std::move(choice->cover);
  return written;
}

}  // namespace rooftile
