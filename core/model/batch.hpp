// Candidates laid out for vector instructions: each field holds one property of eight kernels.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/model/lanes.hpp"
#include "core/ops/gemm/family.hpp"

namespace rooftile {

enum class Trait : std::uint8_t {
  vector_unit,
  legacy_unit,       // mma.sync, on a GPU that has a newer instruction.
  async_unit,        // wgmma or tcgen05, which read shared memory themselves.
  wide_instruction,  // 32 rows or more.
  uneven_tile,       // A side is not a power of two.
  other_order,       // group_m is not the default.
  tma_loads,
  specialised,  // Producer warps do the loading.
  persistent,
  overlapped_end,  // One tile's epilogue runs beside the next one's main loop.
  staged_epilogue,
  stream_k,
  unpipelined,  // The compiler gives up pipelining, whatever the stages.
  paired,       // Two blocks share one instruction, and hold half of B's tile each.
};

struct KernelBatch {
  Lanes block_m, block_n, block_k;
  Lanes cluster_m, cluster_n, split_k, group_m;
  Lanes stages;
  Lanes warps;       // All of them.
  Lanes math_warps;  // Those that multiply.
  Lanes math_area;   // Outputs computed for a tile: more than it has, if it is smaller than the instructions.
  Lanes a_reads, b_reads;  // Times that each tile is read from shared memory.
  Lanes shared_bytes, tensor_memory_columns;
  Lanes registers, register_limit;
  Mask traits;

  [[nodiscard]] ROOFTILE_INLINE Mask has(Trait trait) const {
    return {(traits.bits & (1 << static_cast<int>(trait))) != 0};
  }
};

// Lanes past the last kernel repeat it, so every lane is safe to compute.
struct Kernels {
  std::vector<KernelBatch> batches;
  std::size_t count = 0;
};

// Gathers kernels as whole numbers, and converts them a batch at a time.
class KernelPacker {
 public:
  KernelPacker(const GemmDesc& desc, std::size_t expected_count);

  void add(const Config& config, const Resources& resources);
  [[nodiscard]] Kernels finish() &&;

 private:
  static constexpr std::size_t kProperties = 17;

  void flush();

  std::array<std::array<std::int32_t, kLanes>, kProperties> properties_{};  // In KernelBatch's order.
  std::array<std::int32_t, kLanes> traits_{};
  const GemmDesc* desc_;
  Kernels kernels_;
};

}  // namespace rooftile
