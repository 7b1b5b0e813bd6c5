// The pieces of a 3.x kernel's SharedStorage. Its size is exact only if padding is counted, so the pieces are
// laid out as a C++ compiler would.
#pragma once

#include <initializer_list>

#include "core/ops/gemm/families/cutlass3.hpp"

namespace rooftile::cutlass3 {

struct Storage {
  std::int64_t bytes = 0;
  std::int64_t alignment = 1;
};

inline constexpr Storage kEmptyStruct{.bytes = 1};
inline constexpr int kTensorAlignment = 128;
inline constexpr int kSwizzleAlignment = 1024;  // What the 128-byte swizzle needs.

// A struct of these members, in order.
constexpr Storage struct_of(std::initializer_list<Storage> members) {
  Storage whole;
  for (const Storage& member : members) {
    whole.bytes = ((whole.bytes + member.alignment - 1) & -member.alignment) + member.bytes;
    whole.alignment = std::max(whole.alignment, member.alignment);
  }
  whole.bytes = (whole.bytes + whole.alignment - 1) & -whole.alignment;
  return whole;
}

// Sixteen-byte slots: a stage's full and empty barriers, or one answer of the tile scheduler.
constexpr Storage slots(std::int64_t count) { return {.bytes = 16 * count, .alignment = 16}; }

// TMA descriptors, which a grouped kernel rewrites for each group.
constexpr Storage descriptors(std::int64_t count) { return {.bytes = 128 * count, .alignment = 128}; }

inline int operand_descriptors(const Kernel& kernel) {
  return kernel.operands == Operands::microscaled ? 4 : 2;
}

// A swizzle repeats every eight rows, of up to 128 bytes.
constexpr std::int64_t swizzle_alignment(std::int64_t row_bytes) {
  return 8 * std::clamp<std::int64_t>(alignment_of(row_bytes), 16, 128);
}

// Every stage's copy of `rows` rows of an operand.
constexpr Storage operand_stages(const Config& config, const Operand& operand, std::int64_t rows,
                                 std::int64_t alignment) {
  return {.bytes = config.stages * rows * config.block_k * operand.stored_bits / 8, .alignment = alignment};
}

// Every stage's scales for `rows` rows of an operand.
Storage scale_stages(const Kernel& kernel, const Operand& operand, std::int64_t rows, std::int64_t alignment);

// The TMA epilogue passes the tile through shared memory in subtiles.
struct Epilogue {
  Storage tensors = kEmptyStruct;
  Storage barriers = slots(1);
};
Epilogue tma_epilogue(const Kernel& kernel, int subtile_m, int subtile_n, int most_load_stages,
                      int warps_n = 1);

// The whole storage of a pingpong or cooperative TMA kernel. sm_120 runs Hopper's, with its own main loop.
std::int64_t persistent_bytes(const Kernel& kernel, Storage mainloop, const Epilogue& epilogue,
                              Storage scheduler);

}  // namespace rooftile::cutlass3
