#include "core/search/moe_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/text.hpp"
#include "core/ops/moe/default_kernel.hpp"
#include "core/ops/moe/exports/writers.hpp"
#include "core/ops/moe/kernel.hpp"
#include "core/ops/moe/predict.hpp"
#include "core/search/config_sets.hpp"
#include "rooftile/search/moe.hpp"

namespace rooftile {
namespace {

class MoeExporter {
 public:
  MoeExporter(const Estimator& estimator, const MoeRequest& request, const MoeCheckpoint& checkpoint,
              std::vector<std::int64_t> counts)
      : estimator_(&estimator), request_(request), checkpoint_(checkpoint), counts_(std::move(counts)) {}

  [[nodiscard]] Result<Export> write_file(const ExportOptions& options) const {
    Export result{.notes = estimator_->warnings, .variable = std::string(moe_folder_variable(engine()))};
    const auto entries = choose_entries(options, result);
    if (!entries) return fail(entries.error());
    const std::string path =
        moe_file_path(gpu(), request_.layer, checkpoint_, request_.kernel.triton_release);
    result.files = {{.name = path, .text = moe_file_text(gpu(), request_.layer, *entries)}};
    if (engine() == Engine::sglang && options.several_files) {
      // Whoever asks for few configs wants less compiling, so the down GEMM gets no further ones.
      const auto down = result.cover ? entries : choose_down_entries(*entries);
      if (!down) return fail(down.error());
      result.files.push_back(
          {.name = down_file_path(path), .text = moe_file_text(gpu(), request_.layer, *down)});
    }
    FileGains gains{.file = path};
    for (const auto& [tokens, config] : *entries) {
      add_once(result.configs, config);
      gains.entries.push_back(gain_of(at(tokens), config));
    }
    result.gains = {std::move(gains)};
    result.notes.push_back(moe_folder_note(engine()));
    add_conditions(result);
    if (auto note = library_note(result.gains.front().entries)) result.notes.push_back(*std::move(note));
    if (auto doubt = device_name_doubt(engine(), gpu())) result.notes.push_back(*std::move(doubt));
    return result;
  }

  [[nodiscard]] Result<Export> write_short_lists(const ExportOptions& options) const {
    if (const auto timed = check_tuner_times(request_.layer); !timed) return fail(timed.error());
    if (options.loss) {
      return fail(ErrorCode::bad_input, "max_loss",
                  "A short list has a length, and no loss. Give --top, or leave the loss out.");
    }
    Export result{.notes = estimator_->warnings};
    std::vector<ShortList> lists;
    std::int64_t timings = 0;
    for (const std::int64_t tokens : counts_) {
      MoeRequest request = at(tokens);
      request.top = options.most_configs.value_or(kUsualShortList);
      const auto listed = shortlist(*estimator_, request);
      if (!listed) return fail(listed.error());
      ShortList& list =
          lists.emplace_back(ShortList{.tokens = tokens, .default_config = default_config(request)});
      for (const Timed& timed : *listed) {
        list.configs.push_back(timed.config);
        add_once(result.configs, timed.config);
      }
      timings += std::ssize(*listed);
    }
    result.files = {moe_tuner_script(gpu(), request_.layer, checkpoint_, lists)};
    result.notes.push_back(fmt::format(
        "On the GPU, where {0} is installed, run `python moe_tuner.py CHECKOUT{1} -o tuned/`, with a "
        "checkout of the same release of {0}. Its tuner then takes {2} at {3}, and the default rule's. The "
        "script "
        "writes the fastest as the MoE file, and prints the variable that loads it.",
        title_of(engine()), engine() == Engine::sglang ? " --model MODEL" : "", count_of(timings, "timing"),
        count_of(std::ssize(counts_), "batch size")));
    if (!request_.layer.gated)
      result.notes.emplace_back(
          "The tuner knows only gated experts, so it times a first GEMM twice as wide.");
    add_conditions(result);
    return result;
  }

 private:
  [[nodiscard]] const Gpu& gpu() const { return estimator_->gpu; }
  [[nodiscard]] Engine engine() const { return request_.layer.engine; }

  [[nodiscard]] MoeRequest at(std::int64_t tokens) const {
    MoeRequest request = request_;
    request.layer.tokens = tokens;
    return request;
  }

  [[nodiscard]] Config default_config(const MoeRequest& request) const {
    return MoeKernel(gpu(), request).complete({});
  }

  [[nodiscard]] Result<std::vector<TokenEntry>> choose_entries(const ExportOptions& options,
                                                               Export& result) const {
    std::vector<TokenEntry> entries;
    if (options.loss || options.most_configs) {
      auto cover =
          cover_tokens(*estimator_, request_, counts_, options.loss.value_or(0), options.most_configs);
      if (!cover) return fail(cover.error());
      for (const CoverPoint& point : cover->points)
        entries.push_back({.tokens = point.tokens, .config = cover->configs[point.config]});
      result.notes.push_back(cover_text(*cover));
      result.cover = *std::move(cover);
      return entries;
    }
    for (const std::int64_t tokens : counts_) {
      MoeRequest request = at(tokens);
      request.top = 1;
      const auto best = shortlist(*estimator_, request);
      if (!best) return fail(best.error());
      entries.push_back({.tokens = tokens, .config = best->front().config});
    }
    return entries;
  }

