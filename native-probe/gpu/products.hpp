// Which kernels of arithmetic and of the matrix units each target has.
#pragma once

#include <string>
#include <vector>

#include "native-probe/gpu/images.hpp"
#include "native-probe/kernels/product.hpp"
#include "rooftile/device/dtype.hpp"

namespace rooftile::probe::gpu {

using kernels::Product;

// Among those of one type, the likeliest to be fastest comes first.
std::vector<Product> products_of(Target target);

constexpr DType dtype_of(kernels::Element element) { return static_cast<DType>(element); }

// "mma_16x8x16_bf16_fp32"
std::string kernel_name(const Product& product);
// "mma.sync.m16n8k16", or for arithmetic "fma fp16x2"
std::string instruction_name(const Product& product);

}  // namespace rooftile::probe::gpu
