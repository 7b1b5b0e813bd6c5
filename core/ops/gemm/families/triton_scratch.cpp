// Triton describes a layout by which bits of an element's index come from its register, lane and warp
// ("linear layouts"). A conversion moves a tile in rounds, and needs scratch for one round. From 3.5 on, the
// rounds are those of lib/Tools/GenericSwizzling.cpp; before, those of lib/Analysis/Allocation.cpp.
#include "core/ops/gemm/families/triton_scratch.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace rooftile::triton {
namespace {

// A set of bits of an element's row-major index in the tile.
using Bits = std::uint32_t;

int log2_of(int value) { return std::countr_zero(static_cast<unsigned>(value)); }
Bits lowest(Bits bits) { return bits & (~bits + 1); }
bool within(Bits part, Bits whole) { return (part & ~whole) == 0; }

struct Tile {
  int rows = 0;
  int columns = 0;

  [[nodiscard]] Bits all() const { return static_cast<Bits>(rows * columns) - 1; }
  // The bits that count from row or column `first` up to `end`, both powers of two.
  [[nodiscard]] Bits row_bits(int first, int end) const {
    return static_cast<Bits>((std::min(end, rows) - std::min(first, rows)) * columns);
  }
  [[nodiscard]] Bits column_bits(int first, int end) const {
    return static_cast<Bits>(std::min(end, columns) - std::min(first, columns));
  }
};

struct Layout {
  Bits low_lanes = 0;   // The bits from a lane's number modulo 4.
  Bits high_lanes = 0;  // Those from the rest of it.
  Bits warps = 0;
  Bits registers = 0;
  Bits repeats = 0;  // The registers beyond the patch that all the warps cover once.
  int run = 1;       // Neighbours in a row that one thread holds.

