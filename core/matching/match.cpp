#include "core/matching/match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/strings.hpp"
#include "core/base/text.hpp"
#include "core/diagnose/wording.hpp"
#include "core/matching/config_check.hpp"
#include "core/matching/pairing.hpp"

namespace rooftile {
namespace {

// A product this far from its prediction may well have another shape. A short launch is slow for other
// reasons.
constexpr double kImplausiblyFast = 0.5;
constexpr double kImplausiblySlow = 6;
constexpr double kShortestSuspectS = 30e-6;

// The launches of one record that have one slot.
struct MatchedLaunches {
  std::int64_t calls = 0;
  std::int64_t graph_calls = 0;
  double seconds = 0;
  double gaps_s = 0;
  double parts = 0;
  MatchDoubt doubt = MatchDoubt::none;
  std::int64_t doubted = 0;
};

Engine engine_of(const ProfiledRun& run) {
  const auto is_sglangs = [](const RunKernel& kernel) {
    return contains(kernel.name, "sgl_") || contains(kernel.name, "sglang") ||
           contains(kernel.name, "create_flashinfer_kv_indices");
  };
  return std::ranges::any_of(run.kernels, is_sglangs) ? Engine::sglang : Engine::vllm;
}

// Of those whose count of layers holds most launches, the longest.
const TracedPass& typical_pass(std::span<const TracedPass> passes) {
  std::map<std::size_t, std::size_t> launches;
  const std::size_t most = std::ranges::max(
      passes | std::views::transform([](const TracedPass& pass) { return pass.layers.size(); }));
  for (const TracedPass& pass : passes) {
    const bool may_be_cut =
        pass.layers.size() < most && (&pass == &passes.front() || &pass == &passes.back());
    if (!may_be_cut) launches[pass.layers.size()] += pass.end - pass.first;
  }
  return *std::ranges::max_element(passes, {}, [&](const TracedPass& pass) {
    return std::pair(launches[pass.layers.size()], pass.end - pass.first);
  });
}

// The head has a row for each sequence.
bool has_one_sequence(const RunSequence& sequence, const TracedPass& pass,
                      std::span<const RunKernel> kernels) {
  for (std::size_t at = pass.end; at-- > pass.layers.back();) {
    const RunKernel& kernel = kernels[sequence.launches[at].record];
    if (kernel.type.job == KernelJob::gemm) return kernel.gemm && kernel.gemm->m == 1;
  }
  return false;
}

// "a prefill of 900 tokens in 2 sequences, beside a decode of 30 sequences"
std::string batch_text(const Step& step) {
  std::int64_t decoding = 0;
  for (const Sequences& some : step.batch) decoding += some.q_len == 1 ? some.count : 0;
  if (decoding == step.sequences()) decoding = 0;
  return fmt::format("a {} of {} in {}{}", name_of(step.phase), count_of(step.tokens() - decoding, "token"),
                     count_of(step.sequences() - decoding, "sequence"),
                     decoding > 0 ? ", beside a decode of " + count_of(decoding, "sequence") : "");
}

void scale_work(RunKernel& kernel, double part) {
  if (auto& work = kernel.match->work) *work = {work->operations * part, work->bytes * part};
  if (auto& time = kernel.predicted) {
    for (double* seconds : {&time->seconds, &time->low_s, &time->high_s}) *seconds *= part;
  }
}

bool has_suspect_time(const RunKernel& kernel) {
  if (!kernel.predicted || !kernel.type.multiplies()) return false;
  const double mean_s = mean_seconds(kernel).value_or(0);
  return mean_s < kImplausiblyFast * kernel.predicted->seconds ||
         mean_s > std::max(kImplausiblySlow * kernel.predicted->seconds, kShortestSuspectS);
}

// A shape that the trace records stands. If it is not the slot's, `diagnose` works out the rest from it.
RunKernel matched_kernel(RunKernel kernel, const Slot& slot, bool helps, const MatchedLaunches& own) {
  kernel.calls = own.calls;
  kernel.graph_calls = own.graph_calls;
  kernel.total_s = own.seconds;
  kernel.gaps_s = own.gaps_s;
  kernel.unfused_s = 0;
  kernel.match = {.operation = slot.match.operation, .helps = helps, .in_prefill = slot.match.in_prefill};
  if (helps) return kernel;
  if (kernel.type.job == KernelJob::other || slot.job == KernelJob::expert_gemm) kernel.type.job = slot.job;
  const auto& gemm = slot.shape.first;
  const bool is_slots =
      kernel.gemm && gemm && kernel.gemm->dtype.value_or(*gemm->dtype) == gemm->dtype &&
      std::tie(gemm->m, gemm->n, gemm->k) == std::tie(kernel.gemm->m, kernel.gemm->n, kernel.gemm->k);
  if (!kernel.has_shape() || is_slots) {
    kernel.match = slot.match;
    if (slot.match.work) std::tie(kernel.gemm, kernel.attention) = slot.shape;
    kernel.predicted = slot.predicted;
    scale_work(kernel, own.parts / static_cast<double>(own.calls));
    if (!is_slots && has_suspect_time(kernel)) kernel.match->doubt = MatchDoubt::time;
  } else if (kernel.gemm && slot.problem && !has_sizes_of(*kernel.gemm, *slot.problem)) {
    kernel.match->doubt = MatchDoubt::sizes;
  }
  // One layer's doubt is settled by the many that pair the same kernel plainly.
  if (4 * own.doubted >= own.calls) kernel.match->doubt = own.doubt;
  return kernel;
}

GpuCounts gpu_counts(const ProfiledRun& run, const RunSequence& sequence, const TracedModel& model) {
  return {.given = model.tensor_parallel,
          .traced = run.gpus[sequence.gpu].captured.ranks.value_or(std::ssize(run.gpus))};
}

// A warning, or nothing if every GPU's launches can be set against the config.
std::string why_not_matchable(const ProfiledRun& run, const TracedModel& model) {
  const ServedModel served = model.serve(engine_of(run), nullptr);
  for (const RunSequence& sequence : run.sequences) {
    const std::vector<TracedPass> passes = find_passes(sequence, run.kernels);
    if (passes.empty()) continue;
    const std::string why = why_not_whole_pass(served, gpu_counts(run, sequence, model), typical_pass(passes),
                                               sequence.launches, run.kernels);
    if (!why.empty())
      return fmt::format("The config is not used: {}. The trace is diagnosed without it.", why);
  }
  return {};
}

class Matcher {
 public:
  Matcher(ProfiledRun& run, const TracedModel& model) : run_(&run), model_(&model), engine_(engine_of(run)) {}

