#include "core/calibrate/fitter/fit_physics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "core/base/lists.hpp"
#include "core/base/names.hpp"
#include "core/base/splitmix.hpp"
#include "core/calibrate/least_squares.hpp"
#include "core/ops/moe/cost/kernels.hpp"

namespace rooftile {
namespace {

// A library's kernels are chosen again between rounds.
constexpr int kRounds = 4;
constexpr int kStepsPerRound = 3;
// Of a set. More would not move so few parameters.
constexpr std::size_t kMostCases = 400;
constexpr std::size_t kMostKernels = 48000;

// Timings fix only the sum of this and the launch. So what all kernels on a GPU share is the launch's, and
// this moves only for one library's kernels, and only where no harness adds to it.
constexpr std::string_view kKernelStart = "kernel_start_us";

// How far a level may move a parameter, in units of its prior's sigma. No family's level moves the launch.
double prior_scale(Tier tier, Varies varies) {
  using ByTier = EnumArray<Tier, double>;
  // Family, vendor, architecture, format, port and kernels.
  constexpr ByTier kHardware{{0.15, 0.35, 0.35, 0.05, 0.2, 0.2}};
  constexpr ByTier kSoftware{{0.5, 0.1, 0.1, 0.25, 0.2, 0.35}};
  constexpr ByTier kBoth{{0.5, 0.35, 0.35, 0.2, 0.2, 0.35}};
  constexpr ByTier kLibrary{{0.1, 0, 0, 0.1, 0.1, 1}};
  constexpr ByTier kLaunch{{0, 0.5, 0.5, 0, 0, 0}};
  constexpr std::array kScales{kHardware, kSoftware, kBoth, kLibrary, kLaunch, ByTier{}};
  return kScales[static_cast<std::size_t>(varies)][tier];
}

template <class Scale>
Level level_with(const Operation& operation, Scale scale) {
  std::vector<double> sigmas;
  for (const ParameterSpec& spec : operation.parameters) sigmas.push_back(spec.prior_sigma * scale(spec));
  return Level(std::move(sigmas));
}

// Another operation starts from the shipped GEMM's parameters, but for those of one library's kernels. The
// MoE layer has all of them, and the rest only the hardware's.
Model priors_of(const Operation& operation) {
  Model priors = unfitted_model(operation);
  if (&operation == &gemm_operation()) return priors;
  const bool moe = &operation == &moe_operation();
  const Model& gemm = builtin_model();
  const std::size_t inherited = moe ? gemm.shared.size() : kSharedParameters.size();
  std::copy_n(gemm.shared.begin(), inherited, priors.shared.begin());
  for (auto [key, factors] : gemm.levels) {
    const auto words = std::ranges::count(key, ' ') + 1;
    const auto family = find_name<Family>(key.substr(0, key.find(' ')));
    if (words > 2 || (family && (!moe || (family != Family::triton && family != Family::library)))) continue;
    factors.resize(inherited, 1);
    factors.resize(operation.parameters.size(), 1);
    priors.levels[key] = std::move(factors);
  }
  return priors;
}

// A model's levels, and then each set's harness.
class Levels {
 public:
  explicit Levels(const Operation& operation) : operation_(&operation) {
    levels.push_back(level_with(operation, [&](const ParameterSpec& spec) {
      return spec.varies == Varies::card || spec.name == kKernelStart || is_inherited(spec) ? 0 : 1;
    }));
  }

  // The shared level first. The last is the harness's, if the set has one.
  std::vector<std::size_t> of(const TimingSet& set) {
    std::vector<std::size_t> own{0};
    const LevelKeys keys = set.keys();
    for (const Tier tier : all_of<Tier>()) {
      const auto [entry, is_new] = positions.try_emplace(keys[tier], levels.size());
      own.push_back(entry->second);
      if (!is_new) continue;
      levels.push_back(level_with(*operation_, [&](const ParameterSpec& spec) {
        const bool hidden =
            spec.name == kKernelStart && (tier != Tier::kernels || set.has_harness || set.has_winners());
        return hidden || is_inherited(spec) ? 0 : prior_scale(tier, spec.varies);
      }));
    }
    if (!set.has_harness) return own;
    constexpr double kHarnessScale = 20;
    const auto [harness, is_new] = harnesses_.try_emplace(set.name, levels.size());
    own.push_back(harness->second);
    if (is_new)
      levels.push_back(level_with(*operation_, [](const ParameterSpec& spec) {
        return spec.varies == Varies::launch ? kHarnessScale : 0;
      }));
    return own;
  }

  std::vector<Level> levels;
  std::map<std::string, std::size_t> positions;

 private:
  // A GPU has one launch cost, and the GEMM's timings give it.
  [[nodiscard]] bool is_inherited(const ParameterSpec& spec) const {
    return spec.varies == Varies::launch && operation_ != &gemm_operation();
  }

