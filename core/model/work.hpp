// What an operation tells the model. A kernel is a grid of equal thread blocks, and a block is a prologue, a
// main loop of equal steps, and an epilogue. Each field holds one quantity of eight candidate kernels.
#pragma once

#include <cstdint>
#include <span>

#include "core/model/inputs.hpp"
#include "core/model/lanes.hpp"

namespace rooftile {

enum class Trait : std::uint8_t {
  no_tensor_cores,  // The vector units do `matrix_flops`.
  legacy_mma,       // mma.sync, on a GPU that has a newer instruction.
  async_mma,        // wgmma or tcgen05, which read shared memory themselves.
  wide_mfma,        // AMD's instructions of 32 rows or more.
  tma_loads,
  warp_specialised,  // Producer warps do the loading.
  persistent,
  overlapped_epilogue,  // One tile's epilogue runs beside the next one's main loop.
  staged_epilogue,      // Results leave through shared memory.
  stream_k,
  unpipelined,  // The compiler gives up pipelining, whatever the stages.
};

// How a thread block is built. The model divides by these, so each is at least 1, even for what is not used.
struct ThreadBlock {
  Lanes cluster_size;
  Lanes stages;
  Lanes warps;       // Producers included.
  Lanes math_warps;  // Those that compute.
  Lanes shared_bytes;
  Lanes tensor_memory_columns;
  Lanes registers, register_limit;  // What a thread would like, and what it may have.
  Flags<Trait> traits;
};

struct Grid {
  Lanes tiles_m, tiles_n;  // Of one output matrix, padded to whole clusters.
  Lanes blocks;
  Lanes steps;  // Of each block's main loop.
};

// See occupancy.hpp.
struct Occupancy {
  Lanes usable_sms;
  Lanes resident_blocks;  // That an SM holds at once.
  Lanes blocks_per_sm;    // On average, over the whole launch.
};

// One step of one block. Bytes are effective ones: they include what sectors, layout and alignment waste.
struct StepWork {
  Lanes matrix_flops;
  Lanes vector_flops;  // Beside those: scaling, converting, elementwise arithmetic.
  Lanes special_ops;   // exp, rsqrt and their like.
  Lanes shared_bytes;  // Read and written.
  Lanes l2_bytes;      // Loaded.
  Lanes issued_bytes;  // What the load instructions would move if each thread's were 16 bytes wide.
  Lanes spill_passes;  // Times that a spilled register goes to L1 and back.
  Lanes penalty;       // The operation's own fitted penalties, as a fraction added to the busy cycles.
};

// What one block does outside its main loop.
struct PrologueEpilogueWork {
  Lanes load_bytes;  // From L2, before the first step.
  Lanes store_bytes;
  Lanes spill_passes;
};

// Of the whole launch, starting with a cold cache.
struct DramWork {
  Lanes requested_bytes;  // By all blocks, hits included.
  Lanes read_bytes;
  Lanes effective_read_bytes;  // With the waste of short or strided runs.
  Lanes write_bytes;
};

// A small kernel that runs first, such as one that quantises an operand.
struct HelperWork {
  Lanes fixed_us;
  Lanes dram_bytes;  // Effective.
};

struct Work {
  const ThreadBlock* block;
  Grid grid;
  Occupancy occupancy;
  StepWork step;
  PrologueEpilogueWork outside_loop;
  DramWork dram;
  Lanes least_flops;  // That the busiest SM must do, however the blocks are scheduled. 0 if unknown.
  Lanes overhead_us;  // Fixed time of the operation's own, such as a kernel that sums the parts of a split.
  HelperWork helper;
};

// One problem's candidate kernels, in batches of kLanes. Each operation implements this.
class Kernels {
 public:
  virtual ~Kernels() = default;

  [[nodiscard]] virtual const ModelInputs& inputs() const = 0;
  [[nodiscard]] virtual std::size_t count() const = 0;

  // Fills a Work for each batch, given the values of the operation's table. Lanes past the last kernel
  // repeat another of their batch. Nothing may depend on `inputs().speed`, nor on another lane.
  virtual void describe(std::span<const float> parameters, std::span<Work> work) const = 0;

  // For the learned correction, if the operation has one: the values of its Operation's features.
  virtual void problem_features(std::span<float> /*values*/) const {}
  virtual void kernel_features(std::size_t /*batch*/, std::span<Lanes> /*values*/) const {}

  // For the penalty on untimed kinds of kernel: the values of its Operation's `kind_axes`.
  virtual void kind(std::size_t /*batch*/, std::span<Lanes> /*values*/) const {}
};

}  // namespace rooftile
