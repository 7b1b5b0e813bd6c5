// Running the model over an operation's kernels, with the widest vectors that the processor has.
#pragma once

#include <cstdint>
#include <vector>

#include "core/model/fitted.hpp"

namespace rooftile {

// Writes a time for each kernel.
void time_all(const FittedParameters& fitted, const Kernels& kernels, std::vector<float>& seconds);

struct Contender {
  float seconds = 0;
  std::uint32_t index = 0;
};

// The `top` fastest kernels, any that tie with them, and perhaps some more, in no order. Their times are
// those of `time_all`, but the correction is skipped where its bound shows that it could not matter.
std::vector<Contender> find_contenders(const FittedParameters& fitted, const Kernels& kernels,
                                       std::size_t top);

// The kernel that a library would choose. Like a real library, it knows the GPU's make but not its present
// clock or bandwidth.
std::size_t library_choice(const FittedParameters& fitted, const Kernels& kernels);

// Everything that the model works out for one batch.
struct BatchDetails {
  Work work;
  Analysis analysis;
  Lanes seconds;
  Lanes spread;    // The correction's estimate of this time's range, against the usual one.
  Lanes distance;  // See Corrected.
};

std::vector<BatchDetails> time_in_detail(const FittedParameters& fitted, const Kernels& kernels);

// The correction's inputs, in the model's order. The rest of each array is not set.
std::array<float, kMaxFeatures> problem_inputs(const Model& model, const Kernels& kernels);
std::array<Lanes, kMaxFeatures> kernel_inputs(const Model& model, const Kernels& kernels, std::size_t batch,
                                              const Work& work, const Analysis& analysis);

}  // namespace rooftile
