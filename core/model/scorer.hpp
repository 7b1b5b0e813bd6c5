// Running the physical model over batches of kernels, with the widest vectors that the processor has.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/model/tuning.hpp"

namespace rooftile {

// Writes a time for each lane of each batch. With no correction in `tuning`, these are the physical
// estimates.
void time_all(const Tuning& tuning, const Situation& situation, const Kernels& kernels,
              std::vector<float>& seconds);

struct Contender {
  float seconds = 0;
  std::uint32_t index = 0;
};

// The `top` fastest kernels, any that tie with them, and perhaps some more, in no order. Their times are
// those of `time_all`, but the correction is skipped where its bound shows that it could not matter.
std::vector<Contender> find_contenders(const Tuning& tuning, const Situation& situation,
                                       const Kernels& kernels, std::size_t top);

// Everything that the model works out for one batch.
struct Workings {
  Analysis analysis;
  KernelFeatures features;
  Lanes physical_s;
  Lanes seconds;
  Lanes spread = 1;    // The correction's estimate of this time's range, against the usual one.
  Lanes distance = 0;  // See Corrected.
};

Workings work_out(const Tuning& tuning, const Situation& situation, const KernelBatch& batch);

// The kernel that a library would choose. Like a real library, it knows the GPU's make but not its present
// clock or bandwidth.
std::size_t library_choice(const Tuning& tuning, const Situation& situation, const Kernels& kernels);

}  // namespace rooftile
