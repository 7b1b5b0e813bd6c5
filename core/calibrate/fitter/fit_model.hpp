// Making a whole model from sets of timings.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/calibrate/cases.hpp"
#include "core/model/model.hpp"

namespace rooftile {

// Timings of one family on one GPU, from one source.
struct TimingSet {
  std::string name;
  std::string credit;
  Profile profile;
  std::vector<Case> cases;  // Not empty.

  [[nodiscard]] Family family() const { return cases.front().request.family; }
};

Result<TimingSet> make_timing_set(std::string name, std::string credit, Profile profile,
                                  std::span<const Timing> timings);

// Fits the physical parameters of every level. The timed GPUs get no corrections and no spreads.
Model fit_physics(std::vector<TimingSet>& sets);

// Gives each timed GPU of `model`, which `fit_physics` made from these sets, its correction.
void fit_corrections(std::span<const TimingSet> sets, Model& model);

// The entry for a set's family and GPU; null if the model has none.
TimedGpu* timed_gpu_of(Model& model, const TimingSet& set);

}  // namespace rooftile
