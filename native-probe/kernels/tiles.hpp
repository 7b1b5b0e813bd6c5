// Operands in shared memory, for wgmma and tcgen05: K-major tiles with the 128-byte swizzle, as a GEMM's are.
// The descriptors' fields are those of the PTX ISA, and tests/compilers/check-descriptors compares them with
// CUTLASS's.
#pragma once

#include "native-probe/kernels/product.hpp"

namespace rooftile::probe::kernels {

inline constexpr Word kRowVectors = kTileRowBytes / sizeof(Vector);
inline constexpr Word kSwizzleBytes =
    8 * kTileRowBytes;  // The pattern repeats, and a tile is aligned, at this.

// Dynamic shared memory: the tiles, and room to align them. A tcgen05 block takes all of its SM's tensor
// memory, so it asks for over half of the shared memory too, lest a second block be put there to wait.
constexpr Word dynamic_shared_bytes(const Product& product) {
  if (product.unit == Unit::tcgen05) return 128 * 1024;
  return product.unit == Unit::wgmma ? ((product.m + product.n) * kTileRowBytes) + kSwizzleBytes : 0;
}

// Copies A's rows and then B's into `tiles`. Each row holds the slices of one step side by side.
ROOFTILE_DEVICE void fill_tiles(Word thread, const Arguments& arguments, Product product, Vector* tiles) {
  const Word used = product.step().instructions * product.row_bytes() / Word{sizeof(Vector)};
  const auto* source = static_cast<const Vector*>(arguments.source);
  const Word threads = product.block_threads();
  ROOFTILE_KEEP_LOOP
  for (Word i = thread % threads; i < (product.m + product.n) * used; i += threads) {
    const Word row = i / used;
    const Word from = row < product.m ? i : i - (product.m * used) + Word{kOperandBytes / sizeof(Vector)};
    tiles[(row * kRowVectors) + ((i % used) ^ (row % 8))] = source[from];
  }
}

// `address` is that of a slice's first row, in shared memory.
constexpr DoubleWord tile_descriptor(Product product, Word address) {
  const DoubleWord start = (address & 0x3ffffU) >> 4U;
  // With a swizzle the leading offset is unused, and 1. But a slice of 48 bytes takes there the address at
  // which its row goes on. Ours never crosses a span, so that is simply the address of its last 16 bytes.
  const DoubleWord is_absolute = product.row_bytes() == 48 ? 1 : 0;
  const DoubleWord leading = is_absolute != 0 ? start + 2 : 1;
  const DoubleWord stride = kSwizzleBytes >> 4U;  // From one eight rows to the next.
  const DoubleWord version = product.unit == Unit::tcgen05 ? 1 : 0;
  const DoubleWord swizzle = 1;  // Hopper reads 1 from bit 62, and Blackwell 2 from bit 61: 128 bytes.
  return start | leading << 16U | stride << 32U | version << 46U | is_absolute << 52U | swizzle << 62U;
}

struct SliceDescriptors {
  DoubleWord a;
  DoubleWord b;
};

// `tiles` is the address at which fill_tiles began.
constexpr SliceDescriptors slice_descriptors(Product product, Word tiles, Word slice) {
  const Word first = tiles + (slice * product.row_bytes());
  return {tile_descriptor(product, first), tile_descriptor(product, first + (product.m * kTileRowBytes))};
}

// tcgen05 takes its shape and types from this word. Both operands are K-major, dense and not negated.
constexpr Word instruction_descriptor(Product product) {
  Word format = 1;  // bf16, signed int8 or e2m1, by the instruction's kind.
  if (product.type == Element::fp16 || product.type == Element::fp8) format = 0;
  if (product.type == Element::tf32) format = 2;
  const Word common = format << 7U | format << 10U | (product.n / 8) << 17U | (product.m / 16) << 24U;
  if (product.type == Element::fp4) {
    const Word scales_are_ue8m0 = 1;
    return common | scales_are_ue8m0 << 23U | (product.k == 96 ? 1U : 0U) << 31U;
  }
  Word accumulator = product.accumulator == Element::fp32 ? 1 : 0;
  if (product.accumulator == Element::int32) accumulator = 2;
  return common | accumulator << 4U;
}

}  // namespace rooftile::probe::kernels
