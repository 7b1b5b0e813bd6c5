// Running the model over an operation's kernels, with the widest vectors that the processor has.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "core/model/fitted.hpp"

namespace rooftile {

// Writes a time for each kernel.
void time_all(const FittedParameters& fitted, const Kernels& kernels, std::vector<float>& seconds);

// Kernels that run one after another, each under the same list of configs. Not empty.
using Launches = std::vector<std::shared_ptr<const Kernels>>;

// Writes their sum for each config.
void time_all(const FittedParameters& fitted, const Launches& launches, std::vector<float>& seconds);

struct Contender {
  float seconds = 0;
  std::uint32_t index = 0;
};

// What one batch enters in a contest.
struct Entrants {
  std::uint8_t lanes = 0xff;  // A bit for each that takes part.
  // They are the kernels of the batch before, launched in another way. A kernel takes part once, in the first
  // of its fastest ways.
  bool repeats = false;
};

struct Contest {
  std::size_t top = 1;
  float slowest_s = std::numeric_limits<float>::infinity();  // Anything slower is of no interest.
  std::span<const Entrants> entrants;                        // For each batch. If empty, all take part.
};

// The `top` fastest kernels and any that tie with them, in no order. Their times are those of `time_all`, but
// the correction is skipped where its bound shows that it could not matter.
std::vector<Contender> find_contenders(const FittedParameters& fitted, const Kernels& kernels,
                                       const Contest& contest);

// The kernel that a library would choose. Like a real library, it knows the GPU's make but not its present
// clock or bandwidth, nor what is in its cache.
std::size_t library_choice(const FittedParameters& fitted, const Kernels& kernels);

// Everything that the model works out for one batch.
struct BatchDetails {
  Work work;
  Analysis analysis;
  Lanes seconds;
  Lanes spread;  // The correction's estimate of this time's range, against the usual one.
  Lanes doubt;   // The fraction that was added to the whole time, launch included. See doubt.hpp.
};

std::vector<BatchDetails> time_in_detail(const FittedParameters& fitted, const Kernels& kernels);

// For each batch, the inputs of a correction that reads this many of the problem's features.
std::vector<std::vector<Lanes>> correction_inputs(const FittedParameters& fitted, const Kernels& kernels,
                                                  std::size_t problem_inputs);

}  // namespace rooftile
