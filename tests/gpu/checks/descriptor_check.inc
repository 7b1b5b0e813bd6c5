// Compiled and run by tests/compilers/check-descriptors. CUTLASS makes the descriptors of the same tiles and
// instructions as kernels/tiles.hpp, and the bits must agree.
#include <cstdio>
#include <cute/arch/mma_sm100_desc.hpp>
#include <cute/arch/mma_sm90_desc.hpp>
#include <cute/swizzle.hpp>
#include <vector>

#include "native-probe/kernels/tiles.hpp"

using namespace rooftile::probe::kernels;
constexpr auto tf32 = Element::tf32, bf16 = Element::bf16, fp16 = Element::fp16, fp8 = Element::fp8,
               fp4 = Element::fp4, fp32 = Element::fp32;
namespace umma = cute::UMMA;

int checks = 0;
int failures = 0;

void compare(const char* what, DoubleWord ours, DoubleWord theirs) {
  ++checks;
  if (ours != theirs) std::printf("%s: ours is %llx, and CUTLASS's %llx.\n", what, ours, theirs), ++failures;
}

template <class Operand, class Sum, int N>
void compare_instruction(Word k, Element type, Element accumulator) {
  const auto theirs = umma::make_instr_desc<Operand, Operand, Sum, 128, N, umma::Major::K, umma::Major::K>();
  compare("instruction", instruction_descriptor({Unit::tcgen05, 128, N, k, type, accumulator}), theirs.desc_);
}

template <int N>
void compare_instructions() {
  compare_instruction<cutlass::tfloat32_t, float, N>(8, tf32, fp32);
  compare_instruction<cutlass::bfloat16_t, float, N>(16, bf16, fp32);
  compare_instruction<cutlass::half_t, float, N>(16, fp16, fp32);
  compare_instruction<cutlass::half_t, cutlass::half_t, N>(16, fp16, fp16);
  compare_instruction<cutlass::float_e4m3_t, float, N>(32, fp8, fp32);
  compare_instruction<cutlass::float_e4m3_t, cutlass::half_t, N>(32, fp8, fp16);
  compare_instruction<int8_t, int32_t, N>(32, Element::int8, Element::int32);
  auto scaled =
      umma::make_instr_desc_block_scaled<cutlass::float_e2m1_t, cutlass::float_e2m1_t, float,
                                         cutlass::float_ue8m0_t, 128, N, umma::Major::K, umma::Major::K>();
  compare("fp4", instruction_descriptor({Unit::tcgen05, 128, N, 64, fp4, fp32}), scaled.desc_);
  scaled.k_size_ = 1;
  compare("fp4 of depth 96", instruction_descriptor({Unit::tcgen05, 128, N, 96, fp4, fp32}), scaled.desc_);
}

void compare_tiles(Word address) {
  cute::GmmaDescriptor hopper;
  hopper.bitfield.start_address_ = address >> 4;
  hopper.bitfield.leading_byte_offset_ = 1;
  hopper.bitfield.stride_byte_offset_ = 8 * 128 >> 4;
  hopper.bitfield.layout_type_ = static_cast<uint8_t>(cute::SM90::GMMA::LayoutType::B128);
  compare("wgmma tile", tile_descriptor({Unit::wgmma, 64, 256, 16, bf16, fp32}, address), hopper.desc_);

  umma::SmemDescriptor blackwell;
  blackwell.start_address_ = address >> 4;
  blackwell.leading_byte_offset_ = 1;
  blackwell.stride_byte_offset_ = 8 * 128 >> 4;
  blackwell.version_ = 1;
  blackwell.layout_type_ = static_cast<uint8_t>(umma::LayoutType::SWIZZLE_128B);
  compare("tcgen05 tile", tile_descriptor({Unit::tcgen05, 128, 256, 16, bf16, fp32}, address),
          blackwell.desc_);
  blackwell.lbo_mode_ = 1;
  blackwell.leading_byte_offset_ = (address + 32) >> 4;
  compare("tile of depth 96", tile_descriptor({Unit::tcgen05, 128, 256, 96, fp4, fp32}, address),
          blackwell.desc_);
}

// Each vector of A is marked with its number, and must land where CUTLASS's 128-byte swizzle puts it.
void compare_swizzle() {
  constexpr Product kShape{Unit::tcgen05, 128, 256, 16, bf16, fp32};
  std::vector<Vector> source(2 * kOperandBytes / sizeof(Vector)), tiles(source.size());
  for (Word i = 0; i < source.size(); ++i) source[i].x = i;
  for (Word thread = 0; thread < 128; ++thread)
    fill_tiles(thread, {.source = source.data()}, kShape, tiles.data());
  for (Word i = 0; i < 16 * kRowVectors; i += 3)
    compare("swizzle", tiles[cute::Swizzle<3, 4, 3>{}(i * 16) / 16].x, i);
}

int main() {
  compare_instructions<128>();
  compare_instructions<256>();
  for (const Word address : {0x400U, 0x4420U, 0xc460U}) compare_tiles(address);
  compare_swizzle();
  std::printf("CUTLASS agrees on %d of %d descriptors and places.\n", checks - failures, checks);
  return failures == 0 ? 0 : 1;
}