  // False if it has no pass. `estimator` is null if its GPU is not known.
  Result<bool> match(const RunSequence& sequence, const Hardware& hardware, const Estimator* estimator) {
    const std::vector<TracedPass> passes = find_passes(sequence, run_->kernels);
    if (passes.empty()) return false;
    const bool some_replay = std::ranges::any_of(
        passes, [&](const TracedPass& pass) { return sequence.launches[pass.layers.front()].graph != 0; });
    const auto batch_in = [&](const TracedPass& pass) {
      PassBatch batch = batch_of(signs_of(sequence, pass, some_replay), model_->traffic);
      if (batch.known == BatchKnown::tokens && batch.step().tokens() > 1 &&
          has_one_sequence(sequence, pass, run_->kernels))
        batch.known = BatchKnown::mean_lengths;
      return batch;
    };
    const TracedPass& typical = typical_pass(passes);
    const GpuCounts gpus = gpu_counts(*run_, sequence, *model_);
    const auto checked =
        check_model(model_->serve(engine_, estimator != nullptr ? &estimator->gpu : nullptr), gpus, typical,
                    batch_in(typical).phase, sequence.launches, run_->kernels);
    if (!checked) return fail(checked.error());
    if (!checked->note.empty()) add_once(notes_, checked->note);
    if (checked->knows_gpus && hardware.gpu)
      run_->config.moe_command = model_->moe_command(checked->served, hardware);

    std::optional<StepTimer> timer;
    if (estimator != nullptr)
      timer.emplace(*estimator, RankRequest{.family = Family::library}, ExpertKernel::engine_default);
    std::map<PassBatch, PassSlots> slots;
    for (const TracedPass& pass : passes) {
      // The trace may start or end within a pass.
      const bool is_cut =
          pass.layers.size() < typical.layers.size() && (&pass == &passes.front() || &pass == &passes.back());
      if (pass.layers.size() != typical.layers.size() && !is_cut) {
        ++other_passes_;
        continue;
      }
      PassBatch batch = batch_in(pass);
      note_batch(batch);
      if (!checked->knows_gpus) batch.known = BatchKnown::nothing;
      if (!slots.contains(batch)) {
        auto listed = list_slots(checked->served, batch, timer ? &*timer : nullptr);
        if (!listed) return fail(listed.error());
        slots.emplace(batch, *std::move(listed));
      }
      match_pass(sequence, pass, slots.at(batch),
                 &pass == &passes.front() ? typical.layers.size() - pass.layers.size() : 0);
    }
    for (const auto& [key, own] : std::exchange(found_, {})) {
      const auto& [record, slot, helps] = key;
      matched_.push_back(matched_kernel(run_->kernels[record], *slot, helps, own));
      take_out(run_->kernels[record], own);
    }
    layers_ = std::ssize(typical.layers);
    return true;
  }

