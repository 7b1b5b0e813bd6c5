// Running the model over an operation's kernels, with the widest vectors that the processor has.
#pragma once

#include <cstdint>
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

// Times one problem's kernels a few batches at a time, working out only once what they share.
class ProblemScorer {
 public:
  // The model's work on so many takes no memory from the heap, and stays in the processor's first cache.
  static constexpr std::size_t kBestBatches = 20;

  // `kernels` are any of the problem's, or none.
  ProblemScorer(const FittedParameters& fitted, const Kernels& kernels);

  // Each writes a value for each batch. The times are those of `time_all`.
  void time(const Kernels& kernels, std::span<Lanes> seconds) const;
  // A time that the kernel cannot beat: the physics and the penalty, with the correction at its least.
  void bound(const Kernels& kernels, std::span<Lanes> seconds) const;

 private:
  const FittedParameters* fitted_;
  ProblemContext context_;
};

// The kernel that a library would choose. Like a real library, it knows the GPU's make but not its present
// clock or bandwidth, nor what is in its cache.
std::size_t library_choice(const FittedParameters& fitted, const Kernels& kernels);

// Everything that the model works out for one batch.
struct BatchDetails {
  Work work;
  Analysis analysis;
  Lanes seconds;
  Lanes spread;           // The correction's estimate of this time's range, against the usual one.
  Lanes untimed_penalty;  // The fraction that was added to the whole time, launch included.
};

std::vector<BatchDetails> time_in_detail(const FittedParameters& fitted, const Kernels& kernels);

// For each batch, the inputs of a correction that reads this many of the problem's features.
std::vector<std::vector<Lanes>> correction_inputs(const FittedParameters& fitted, const Kernels& kernels,
                                                  std::size_t problem_inputs);

}  // namespace rooftile
