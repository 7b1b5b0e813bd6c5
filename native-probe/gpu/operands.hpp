// The operands of the kernels of kernels/product.hpp, in the encoding that the GPU reads.
#pragma once

#include <cstdint>
#include <vector>

#include "native-probe/gpu/products.hpp"

namespace rooftile::probe::gpu {

// For timing. Zeros or constants would toggle fewer transistors, and so hold a higher clock than real data
// does. Floats are mostly below 1 in size, so that sums seldom overflow.
std::vector<std::uint8_t> random_operands(const Product& product, Target target);

enum class Varied : std::uint8_t { a, b };

// For checking. One operand is pseudo-random small integers, which every type holds exactly, and the other a
// constant. Each element of the first then adds the same to the total, wherever the instruction puts it.
struct CheckedOperands {
  std::vector<std::uint8_t> bytes;
  double total_per_step = 0;  // Of the sums of one group's threads.
};
CheckedOperands checked_operands(const Product& product, Target target, Varied varied);

}  // namespace rooftile::probe::gpu