  void finish() && {
    std::erase_if(run_->kernels, [](const RunKernel& kernel) { return kernel.calls == 0; });
    run_->kernels.insert(run_->kernels.end(), std::make_move_iterator(matched_.begin()),
                         std::make_move_iterator(matched_.end()));
    run_->sequences.clear();
    run_->match_notes = {opening_note()};
    run_->match_notes.insert(run_->match_notes.end(), notes_.begin(), notes_.end());
    if (model_->traffic != Traffic{} && !took_traffic_) {
      run_->match_notes.emplace_back(
          "No step is of the kind that you described: --batch and --context are for decode, and --prompts is "
          "for prefill.");
    }
    if (other_passes_ > 0) {
      run_->match_notes.push_back(
          fmt::format("Left unmatched: {} with another count of layers.", count_of(other_passes_, "step")));
    }
  }

 private:
  [[nodiscard]] PassSigns signs_of(const RunSequence& sequence, const TracedPass& pass,
                                   bool some_replay) const {
    PassSigns signs{.annotations = pass.annotations,
                    .is_replayed = sequence.launches[pass.layers.front()].graph != 0,
                    .others_replay = some_replay};
    // Up to the last layer's attention, so that the head is not among them.
    for (std::size_t at = pass.first; at < pass.layers.back() && !signs.tokens; ++at) {
      const RunKernel& kernel = run_->kernels[sequence.launches[at].record];
      // vLLM's write to the cache has a block for each token.
      const std::int64_t blocks = contains(kernel.name, "reshape_and_cache") ? kernel.geometry.grid[0] : 0;
      const std::int64_t tokens = kernel.gemm ? kernel.gemm->m : blocks;
      if (tokens > 0 && tokens <= kMaxContext) signs.tokens = tokens;
    }
    return signs;
  }

  // `missed` layers ran before the trace started.
  void match_pass(const RunSequence& sequence, const TracedPass& pass, const PassSlots& slots,
                  std::size_t missed) {
    for (std::size_t i = 0; i <= pass.layers.size(); ++i) {
      const std::size_t first = i == 0 ? pass.first : pass.layers[i - 1];
      const auto launches = std::span(sequence.launches)
                                .subspan(first, (i < pass.layers.size() ? pass.layers[i] : pass.end) - first);
      const auto pairings = pair_launches(launches, run_->kernels, slots, slots.segment(i + missed));
      for (std::size_t at = 0; at < launches.size(); ++at) {
        const Pairing& pairing = pairings[at];
        if (!pairing.slot) continue;
        const TracedLaunch& launch = launches[at];
        MatchedLaunches& own = found_[{launch.record, &slots.distinct[*pairing.slot], pairing.helps}];
        ++own.calls;
        own.graph_calls += launch.graph != 0 ? 1 : 0;
        own.seconds += launch.seconds;
        own.gaps_s += launch.idle_s > kPauseS ? 0 : launch.idle_s;
        own.parts += pairing.part;
        if (pairing.doubt == MatchDoubt::none) continue;
        own.doubt = pairing.doubt;
        ++own.doubted;
      }
    }
  }

  static void take_out(RunKernel& kernel, const MatchedLaunches& own) {
    kernel.calls -= own.calls;
    kernel.graph_calls -= own.graph_calls;
    kernel.total_s = std::max(kernel.total_s.value_or(0) - own.seconds, 0.0);
    kernel.gaps_s = std::max(kernel.gaps_s.value_or(0) - own.gaps_s, 0.0);
  }

