// The timings and tuners' choices that a model is made from.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/calibrate/cases.hpp"
#include "core/model/fitted.hpp"

namespace rooftile {

// The part of a source that is of one family and format, on one GPU. Its parts share its name.
struct TimingSet {
  std::string name;
  std::string credit;
  Profile profile;
  std::vector<Case> cases;  // Not empty.
  // The source's way of timing adds to every launch. That is fitted with the set, and is no part of the
  // model.
  bool has_harness = false;
  double harness_s = 0;

  [[nodiscard]] Family family() const { return cases.front().stated.family; }
  [[nodiscard]] std::string_view format() const;
  [[nodiscard]] bool has_winners() const { return cases.front().winner.has_value(); }
  [[nodiscard]] Gpu gpu() const { return describe_gpu(profile.device).value(); }
  [[nodiscard]] LevelKeys keys() const { return level_keys(name_of(family()), format(), gpu().arch); }
  [[nodiscard]] FittedParameters parameters_in(const Model& model) const {
    return select_parameters(model, gpu(), {.family = name_of(family()), .format = format()});
  }

  [[nodiscard]] std::size_t weight_shapes() const;

  // How much it counts. A simple model errs in the same way on many rows, so that grows slowly with size.
  [[nodiscard]] double weight() const;
};

// One for each format, with the name, credit and profile of `source`.
Result<std::vector<TimingSet>> make_timing_sets(const TimingSet& source, std::span<const Timing> timings);

// The same for the configs that vLLM's or SGLang's tuner chose for Triton problems. Rows that have a
// time tie with the others of their problem, and the rest stand alone.
Result<std::vector<TimingSet>> make_winner_sets(const TimingSet& source, std::span<const Timing> winners);

// The entry for a set's kernels and GPU; null if the model has none.
TimedGpu* timed_gpu_of(Model& model, const TimingSet& set);

}  // namespace rooftile
