// The kernels' arithmetic and the choice of an image, which need neither a driver nor the built kernels.
#include <algorithm>
#include <array>
#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>
#include <vector>

#include "native-probe/gpu/operands.hpp"
#include "native-probe/kernels/memory.hpp"
#include "native-probe/kernels/tiles.hpp"

namespace rooftile::probe::gpu {
namespace {

using namespace kernels;

std::vector<std::string_view> targets_for(std::string_view arch) {
  std::vector<Image> all;
  for (const Target target : all_of<Target>()) all.push_back({target, ""});
  std::vector<std::string_view> names;
  for (const Image& image : images_for(arch, all)) names.push_back(name_of(image.target));
  return names;
}

TEST_CASE("A GPU is offered only the images that run on it, the best first") {
  using Names = std::vector<std::string_view>;
  CHECK(targets_for("sm_70") == Names{"sm_70"});
  CHECK(targets_for("sm_72") == Names{"sm_70"});
  CHECK(targets_for("sm_87") == Names{"sm_86", "sm_80"});
  CHECK(targets_for("sm_90") == Names{"sm_90a", "compute_90"});
  CHECK(targets_for("sm_103") == Names{"sm_103a", "compute_90"});
  CHECK(targets_for("sm_121") == Names{"sm_121a", "compute_90"});
  CHECK(targets_for("sm_110") == Names{"compute_90"});
  CHECK(targets_for("gfx942") == Names{"gfx942"});
  for (const char* arch : {"sm_61", "gfx1030", "gfx1101", "unknown", ""}) CHECK(targets_for(arch).empty());
}

TEST_CASE("Any grid visits each place of the stream once") {
  constexpr Word kRoom = 1024;
  const Word threads = GENERATE(1U, 7U, 256U, 768U, 3000U);
  const Word length = GENERATE(256U, 1024U, 5 * 1024U + 256);
  const Word start = GENERATE(0U, 768U, 0xffffff00U);
  const Arguments arguments{.threads = threads,
                            .steps = length / threads,
                            .extra = length % threads,
                            .start = start,
                            .mask = kRoom - 1};

  std::vector<int> expected(kRoom);
  for (Word place = 0; place < length; ++place) ++expected[(start + place) % kRoom];
  std::vector<int> visits(kRoom);
  for (Word thread = 0; thread < threads; ++thread) {
    walk_stream(
        thread, arguments, [](Word index) { return Vector{.x = index}; },
        [&](Word index, const Vector& value) { visits.at(index) += value.x == index ? 1 : 0; });
  }
  CHECK(visits == expected);
}

TEST_CASE("The pool's contents neither repeat nor lean to one bit") {
  constexpr Word kVectors = 4096;
  std::set<Word> distinct;
  int ones = 0;
  for (Word index = 0; index < kVectors; ++index) {
    for (const Word word : std::bit_cast<std::array<Word, 4>>(pool_vector(index))) {
      distinct.insert(word);
      ones += std::popcount(word);
    }
  }
  CHECK(distinct.size() == 4 * std::size_t{kVectors});
  CHECK(std::abs((ones / (128.0 * kVectors)) - 0.5) < 0.01);
}

TEST_CASE("A warp's loads from shared memory are neighbours, within the tile") {
  bool is_in_order = true;
  for (Word step = 0; step < 40; ++step) {
    for (Word thread = 0; thread < 3 * kBlockThreads; ++thread) {
      const Word index = shared_index(thread, step, kSharedLoads - 1);
      is_in_order = is_in_order && index < kSharedVectors && index % 32 == thread % 32;
    }
  }
  CHECK(is_in_order);
}

TEST_CASE("Accumulators are summed as their type, packed or one to a register") {
  const std::array<Word, 2> halves{0xc100'3c00, 0x0001'4200};  // -2.5 and 1; 2^-24 and 3.
  CHECK(sum_registers<Element::fp16, 4>(halves) == 1.5F + 0x1p-24F);
  CHECK(sum_registers<Element::fp16, 2>(halves) == 4);
  CHECK(sum_registers<Element::bf16, 2>(Word{0xc020'3f80}) == -1.5F);
  CHECK(sum_registers<Element::bf16, 1>(Word{0xc020'3f80}) == 1);
  CHECK(sum_registers<Element::int32, 2>(std::array{-7, 3}) == -4);
  CHECK(sum_registers<Element::fp32, 2>(std::array{0.5F, 8.0F}) == 8.5F);
  CHECK(sum_registers<Element::fp64, 2>(std::array{0.25, -8.0}) == -7.75F);
}

TEST_CASE("The constant 2 has each type's published encoding") {
  const auto first_word = [](Element type, Target target) {
    const auto operands = checked_operands({Unit::mma, 16, 8, 16, type, Element::fp32}, target, Varied::a);
    return bits_at<DoubleWord>(operands.bytes.data(), kOperandBytes);
  };
  CHECK(first_word(Element::fp64, Target::sm_80) == std::bit_cast<DoubleWord>(2.0));
  CHECK(first_word(Element::tf32, Target::sm_80) == std::bit_cast<DoubleWord>(std::array{2.0F, 2.0F}));
  CHECK(first_word(Element::fp16, Target::sm_80) == 0x4000'4000'4000'4000);
  CHECK(first_word(Element::fp8, Target::gfx950) == 0x4040'4040'4040'4040);
  CHECK(first_word(Element::fp8, Target::gfx942) == 0x4848'4848'4848'4848);
  CHECK(first_word(Element::fp4, Target::sm_120a) == 0x4444'4444'4444'4444);
  CHECK(first_word(Element::int4, Target::sm_80) == 0x2222'2222'2222'2222);
}

TEST_CASE("Timed operands vary, in both signs, and stay below 1") {
  const Product product{Unit::wgmma, 64, 256, 16, Element::fp16, Element::fp16};
  const auto bytes = random_operands(product, Target::sm_90a);
  std::set<float> values;
  for (Word offset = 0; offset < 4096; offset += 2) {
    values.insert(sum_registers<Element::fp16, 1>(bits_at<Word>(bytes.data(), kOperandBytes + offset)));
  }
  CHECK(values.size() > 1000);
  CHECK((*values.begin() > -1 && *values.begin() < -0.9F));
  CHECK((*values.rbegin() < 1 && *values.rbegin() > 0.9F));
}

}  // namespace
}  // namespace rooftile::probe::gpu
