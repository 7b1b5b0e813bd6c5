// tests/compilers/check-kernels holds these lists to the kernels that were built.
//
// To add an instruction, add a line to its .cuh file in native-probe/kernels and list it here for its
// targets. A new mnemonic also goes into tests/gpu/checks/instruction_work.py. A new target goes into
// scripts/lib/kernels.sh and images.hpp.
#include "native-probe/gpu/products.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace rooftile::probe::gpu {
namespace {

using kernels::Element;
using kernels::Unit;
using kernels::Word;
using enum Element;
using enum Target;

static_assert(dtype_of(fp64) == DType::fp64 && dtype_of(fp32) == DType::fp32 &&
              dtype_of(tf32) == DType::tf32 && dtype_of(bf16) == DType::bf16 &&
              dtype_of(fp16) == DType::fp16 && dtype_of(fp8) == DType::fp8 && dtype_of(int8) == DType::int8 &&
              dtype_of(fp4) == DType::fp4 && dtype_of(int4) == DType::int4 &&
              dtype_of(int32) == DType::int32);

// An instruction but for its unit, m and n.
struct Depth {
  Word k;
  Element type;
  Element accumulator = fp32;
};

struct ProductList {
  Target target;
  std::vector<Product> products;

  [[nodiscard]] bool is(std::initializer_list<Target> targets) const {
    return std::ranges::find(targets, target) != targets.end();
  }
  void add(Unit unit, Word m, Word n, std::initializer_list<Depth> depths) {
    for (const Depth& depth : depths)
      products.push_back({unit, m, n, depth.k, depth.type, depth.accumulator});
  }
  // Each 16 x 16 MFMA has a 32 x 32 twin of half its depth.
  void add_mfma(std::initializer_list<Depth> depths) {
    for (const Depth& depth : depths) {
      add(Unit::mfma, 32, 32, {{depth.k / 2, depth.type, depth.accumulator}});
      add(Unit::mfma, 16, 16, {depth});
    }
  }
};

void add_arithmetic(ProductList& list) {
  const bool amd = is_amd(list.target);
  list.add(Unit::fma, 1, 1, {{1, fp64, fp64}, {2, fp64, fp64}, {2, fp32}, {1, fp32}, {4, fp32}});
  list.add(Unit::fma, 1, 1, {{2, fp16, fp16}, {4, fp16, fp16}});
  if (amd ? list.is({gfx1250}) : !list.is({sm_70, sm_75})) {
    list.add(Unit::fma, 1, 1, {{2, bf16, bf16}, {4, bf16, bf16}});
  }
  if (amd && !list.is({gfx1250})) list.add(Unit::dot, 1, 1, {{2, fp16}});
  if (list.is({gfx950, gfx1100, gfx1151, gfx1201})) list.add(Unit::dot, 1, 1, {{2, bf16}});
  list.add(Unit::dot, 1, 1, {{4, int8, int32}});
  if (amd) list.add(Unit::dot, 1, 1, {{8, int4, int32}});
}

void add_nvidia_tiles(ProductList& list) {
  const std::initializer_list<Depth> floats{{16, bf16}, {16, fp16},      {16, fp16, fp16},
                                            {32, fp8},  {32, fp8, fp16}, {8, tf32}};
  if (list.is({sm_103a})) list.add(Unit::tcgen05, 128, 256, {{96, fp4}});
  for (const Word n : {256U, 128U}) {
    if (list.is({sm_90a})) {
      list.add(Unit::wgmma, 64, n, floats);
      list.add(Unit::wgmma, 64, n, {{32, int8, int32}});
    }
    if (list.is({sm_100a, sm_103a})) {
      list.add(Unit::tcgen05, 128, n, floats);
      list.add(Unit::tcgen05, 128, n, {{64, fp4}});
    }
    if (list.is({sm_100a})) list.add(Unit::tcgen05, 128, n, {{32, int8, int32}});
  }
}

void add_nvidia_warps(ProductList& list) {
  if (list.is({sm_70})) {
    list.add(Unit::mma, 8, 8, {{4, fp16}, {4, fp16, fp16}});
    return;
  }
  if (list.is({sm_75})) {
    list.add(Unit::mma, 16, 8, {{8, fp16}, {8, fp16, fp16}});
    list.add(Unit::mma, 8, 8, {{16, int8, int32}, {32, int4, int32}});
    return;
  }
  list.add(Unit::mma, 16, 8,
           {{16, bf16}, {8, bf16}, {16, fp16}, {8, fp16}, {16, fp16, fp16}, {8, fp16, fp16}});
  list.add(Unit::mma, 16, 8, {{8, tf32}, {4, tf32}, {32, int8, int32}, {16, int8, int32}});
  if (list.is({sm_80, sm_86, sm_89})) {
    list.add(Unit::mma, 16, 8, {{64, int4, int32}, {32, int4, int32}});
  } else {
    list.add(Unit::mma, 16, 8, {{8, fp64, fp64}});
  }
  list.add(Unit::mma, 8, 8, {{4, fp64, fp64}});
  if (list.is({sm_89, sm_120a, sm_121a, compute_90}))
    list.add(Unit::mma, 16, 8, {{32, fp8}, {32, fp8, fp16}});
  if (list.is({sm_120a, sm_121a})) list.add(Unit::mma_scaled, 16, 8, {{32, fp8}, {64, fp4}});
}

void add_cdna(ProductList& list) {
  if (list.is({gfx950})) list.add_mfma({{32, bf16}, {32, fp16}, {64, int8, int32}, {128, fp8}, {128, fp4}});
  list.add_mfma({{16, bf16}, {16, fp16}, {4, fp32}});
  list.add(Unit::mfma, 16, 16, {{4, fp64, fp64}});
  if (list.is({gfx90a})) list.add_mfma({{16, int8, int32}});
  if (list.is({gfx942, gfx950})) list.add_mfma({{32, int8, int32}, {32, fp8}});
  if (list.is({gfx942})) list.add_mfma({{8, tf32}});
}

void add_wmma(ProductList& list) {
  const auto add = [&](std::initializer_list<Depth> depths) { list.add(Unit::wmma, 16, 16, depths); };
  if (list.is({gfx1250})) {
    list.add(Unit::wmma, 32, 16, {{128, fp4}});
    add({{32, bf16}, {32, fp16}, {32, bf16, bf16}, {32, fp16, fp16}, {4, fp32}, {64, int8, int32}});
    add({{128, fp8}, {64, fp8}, {128, fp8, fp16}, {64, fp8, fp16}, {128, fp4}});
    return;
  }
  if (list.is({gfx1201})) add({{16, fp8}, {32, int4, int32}});
  add({{16, bf16}, {16, fp16}, {16, bf16, bf16}, {16, fp16, fp16}, {16, int8, int32}, {16, int4, int32}});
}

std::string_view unit_name(Unit unit) {
  constexpr auto kUnits = name_list("fma", "dot", "mma", "mma_scaled", "wgmma", "tcgen05", "mfma", "wmma");
  return kUnits[static_cast<std::size_t>(unit)];
}

}  // namespace