  void note_batch(const PassBatch& batch) {
    constexpr std::array<std::string_view, 4> kMissing{
        "The trace does not give a step's batch, so its kernels have their operations but no shapes. Give "
        "--batch and --context for decode, or --prompts for prefill.",
        "The trace gives a step's tokens but not its sequences, so attention and the head have no shapes. "
        "Give --prompts for prefill, or --batch and --context for decode.",
        "The trace does not give the context of the sequences that decode, so attention has no shape. Give "
        "--context.",
        "The trace gives only the sum of the prompts' lengths, so they are taken to be equal, with nothing "
        "cached. Give --prompts if they are not."};
    ++passes_;
    took_traffic_ = took_traffic_ || batch.from_user;
    if (batch.known != BatchKnown::lengths)
      add_once(notes_, std::string(kMissing[static_cast<std::size_t>(batch.known)]));
    if (batch.overrules_trace)
      add_once(notes_,
               "The batch that you gave has another count of tokens than the trace shows. Yours is used.");
    if (!largest_ ||
        std::pair(batch.step().tokens(), batch.known) > std::pair(largest_->step().tokens(), largest_->known))
      largest_ = batch;
  }

  [[nodiscard]] std::string opening_note() const {
    double all_s = 0;
    double matched_s = 0;
    double doubted_s = 0;
    for (const RunKernel& kernel : run_->kernels) {
      const double seconds = kernel.total_s.value_or(0);
      all_s += seconds;
      matched_s += kernel.match ? seconds : 0;
      doubted_s += kernel.match && kernel.match->doubt != MatchDoubt::none ? seconds : 0;
    }
    const auto share = [&](double seconds) { return percent_of(all_s > 0 ? seconds / all_s : 0); };
    std::string text =
        fmt::format("The config's {} fit {} of the trace, and {} of kernel time is matched to them{}.",
                    count_of(layers_, "layer"), count_of(passes_, "step"), share(matched_s),
                    doubted_s > 0 ? fmt::format(", {} in doubt", share(doubted_s)) : "");
    if (largest_->known == BatchKnown::nothing) return text;
    const Step step = largest_->step();
    const std::string size = largest_->known == BatchKnown::tokens ? count_of(step.tokens(), "token")
                             : step.phase == Phase::decode && largest_->known == BatchKnown::lengths
                                 ? "a " + step_text(step)
                                 : batch_text(step);
    return text + fmt::format(" By {}, the {}step is {}.", largest_->from_user ? "your options" : "the trace",
                              passes_ > 1 ? "largest " : "", size);
  }

  ProfiledRun* run_;
  const TracedModel* model_;
  Engine engine_;
  // Of the sequence that is being matched: by record, slot, and whether it only helps.
  std::map<std::tuple<std::uint32_t, const Slot*, bool>, MatchedLaunches> found_;
  std::vector<RunKernel> matched_;
  std::vector<std::string> notes_;
  std::optional<PassBatch> largest_;
  bool took_traffic_ = false;
  std::int64_t layers_ = 0;
  std::int64_t passes_ = 0;
  std::int64_t other_passes_ = 0;
};

}  // namespace

Result<ProfiledRun> match_to_model(ProfiledRun run, const TracedModel& model,
                                   const DiagnoseOptions& options) {
  if (run.sequences.empty()) {
    return fail(ErrorCode::bad_input, "files",
                "A config is matched by the order of the launches, which only a trace has. Give one from "
                "PyTorch, Nsight Systems or rocprof, or leave the config out.");
  }
  KernelClassifier classifier;
  for (RunKernel& kernel : run.kernels) kernel.type = classifier(kernel);
  run.config.is_given = true;
  if (std::string warning = why_not_matchable(run, model); !warning.empty()) {
    run.warnings.push_back(std::move(warning));
    return run;
  }
  Matcher matcher(run, model);
  bool has_passes = false;
  for (const RunSequence& sequence : run.sequences) {
    std::vector<std::string> warnings;  // `diagnose` gives them.
    const auto hardware =
        identify_hardware(run.gpus[sequence.gpu].captured, true, options.catalogue, options.device, warnings);
    if (!hardware) return fail(hardware.error());
    std::optional<Estimator> estimator;
    if (hardware->profile && options.model != nullptr) {
      if (auto made = make_estimator(*hardware->profile, *options.model)) estimator = *std::move(made);
    }
    const auto matched = matcher.match(sequence, *hardware, estimator ? &*estimator : nullptr);
    if (!matched) return fail(matched.error());
    has_passes = has_passes || *matched;
  }
  if (!has_passes) {
    return fail(
        ErrorCode::bad_input, "files",
        fmt::format("The config does not fit the trace: it gives {}, and the trace has 0 launches of an "
                    "attention kernel. Give a trace of a serving engine, or leave the config out.",
                    count_of(model.serve(Engine::vllm, nullptr).model->layers, "layer")));
  }
  std::move(matcher).finish();
  return run;
}

}  // namespace rooftile