  [[nodiscard]] Bits lanes() const { return low_lanes | high_lanes; }
};

// Gives to the registers every bit that is left.
Layout finish(const Tile& tile, Layout layout, Bits patch_registers) {
  layout.registers = tile.all() & ~(layout.lanes() | layout.warps);
  layout.repeats = layout.registers & ~patch_registers;
  layout.run = 1 << std::countr_one(patch_registers & layout.registers & tile.column_bits(1, tile.columns));
  return layout;
}

// Each thread holds `height` by `width` elements; lanes and then warps go along the rows.
Layout blocked(const Kernel& kernel, const Tile& tile, int height, int width) {
  const Bits own = tile.row_bits(1, height) | tile.column_bits(1, width);
  Bits left = tile.all() & ~own;
  const auto deal = [&left](int ways) {
    const Bits before = left;
    for (int way = 1; way < ways; way *= 2) left &= left - 1;
    return before & ~left;
  };
  Layout layout;
  layout.low_lanes = deal(4);
  layout.high_lanes = deal(kernel.desc.gpu.warp_size / 4);
  layout.warps = deal(kernel.config.warps);
  return finish(tile, layout, own);
}

Layout coalesced(const Kernel& kernel, const Tile& tile) {
  const int share = std::max(tile.rows * tile.columns / kernel.threads, 1);
  return blocked(kernel, tile, 1,
                 kernel.out_aligned ? std::min(128 / std::max(bits_of(kernel.out_dtype), 8), share) : 1);
}

// A warp's instruction covers `height` rows, and the warps tile the patch.
Bits warp_bits(const Kernel& kernel, const Tile& tile, int height) {
  const int width = kernel.instruction_n;
  return tile.row_bits(height, height * kernel.warps_m) | tile.column_bits(width, width * kernel.warps_n);
}

Layout in_mma(const Kernel& kernel, const Tile& tile) {
  const Layout layout{.low_lanes = tile.column_bits(2, 8),
                      .high_lanes = tile.row_bits(1, 8),
                      .warps = warp_bits(kernel, tile, 16)};
  return finish(tile, layout,
                tile.column_bits(1, kernel.instruction_n) | (tile.rows > 16 ? tile.row_bits(8, 16) : 0));
}

// A lane reads a row. With only 64 rows, half the lanes take the other half of the columns.
Layout in_tensor_memory(const Kernel& kernel, const Tile& tile) {
  const int height = tile.rows == 64 ? 16 : 32;
  const int width = kernel.instruction_n;
  Layout layout{.low_lanes = tile.row_bits(1, 4),
                .high_lanes = tile.row_bits(4, height),
                .warps = warp_bits(kernel, tile, height)};
  if (height == 16) layout.high_lanes |= tile.column_bits(width / 2, width);
  return finish(tile, layout, tile.column_bits(1, width));
}

// Lanes go down the rows, and then across in runs of four.
Layout in_mfma(const Kernel& kernel, const Tile& tile) {
  const int side = kernel.instruction_n;
  const int run = kernel.desc.problem.acc_dtype == DType::fp64 ? 1 : 4;
  const Layout layout{
      .low_lanes = tile.row_bits(1, 4),
      .high_lanes = tile.row_bits(4, side) | tile.column_bits(run, run * kernel.desc.gpu.warp_size / side),
      .warps = warp_bits(kernel, tile, side)};
  return finish(tile, layout, tile.column_bits(1, side));
}

Layout accumulator(const Kernel& kernel, const Tile& tile) {
  if (kernel.unit == MathUnit::vector)
    return blocked(kernel, tile, kernel.instruction_n, kernel.instruction_n);
  if (kernel.amd) return in_mfma(kernel, tile);
  return kernel.unit == MathUnit::tcgen05 ? in_tensor_memory(kernel, tile) : in_mma(kernel, tile);
}

// A bit that is a register's on both sides can count rounds, unless one access needs it to be 16 bytes wide.
// Returns how many such bits ldmatrix or stmatrix on `own`'s side would need; `fallback` if they cannot
// serve.
int matrix_access_bits(const Layout& own, const Layout& other, int bits, int fallback) {
  const Bits common = own.registers & other.registers;
  int needed = fallback;
  const int in_word = log2_of(32 / bits);
  if (std::popcount(own.low_lanes) == 2 && within(own.low_lanes, other.registers)) {
    needed = std::min(needed, in_word);
  }
  if (bits == 16 && std::popcount(own.high_lanes) == 3 && within(own.high_lanes, other.registers)) {
    needed = std::min(needed, within(lowest(own.registers), common) ? 1 : 0);
  }
  return needed;
}

std::int64_t swizzled_elements(const Kernel& kernel, const Tile& tile, const Layout& from, const Layout& to,
                               int bits) {
  const int common = std::popcount(from.registers & to.registers);
  int needed = std::min(common, log2_of(128 / bits));
  if (!kernel.amd && bits <= 32) {
    needed = matrix_access_bits(to, from, bits, needed);
    if (kernel.desc.gpu.arch.version >= 90) needed = matrix_access_bits(from, to, bits, needed);
  }
  return std::int64_t{tile.rows} * tile.columns >> (common - needed);
}

// One patch of either layout, with each row padded by an access.
std::int64_t padded_elements(const Tile& tile, const Layout& from, const Layout& to, int bits) {
  const Bits patch = tile.all() & ~(from.repeats & to.repeats);
  const int columns = 1 << std::bit_width(patch & tile.column_bits(1, tile.columns));
  const int rows = 1 << std::bit_width(patch >> log2_of(tile.columns));
  const int padding = rows == 1 ? 0 : std::min(std::max(from.run, to.run), 128 / bits);
  return std::int64_t{rows} * (columns + padding);
}

std::int64_t scratch_bytes(const Kernel& kernel, const Tile& tile, const Layout& from, const Layout& to,
                           int bits) {
  // Within a warp, shuffles do the trade, unless many bits move between lanes and registers.
  if (from.warps == to.warps && std::popcount(from.lanes() & to.registers) < 2) return 0;
  bits = std::max(bits, 8);
  const std::int64_t elements = kernel.minor_release >= 5 ? swizzled_elements(kernel, tile, from, to, bits)
                                                          : padded_elements(tile, from, to, bits);
  return elements * bits / 8;
}

}  // namespace

std::int64_t store_scratch_bytes(const Kernel& kernel) {
  const Tile tile{.rows = kernel.config.block_m, .columns = kernel.config.block_n};
  return scratch_bytes(kernel, tile, accumulator(kernel, tile), coalesced(kernel, tile),
                       bits_of(kernel.out_dtype));
}

std::int64_t load_scratch_bytes(const Kernel& kernel) {
  const Tile tile{.rows = kernel.config.block_m, .columns = kernel.config.block_n};
  const bool widened_first = kernel.unit == MathUnit::tcgen05 && kernel.minor_release < 5;
  return scratch_bytes(kernel, tile, coalesced(kernel, tile), accumulator(kernel, tile),
                       widened_first ? 32 : bits_of(kernel.out_dtype));
}

}  // namespace rooftile::triton