std::vector<Product> products_of(Target target) {
  ProductList list{.target = target};
  add_arithmetic(list);
  if (!is_amd(target)) {
    add_nvidia_tiles(list);
    add_nvidia_warps(list);
  } else if (list.is({gfx90a, gfx942, gfx950})) {
    add_cdna(list);
  } else {
    add_wmma(list);
  }
  return std::move(list.products);
}

std::string kernel_name(const Product& product) {
  return fmt::format("{}_{}x{}x{}_{}_{}", unit_name(product.unit), product.m, product.n, product.k,
                     name_of(dtype_of(product.type)), name_of(dtype_of(product.accumulator)));
}

std::string instruction_name(const Product& product) {
  const std::string_view unit = unit_name(product.unit);
  if (product.is_vector()) return fmt::format("{} {}x{}", unit, name_of(dtype_of(product.type)), product.k);
  if (product.unit == Unit::mfma || product.unit == Unit::wmma) {
    return fmt::format("{}.{}x{}x{}", unit, product.m, product.n, product.k);
  }
  const bool is_scaled = product.unit == Unit::mma_scaled;
  return fmt::format("{}.m{}n{}k{}{}", product.reads_tiles() ? unit : "mma.sync", product.m, product.n,
                     product.k, is_scaled ? ".block_scale" : "");
}

}  // namespace rooftile::probe::gpu
