// Runs the kernels' own code on the host, thread by thread. Only the multiplying instruction is replaced.
#pragma once

#include <cstddef>
#include <string>

#include "native-probe/kernels/arguments.hpp"
#include "tests/gpu/stand_ins/machine.hpp"

namespace rooftile::stand_in {

struct Grid {
  std::string kernel;
  unsigned blocks = 0;
  unsigned block_threads = 0;
  unsigned shared_bytes = 0;
  probe::kernels::Arguments arguments{};
};

// What a launch needs, and how long it takes at the rates of rates.hpp.
struct Demands {
  std::size_t source_bytes = 0;
  std::size_t destination_bytes = 0;
  std::size_t result_bytes = 0;
  unsigned block_threads = probe::kernels::kBlockThreads;
  double seconds = 0;
};
Demands demands_of(const Grid& grid, const Gpu& gpu);

// The arguments must point to the host's memory.
void emulate(const Grid& grid, const Gpu& gpu);

}  // namespace rooftile::stand_in
