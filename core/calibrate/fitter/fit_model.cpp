#include "core/calibrate/fitter/fit_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/base/lists.hpp"
#include "core/calibrate/fitter/train.hpp"
#include "core/calibrate/least_squares.hpp"
#include "core/calibrate/priors.hpp"

namespace rooftile {
namespace {

// A library's kernels are chosen again between rounds.
constexpr int kRounds = 3;
constexpr int kStepsPerRound = 4;

// How far each level may move a constant, against its prior's spread.
enum class Tier : std::uint8_t { shared, family, vendor, architecture, anchor };

double freedom(Tier tier, Varies varies) {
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
    case Tier::anchor:
      break;
  }
  return varies == Varies::setup ? 0.8 : 0.25;
}

Level level_of(Tier tier) {
  Level level;
  for (const Constant constant : all_of<Constant>())
    level.spreads[constant] = prior_of(constant).spread * freedom(tier, prior_of(constant).varies);
  return level;
}

// The levels of a model, by tier and name.
class Levels {
 public:
  std::vector<std::size_t> of(const TimingSet& set, const Gpu& gpu) {
    const std::string family(name_of(set.family()));
    return {find(Tier::shared, ""), find(Tier::family, family),
            find(Tier::vendor, std::string(name_of(gpu.arch.vendor))),
            find(Tier::architecture, gpu.arch.name), find(Tier::anchor, family + " " + gpu.id)};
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
  for (double& factor : factors.slots) factor = std::stod(fmt::format("{:.4g}", factor));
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

void add_anchor(Model& model, const TimingSet& set, const Gpu& gpu) {
  Anchor* anchor = anchor_of(model, set);
  if (anchor == nullptr) {
    anchor =
        &model.anchors.emplace_back(Anchor{.family = set.family(),
                                           .device_id = gpu.id,
                                           .device_name = gpu.name,
                                           .arch = gpu.arch,
                                           .half_ops_per_cycle = gpu.ops_per_cycle(DType::fp16, DType::fp32),
                                           .sms = gpu.sms,
                                           .clock_hz = gpu.clock_hz,
                                           .dram_bytes_per_s = gpu.dram_bytes_per_s});
  }
  add_once(anchor->credits, set.credit);
  for (const Case& one : set.cases) add_once(anchor->dtypes, one.request.problem.dtype);
}

void choose_library_kernels(const Model& model, const Profile& profile, std::span<Case> cases) {
  const Estimator estimator = make_estimator(profile, model).value();
  for (Case& one : cases) choose_library_kernel(estimator, one);
}

// Tries each repertoire with a quick fit to a sample, and keeps the one that explains it best.
void choose_repertoire(const TimingSet& set, Model& model) {
  constexpr std::size_t kSample = 300;
  constexpr double kCaseWeight = 100;
  // A narrower one must do clearly better, as it commits the model to more on other GPUs.
  constexpr double kClearGain = 0.8;
  constexpr std::array<Repertoire, 5> kRepertoires{{{},
                                                    {.most_splits = 1},
                                                    {.least_side = 64},
                                                    {.least_side = 64, .most_splits = 1},
                                                    {.least_side = 128, .most_side = 128, .most_splits = 1}}};
  std::vector<Case> sample;
  for (std::size_t i = 0; i < set.cases.size(); i += 1 + (set.cases.size() / kSample))
    sample.push_back(set.cases[i]);

  Anchor& anchor = *anchor_of(model, set);
  Repertoire best;
  double best_loss = std::numeric_limits<double>::infinity();
  for (const Repertoire& repertoire : kRepertoires) {
    anchor.repertoire = repertoire;
    choose_library_kernels(model, set.profile, sample);
    const Evidence evidence{.cases = pointers_to(sample),
                            .base = {.factors = model.shared},
                            .levels = {0},
                            .case_weight = kCaseWeight};
    Level level = level_of(Tier::shared);
    const double loss = fit_levels({&evidence, 1}, {&level, 1}, kStepsPerRound);
    if (loss >= kClearGain * best_loss) continue;
    best = repertoire;
    best_loss = loss;
  }
  anchor.repertoire = best;
}

// Sizes were chosen by cross-validation, within what ranking's speed allows.
Recipe recipe_for(Family family) {
  if (family == Family::library) {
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

Model unfitted_model() {
  Model model;
  for (const Constant constant : all_of<Constant>()) model.shared[constant] = prior_of(constant).factor;
  return model;
}

Result<TimingSet> make_timing_set(std::string name, std::string credit, Profile profile,
                                  std::span<const Timing> timings) {
  const Model model = unfitted_model();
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

Anchor* anchor_of(Model& model, const TimingSet& set) {
  const auto found = std::ranges::find_if(model.anchors, [&](const Anchor& anchor) {
    return anchor.family == set.family() && anchor.device_id == set.profile.device.id;
  });
  return found != model.anchors.end() ? &*found : nullptr;
}

Model fit_physics(std::vector<TimingSet>& sets) {
  // How far timings outweigh the priors. A library's tell less, as its kernel is a guess.
  constexpr double kSweepEvidence = 3000;
  constexpr double kLibraryEvidence = 900;
  const Model priors = unfitted_model();
  Model model = priors;
  Levels levels;
  std::vector<Evidence> evidence;
  for (TimingSet& set : sets) {
    const Gpu gpu = describe_gpu(set.profile.device).value();
    add_anchor(model, set, gpu);
    if (set.family() == Family::library) {
      choose_repertoire(set, model);
      choose_library_kernels(model, set.profile, set.cases);
    }
    evidence.push_back({.cases = pointers_to(set.cases),
                        .base = {.factors = priors.shared},
                        .levels = levels.of(set, gpu),
                        .case_weight = (set.family() == Family::library ? kLibraryEvidence : kSweepEvidence) *
                                       set_weight(set) / static_cast<double>(set.cases.size())});
  }

  for (int round = 0; round < kRounds; ++round) {
    fit_levels(evidence, levels.levels, kStepsPerRound);
    for (std::size_t i = 0; i < sets.size(); ++i) {
      const auto at = [&](Tier tier) {
        return levels.levels[evidence[i].levels[static_cast<std::size_t>(tier)]].factors();
      };
      Anchor& anchor = *anchor_of(model, sets[i]);
      model.shared = rounded(priors.shared * at(Tier::shared));
      model.families[anchor.family] = rounded(at(Tier::family));
      model.vendors[anchor.arch.vendor] = rounded(at(Tier::vendor));
      model.architectures[anchor.arch.name] = rounded(at(Tier::architecture));
      anchor.factors = rounded(at(Tier::anchor));
    }
    for (TimingSet& set : sets) {
      if (set.family() == Family::library) choose_library_kernels(model, set.profile, set.cases);
    }
  }
  return model;
}

void fit_corrections(std::span<const TimingSet> sets, Model& model) {
  for (const Family family : all_of<Family>()) {
    std::vector<Anchor*> anchors;
    std::vector<Lesson> lessons;
    for (const TimingSet& set : sets) {
      if (set.family() != family) continue;
      Anchor* anchor = anchor_of(model, set);
      const auto position = static_cast<std::size_t>(std::ranges::find(anchors, anchor) - anchors.begin());
      if (position == anchors.size()) anchors.push_back(anchor);
      const Tuning tuning = tune(model, describe_gpu(set.profile.device).value(), family,
                                 set.cases.front().request.problem.math_dtype());
      lessons.push_back(
          {.cases = pointers_to(set.cases), .tuning = tuning, .anchor = position, .weight = set_weight(set)});
    }
    if (lessons.empty()) continue;
    std::vector<Correction> corrections = train_corrections(lessons, recipe_for(family));
    for (std::size_t i = 0; i < anchors.size(); ++i) {
      double problems = 0;
      for (const Lesson& lesson : lessons)
        problems += lesson.anchor == i ? static_cast<double>(lesson.cases.size()) : 0;
      anchors[i]->correction = shrunk(std::move(corrections[i]), problems);
    }
  }
}

}  // namespace rooftile
