// Puts the operands of wgmma and tcgen05 in shared memory.
#pragma once

#include "native-probe/kernels/entries.cuh"
#include "native-probe/kernels/tiles.hpp"

namespace rooftile::probe::kernels {

ROOFTILE_DEVICE Word shared_address(const void* pointer) {
  return static_cast<Word>(__cvta_generic_to_shared(pointer));
}

// The whole block calls this, and gets the tiles' address. The fence makes its stores visible to the matrix
// units, which read through the asynchronous proxy.
template <Product Shape>
ROOFTILE_DEVICE Word load_tiles(const Arguments& arguments) {
  extern __shared__ Vector dynamic_shared[];
  const Word padding = (0 - shared_address(dynamic_shared)) % kSwizzleBytes;
  fill_tiles(threadIdx.x, arguments, Shape, dynamic_shared + padding / sizeof(Vector));
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  return shared_address(dynamic_shared) + padding;
}

}  // namespace rooftile::probe::kernels