  const Operation* operation_;
  std::map<std::string, std::size_t> harnesses_;
};

// To four significant digits, which is finer than the timings' noise.
Factors rounded(Factors factors) {
  for (double& factor : factors) factor = std::stod(fmt::format("{:.4g}", factor));
  return factors;
}

std::vector<Case*> sample_of(std::vector<Case>& cases, std::size_t most) {
  std::vector<Case*> sample;
  sample.reserve(cases.size());
  for (Case& one : cases) sample.push_back(&one);
  std::ranges::sort(sample, {}, [&](const Case* one) {
    return splitmix64(static_cast<std::uint64_t>(one - cases.data()));
  });
  sample.resize(std::min(sample.size(), most));
  return sample;
}

void add_timed_gpu(Model& model, const TimingSet& set) {
  const Gpu gpu = set.gpu();
  TimedGpu* timed = timed_gpu_of(model, set);
  if (timed == nullptr) {
    timed = &model.timed_gpus.emplace_back(
        TimedGpu{.family = std::string(name_of(set.family())),
                 .format = std::string(set.format()),
                 .device_id = gpu.id,
                 .device_name = gpu.name,
                 .arch = gpu.arch,
                 .fp16_flops_per_cycle = gpu.ops_per_cycle(DType::fp16, DType::fp32),
                 .sms = gpu.sms,
                 .clock_hz = gpu.clock_hz,
                 .dram_bytes_per_s = gpu.dram_bytes_per_s});
  }
  timed->copies = std::max(timed->copies, set.cases.front().problem->summary().copies);
  add_once(timed->credits, set.credit);
  for (const Case& one : set.cases) add_once(timed->dtypes, one.problem->summary().stored_dtype);
}

void choose_library_kernels(const Model& model, const TimingSet& set, std::span<Case* const> cases) {
  if (has_known_tile(set.family())) return;
  const Estimator estimator = make_estimator(set.profile, model).value();
  for (Case* one : cases) one->prepare(estimator);
}

// Tries each range of tiles with a quick fit to a sample, and keeps the one that explains it best.
void choose_library_tiles(TimingSet& set, Model& model) {
  constexpr std::size_t kSample = 150;
  constexpr double kCaseWeight = 200;
  // A narrower one must do better, as it commits the model to more.
  constexpr double kClearGain = 0.97;
  constexpr std::array<LibraryTileRange, 4> kRanges{
      {{}, {.max_splits = 1}, {.min_side = 64, .max_splits = 1}, {.min_side = 128, .max_splits = 1}}};
  const std::vector<Case*> sample = sample_of(set.cases, kSample);
  TimedGpu& timed = *timed_gpu_of(model, set);
  LibraryTileRange best;
  double best_loss = std::numeric_limits<double>::infinity();
  for (const LibraryTileRange& range : kRanges) {
    timed.library_tiles = range;
    choose_library_kernels(model, set, sample);
    const TimingGroup group{.cases = {sample.begin(), sample.end()},
                            .base = set.parameters_in(model),
                            .levels = {0},
                            .case_weight = kCaseWeight};
    Level level = level_with(*model.operation, [](const ParameterSpec& /*spec*/) { return 1; });
    const double loss = fit_levels({&group, 1}, {&level, 1}, kStepsPerRound + 1);
    if (loss >= kClearGain * best_loss) continue;
    best = range;
    best_loss = loss;
  }
  timed.library_tiles = best;
}

// How far a set outweighs the priors. A library's timings tell less, as its kernel is a guess.
double total_weight(const TimingSet& set) {
  constexpr double kSweepWeight = 3000;
  constexpr double kLibraryWeight = 2500;
  constexpr double kWinnerWeight = 3;  // Of each.
  if (set.has_winners()) return kWinnerWeight * static_cast<double>(set.cases.size());
  return (has_known_tile(set.family()) ? kSweepWeight : kLibraryWeight) * set.weight();
}

}  // namespace

Model fit_physics(std::vector<TimingSet>& sets, const Operation& operation) {
  const Model priors = priors_of(operation);
  Model model = priors;
  Levels levels(operation);
  std::vector<TimingGroup> groups;
  std::vector<std::vector<Case*>> samples;
  for (TimingSet& set : sets) {
    if (!set.has_winners()) add_timed_gpu(model, set);
    if (!has_known_tile(set.family()) && !set.cases.front().stated.op) choose_library_tiles(set, model);
    const std::size_t kernels = set.cases.front().configs.size() * set.cases.front().launches.size();
    const std::vector<Case*>& sample = samples.emplace_back(
        sample_of(set.cases, std::clamp<std::size_t>(kMostKernels / kernels, 1, kMostCases)));
    groups.push_back({.cases = {sample.begin(), sample.end()},
                      .base = set.parameters_in(priors),
                      .levels = levels.of(set),
                      .case_weight = total_weight(set) / static_cast<double>(sample.size())});
  }

  for (int round = 0; round < kRounds && !sets.empty(); ++round) {
    for (std::size_t i = 0; i < sets.size(); ++i) choose_library_kernels(model, sets[i], samples[i]);
    fit_levels(groups, levels.levels, kStepsPerRound);
    const auto moved = [&](Factors factors, std::size_t position) {
      factors.resize(priors.shared.size(), 1);
      multiply(factors, levels.levels[position].factors());
      return rounded(factors);
    };
    model.shared = moved(priors.shared, 0);
    for (const auto& [key, position] : levels.positions)
      model.levels[key] = moved(priors.levels.contains(key) ? priors.levels.at(key) : Factors{}, position);
  }

  const std::size_t launch = find_parameter(operation.parameters, "launch_us").value();
  for (std::size_t i = 0; i < sets.size(); ++i) {
    TimingSet& set = sets[i];
    choose_library_kernels(model, set, sample_of(set.cases, set.cases.size()));
    if (!set.has_harness) continue;
    const FittedParameters fitted = set.parameters_in(model);
    const double factor = levels.levels[groups[i].levels.back()].factors()[launch];
    set.harness_s = std::max(factor - 1, 0.0) * fitted.values[launch] * 1e-6;
  }
  return model;
}

}  // namespace rooftile
