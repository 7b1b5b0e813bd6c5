#include "core/calibrate/fitter/fit_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/base/lists.hpp"
#include "core/calibrate/fitter/train.hpp"
#include "core/calibrate/least_squares.hpp"

namespace rooftile {
namespace {

// A library's kernels are chosen again between rounds.
constexpr int kRounds = 3;
constexpr int kStepsPerRound = 4;

// How far each level may move a parameter, in units of its prior's sigma.
enum class Tier : std::uint8_t { shared, family, vendor, architecture, timed_gpu };

double prior_scale(Tier tier, Varies varies) {
  const bool hardware = varies == Varies::hardware || varies == Varies::both;
  const bool software = varies == Varies::software || varies == Varies::both;
  switch (tier) {
    case Tier::shared:
      return 1;
    case Tier::family:
      return hardware && !software ? 0.15 : 0.5;
    case Tier::vendor:
    case Tier::architecture:
      return hardware ? 0.35 : 0.1;
    case Tier::timed_gpu:
      break;
  }
  return varies == Varies::setup ? 0.8 : 0.25;
}

Level level_of(Tier tier) {
  std::vector<double> sigmas;
  for (const ParameterSpec& spec : gemm_operation().parameters)
    sigmas.push_back(spec.prior_sigma * prior_scale(tier, spec.varies));
  return Level(std::move(sigmas));
}

// The levels of a model, by tier and name.
class Levels {
 public:
  std::vector<std::size_t> of(const TimingSet& set, const Gpu& gpu) {
    const std::string family(name_of(set.family()));
    return {find(Tier::shared, ""), find(Tier::family, family),
            find(Tier::vendor, std::string(name_of(gpu.arch.vendor))),
            find(Tier::architecture, gpu.arch.name), find(Tier::timed_gpu, family + " " + gpu.id)};
  }

  std::vector<Level> levels;

 private:
  std::size_t find(Tier tier, const std::string& name) {
    const auto [entry, is_new] = positions_.try_emplace({tier, name}, levels.size());
    if (is_new) levels.push_back(level_of(tier));
    return entry->second;
  }

