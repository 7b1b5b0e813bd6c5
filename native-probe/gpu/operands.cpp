#include "native-probe/gpu/operands.hpp"

#include <array>
#include <bit>
#include <cstdlib>
#include <span>

#include "core/base/splitmix.hpp"

namespace rooftile::probe::gpu {
namespace {

using kernels::Element;

struct Encoding {
  unsigned bits = 0;
  unsigned fraction_bits = 0;  // None in an integer.
  unsigned bias = 0;

  [[nodiscard]] std::uint64_t of_integer(int value) const {
    if (fraction_bits == 0) return static_cast<std::uint64_t>(value);
    const auto size = static_cast<std::uint64_t>(std::abs(value));
    const auto exponent = static_cast<unsigned>(std::bit_width(size)) - 1;
    const std::uint64_t fraction = (size - (std::uint64_t{1} << exponent)) << fraction_bits >> exponent;
    return of_fields(value < 0, bias + exponent, fraction);
  }

  // From a quarter to 1 in size, of either sign. Every pattern of an integer or an fp4 is a small number.
  [[nodiscard]] std::uint64_t of_noise(std::uint64_t noise) const {
    if (fraction_bits <= 1) return noise;
    return of_fields((noise & 1U) != 0, bias - 1 - (noise >> 1U & 1U), noise >> (64 - fraction_bits));
  }

  [[nodiscard]] std::uint64_t of_fields(bool is_negative, std::uint64_t exponent,
                                        std::uint64_t fraction) const {
    return std::uint64_t{is_negative ? 1U : 0U} << (bits - 1) | exponent << fraction_bits | fraction;
  }
};

Encoding encoding_of(Element type, Target target) {
  switch (type) {
    case Element::fp64:
      return {64, 52, 1023};
    case Element::fp32:
    case Element::tf32:
      return {32, 23, 127};
    case Element::bf16:
      return {16, 7, 127};
    case Element::fp16:
      return {16, 10, 15};
    case Element::fp8:
      return {8, 3, target == Target::gfx942 ? 8U : 7U};  // E4M3: FNUZ on gfx942, and OCP's elsewhere.
    case Element::fp4:
      return {4, 1, 1};
    default:
      return {.bits = kernels::element_bits(type)};
  }
}

// Calls `next` for each element of A, or of B, and packs what it gives. Every GPU is little-endian.
template <class Next>
void pack(std::span<std::uint8_t> operands, const Product& product, Varied which, Next next) {
  const unsigned bits = kernels::element_bits(product.type);
  const std::span bytes =
      which == Varied::a
          ? operands.first(std::size_t{product.step().a} * product.a_bytes())
          : operands.subspan(kernels::kOperandBytes, std::size_t{product.step().b} * product.b_bytes());
  for (std::size_t bit = 0; bit < bytes.size() * 8; bit += bits) {
    const std::uint64_t code = next();
    if (bits == 4) bytes[bit / 8] |= static_cast<std::uint8_t>((code & 0xfU) << (bit % 8));
    for (unsigned byte = 0; byte < bits / 8; ++byte)
      bytes[(bit / 8) + byte] = static_cast<std::uint8_t>(code >> (8 * byte));
  }
}

}  // namespace

std::vector<std::uint8_t> random_operands(const Product& product, Target target) {
  const Encoding encoding = encoding_of(product.type, target);
  std::vector<std::uint8_t> bytes(std::size_t{2} * kernels::kOperandBytes);
  std::uint64_t index = 0;
  for (const Varied which : {Varied::a, Varied::b}) {
    pack(bytes, product, which, [&] { return encoding.of_noise(splitmix64(index++)); });
  }
  return bytes;
}

CheckedOperands checked_operands(const Product& product, Target target, Varied varied) {
  // Their mean is well above zero, so that a tolerance on the total means something.
  constexpr std::array kValues{-1, 1, 2, 3};
  const int constant = varied == Varied::a ? 2 : -1;
  const Encoding encoding = encoding_of(product.type, target);
  CheckedOperands operands{.bytes = std::vector<std::uint8_t>(std::size_t{2} * kernels::kOperandBytes)};

  std::uint64_t count = 0;
  double sum = 0;
  pack(operands.bytes, product, varied, [&] {
    const int value = kValues[splitmix64(count++) % kValues.size()];
    sum += value;
    return encoding.of_integer(value);
  });
  const std::uint64_t code = encoding.of_integer(constant);
  pack(operands.bytes, product, varied == Varied::a ? Varied::b : Varied::a, [&] { return code; });

  // Every element takes part in equally many multiply-adds. So the total also proves the count that is
  // credited.
  const double multiply_adds = static_cast<double>(product.operations_per_step()) / 2;
  operands.total_per_step = multiply_adds * constant * sum / static_cast<double>(count);
  return operands;
}

}  // namespace rooftile::probe::gpu