  // Both GEMMs read one list of rows, which is padded to block_m, so SGLang needs that to be the same. The
  // main file stays the best for both, since older releases read no other.
  [[nodiscard]] Result<std::vector<TokenEntry>> choose_down_entries(std::vector<TokenEntry> entries) const {
    for (auto& [tokens, config] : entries) {
      MoeRequest request = at(tokens);
      request.layer.part = MoePart::down;
      request.pins.set(Parameter::block_m, config.block_m);
      request.top = 1;
      const auto best = shortlist(*estimator_, request);
      if (!best) return fail(best.error());
      config = best->front().config;
    }
    return entries;
  }

  [[nodiscard]] ExportGain gain_of(const MoeRequest& request, const Config& chosen) const {
    const Config usual = default_config(request);
    const std::vector<double> times = time_configs(*estimator_, request, std::vector{chosen, usual});
    const bool launches = MoeKernel(gpu(), request).verdict(usual) != Verdict::fails;
    return {.tokens = request.layer.tokens,
            .chosen = {.config = chosen, .seconds = times[0]},
            .default_config = usual,
            .default_s = launches ? std::optional(times[1]) : std::nullopt};
  }

  // The gains are over the Triton kernel's default config, which is not what every user starts from.
  [[nodiscard]] std::optional<std::string> library_note(std::span<const ExportGain> gains) const {
    if (default_expert_family(gpu(), request_.layer) != Family::library) return std::nullopt;
    const auto faster = std::ranges::count_if(gains, [&](const ExportGain& gain) {
      const auto library = shortlist(
          *estimator_, MoeRequest{.layer = at(gain.tokens).layer, .family = Family::library, .top = 1});
      return library && library->front().seconds < gain.chosen.seconds;
    });
    return fmt::format(
        "By default {} runs these experts on a library's kernel, which is predicted to beat this file at {} "
        "of "
        "its {} batch sizes. Time both before you switch.",
        title_of(engine()), faster, gains.size());
  }

  void add_conditions(Export& result) const {
    for (std::string& note : moe_file_conditions(gpu(), request_.layer, checkpoint_))
      result.notes.push_back(std::move(note));
  }

  const Estimator* estimator_;
  MoeRequest request_;
  MoeCheckpoint checkpoint_;
  std::vector<std::int64_t> counts_;
};

}  // namespace

std::vector<std::int64_t> with_engine_token_counts(std::span<const std::int64_t> tokens) {
  std::vector<std::int64_t> counts = engine_token_counts();
  counts.insert(counts.end(), tokens.begin(), tokens.end());
  return counts;
}

Result<void> pin_to_scale_block(Pins& pins, std::int64_t block_k) {
  if (block_k >= kScaleBlock) return {};
  if (pins.values.block_k > block_k) {
    return fail(ErrorCode::bad_input, "pins",
                fmt::format("block_k is pinned to {0}, but a scale of this model covers {1} elements. Pin "
                            "block_k to {1} or less.",
                            pins.values.block_k, block_k));
  }
  if (!pins.given[Parameter::block_k]) pins.set(Parameter::block_k, static_cast<int>(block_k));
  return {};
}

Result<void> keep_within_blocks(const MoeCheckpoint& checkpoint, MoeRequest& request) {
  if (request.layer.scales != Scales::block) return {};
  return pin_to_scale_block(request.pins, checkpoint.block_k);
}

Result<Export> export_moe(const Estimator& estimator, MoeRequest request, const ExportOptions& options,
                          const MoeCheckpoint& checkpoint) {
  const std::optional<Engine> engine = engine_of(options.target);
  if (!engine) {
    return fail(
        ErrorCode::bad_input, "target",
        fmt::format(
            "The {} export is for a GEMM. Export an MoE layer for triton, vllm, sglang, vllm-tuner or "
            "sglang-tuner, or as csv or json.",
            name_of(options.target)));
  }
  auto counts = distinct_counts(with_engine_token_counts(options.tokens));
  if (!counts) return fail(counts.error());
  MoeLayer& layer = request.layer;
  layer.engine = *engine;
  layer.part = MoePart::layer;
  layer.tokens = counts->back();
  const auto ready = validate(layer)
                         .and_then([&] { return check_loads_file(estimator.gpu, layer, checkpoint); })
                         .and_then([&] { return check_shard(layer); })
                         .and_then([&] { return keep_within_blocks(checkpoint, request); });
  if (!ready) return fail(ready.error());
  if (request.family != Family::triton) {
    return fail(
        ErrorCode::bad_input, "family",
        fmt::format("The {} export holds triton configs, but the family is {}. Leave the family out, or "
                    "export this one as csv or json.",
                    name_of(options.target), name_of(request.family)));
  }
  const MoeExporter exporter(estimator, request, checkpoint, *std::move(counts));
  return is_tuner(options.target) ? exporter.write_short_lists(options) : exporter.write_file(options);
}

}  // namespace rooftile