  std::map<std::pair<Tier, std::string>, std::size_t> positions_;
};

// Four digits are more than the timings earn.
Factors rounded(Factors factors) {
  for (double& factor : factors) factor = std::stod(fmt::format("{:.4g}", factor));
  return factors;
}

std::vector<const Case*> pointers_to(const std::vector<Case>& cases) {
  std::vector<const Case*> pointers;
  pointers.reserve(cases.size());
  for (const Case& one : cases) pointers.push_back(&one);
  return pointers;
}

// How much a set counts. A model this simple errs in the same way on many rows, so that grows slowly with
// size.
double set_weight(const TimingSet& set) {
  double worth = 0;
  for (const Case& one : set.cases) worth += std::pow(static_cast<double>(one.seconds.size()), 0.75);
  return std::sqrt(worth);
}

void add_timed_gpu(Model& model, const TimingSet& set, const Gpu& gpu) {
  TimedGpu* timed = timed_gpu_of(model, set);
  if (timed == nullptr) {
    timed = &model.timed_gpus.emplace_back(
        TimedGpu{.family = std::string(name_of(set.family())),
                 .device_id = gpu.id,
                 .device_name = gpu.name,
                 .arch = gpu.arch,
                 .fp16_flops_per_cycle = gpu.ops_per_cycle(DType::fp16, DType::fp32),
                 .sms = gpu.sms,
                 .clock_hz = gpu.clock_hz,
                 .dram_bytes_per_s = gpu.dram_bytes_per_s});
  }
  add_once(timed->credits, set.credit);
  for (const Case& one : set.cases) add_once(timed->dtypes, one.request.problem.dtype);
}

void choose_library_kernels(const Model& model, const Profile& profile, std::span<Case> cases) {
  const Estimator estimator = make_estimator(profile, model).value();
  for (Case& one : cases) choose_library_kernel(estimator, one);
}

// Tries each range of tiles with a quick fit to a sample, and keeps the one that explains it best.
void choose_library_tiles(const TimingSet& set, Model& model) {
  constexpr std::size_t kSample = 300;
  constexpr double kCaseWeight = 100;
  // A narrower one must do clearly better, as it commits the model to more on other GPUs.
  constexpr double kClearGain = 0.8;
  constexpr std::array<LibraryTileRange, 5> kRanges{{{},
                                                     {.max_splits = 1},
                                                     {.min_side = 64},
                                                     {.min_side = 64, .max_splits = 1},
                                                     {.min_side = 128, .max_side = 128, .max_splits = 1}}};
  std::vector<Case> sample;
  for (std::size_t i = 0; i < set.cases.size(); i += 1 + (set.cases.size() / kSample))
    sample.push_back(set.cases[i]);

  TimedGpu& timed = *timed_gpu_of(model, set);
  LibraryTileRange best;
  double best_loss = std::numeric_limits<double>::infinity();
  for (const LibraryTileRange& range : kRanges) {
    timed.library_tiles = range;
    choose_library_kernels(model, set.profile, sample);
    const TimingGroup group{.cases = pointers_to(sample),
                            .base = FittedParameters(model),
                            .levels = {0},
                            .case_weight = kCaseWeight};
    Level level = level_of(Tier::shared);
    const double loss = fit_levels({&group, 1}, {&level, 1}, kStepsPerRound);
    if (loss >= kClearGain * best_loss) continue;
    best = range;
    best_loss = loss;
  }
  timed.library_tiles = best;
}

// Sizes were chosen by cross-validation, within what ranking's speed allows.
Hyperparameters hyperparameters_for(Family family) {
  if (!has_known_tile(family)) {
    return {.hidden_widths = {64, 32},
            .bound = 2,
            .shared_steps = 10000,
            .own_steps = 16000,
            .weight_decay = 0.05F};
  }
  if (family == Family::triton) {
    return {.hidden_widths = {48, 24},
            .bound = 1.8F,
            .shared_steps = 18000,
            .own_steps = 6000,
            .weight_decay = 0.15F,
            .pick_weight = 0.35F};
  }
  return {.hidden_widths = {16},
          .bound = 1.35F,
          .shared_steps = 1000,
          .own_steps = 1000,
          .weight_decay = 0.3F,
          .pick_weight = 0.3F};
}

// A network learns the quirks of a few problems as readily as the GPU's, so with few it gets a tighter bound.
Correction shrunk(Correction correction, double problems) {
  constexpr double kHalfTrustProblems = 15;
  const double trust = problems / (problems + kHalfTrustProblems);
  correction.bound = static_cast<float>(std::round(100 * (1 + ((correction.bound - 1) * trust))) / 100);
  return correction;
}

}  // namespace

Result<TimingSet> make_timing_set(std::string name, std::string credit, Profile profile,
                                  std::span<const Timing> timings) {
  const Model model = unfitted_model(gemm_operation());
  auto cases = make_estimator(profile, model).and_then([&](const Estimator& estimator) {
    return group_cases(estimator, timings);
  });
  if (!cases) return fail(cases.error());
  if (cases->front().request.family != cases->back().request.family) {
    return fail(ErrorCode::bad_input, "family",
                fmt::format("The set {} mixes families. Give each a file of its own.", name));
  }
  return TimingSet{.name = std::move(name),
                   .credit = std::move(credit),
                   .profile = std::move(profile),
                   .cases = std::move(*cases)};
}

TimedGpu* timed_gpu_of(Model& model, const TimingSet& set) {
  const auto found = std::ranges::find_if(model.timed_gpus, [&](const TimedGpu& timed) {
    return timed.family == name_of(set.family()) && timed.device_id == set.profile.device.id;
  });
  return found != model.timed_gpus.end() ? &*found : nullptr;
}

Model fit_physics(std::vector<TimingSet>& sets) {
  // How far timings outweigh the priors. A library's tell less, as its kernel is a guess.
  constexpr double kSweepWeight = 3000;
  constexpr double kLibraryWeight = 900;
  const Model priors = unfitted_model(gemm_operation());
  Model model = priors;
  Levels levels;
  std::vector<TimingGroup> groups;
  for (TimingSet& set : sets) {
    const Gpu gpu = describe_gpu(set.profile.device).value();
    add_timed_gpu(model, set, gpu);
    if (!has_known_tile(set.family())) {
      choose_library_tiles(set, model);
      choose_library_kernels(model, set.profile, set.cases);
    }
    groups.push_back({.cases = pointers_to(set.cases),
                      .base = FittedParameters(priors),
                      .levels = levels.of(set, gpu),
                      .case_weight = (has_known_tile(set.family()) ? kSweepWeight : kLibraryWeight) *
                                     set_weight(set) / static_cast<double>(set.cases.size())});
  }

  for (int round = 0; round < kRounds; ++round) {
    fit_levels(groups, levels.levels, kStepsPerRound);
    for (std::size_t i = 0; i < sets.size(); ++i) {
      const auto at = [&](Tier tier) {
        return levels.levels[groups[i].levels[static_cast<std::size_t>(tier)]].factors();
      };
      TimedGpu& timed = *timed_gpu_of(model, sets[i]);
      Factors shared = priors.shared;
      multiply(shared, at(Tier::shared));
      model.shared = rounded(shared);
      model.families[timed.family] = rounded(at(Tier::family));
      model.vendors[std::string(name_of(timed.arch.vendor))] = rounded(at(Tier::vendor));
      model.architectures[timed.arch.name] = rounded(at(Tier::architecture));
      timed.factors = rounded(at(Tier::timed_gpu));
    }
    for (TimingSet& set : sets) {
      if (!has_known_tile(set.family())) choose_library_kernels(model, set.profile, set.cases);
    }
  }
  return model;
}

void fit_corrections(std::span<const TimingSet> sets, Model& model) {
  for (const Family family : all_of<Family>()) {
    std::vector<TimedGpu*> gpus;
    std::vector<TrainingSet> training;
    for (const TimingSet& set : sets) {
      if (set.family() != family) continue;
      TimedGpu* timed = timed_gpu_of(model, set);
      const auto position = static_cast<std::size_t>(std::ranges::find(gpus, timed) - gpus.begin());
      if (position == gpus.size()) gpus.push_back(timed);
      const FittedParameters fitted =
          select_parameters(model, describe_gpu(set.profile.device).value(), {.name = name_of(family)},
                            set.cases.front().request.problem.math_dtype());
      training.push_back(
          {.cases = pointers_to(set.cases), .fitted = fitted, .gpu = position, .weight = set_weight(set)});
    }
    if (training.empty()) continue;
    std::vector<Correction> corrections = train_corrections(training, hyperparameters_for(family));
    for (std::size_t i = 0; i < gpus.size(); ++i) {
      double problems = 0;
      for (const TrainingSet& one : training)
        problems += one.gpu == i ? static_cast<double>(one.cases.size()) : 0;
      gpus[i]->correction = shrunk(std::move(corrections[i]), problems);
    }
  }
}

}  // namespace rooftile
