#include "rooftile/device/architecture.hpp"

#include <catch2/catch_test_macros.hpp>

namespace rooftile {
namespace {

Architecture arch(std::string_view name) { return parse_architecture(name).value(); }

TEST_CASE("each generation has its matrix unit") {
  for (const auto* name : {"sm_70", "sm_80", "sm_89", "sm_120", "sm_121"})
    CHECK(arch(name).best_unit == MathUnit::mma);
  CHECK(arch("sm_90").best_unit == MathUnit::wgmma);
  for (const auto* name : {"sm_100", "sm_103"}) CHECK(arch(name).best_unit == MathUnit::tcgen05);
  for (const auto* name : {"gfx908", "gfx90a", "gfx942", "gfx950"})
    CHECK(arch(name).best_unit == MathUnit::mfma);
  for (const auto* name : {"gfx1100", "gfx1201", "gfx1250"}) CHECK(arch(name).best_unit == MathUnit::wmma);
}

TEST_CASE("asynchronous copies and TMA follow the generation") {
  CHECK_FALSE(arch("sm_75").has_async_copy);
  CHECK(arch("sm_80").has_async_copy);
  CHECK_FALSE(arch("sm_89").has_tma);
  CHECK(arch("sm_120").has_tma);
  CHECK_FALSE(arch("gfx942").has_async_copy);
  CHECK(arch("gfx950").has_async_copy);
}

TEST_CASE("a target's feature suffix is dropped") {
  CHECK(arch("sm_90a").name == "sm_90");
  CHECK(arch("gfx942:sramecc+:xnack-").name == "gfx942");
  CHECK(arch("gfx90a").is_gfx(0x90a));
}

TEST_CASE("versions are compared within one vendor") {
  CHECK(arch("sm_86").is_sm(80, 89));
  CHECK_FALSE(arch("gfx942").is_sm(0, 10000));
  CHECK_FALSE(arch("sm_90").is_gfx(90));
}

TEST_CASE("a GPU without matrix units is refused") {
  for (const auto* name :
       {"sm_61", "gfx906", "sm_", "gfx", "", "x86_64", "sm_-90", "sm_99999999999999999999"}) {
    CAPTURE(name);
    CHECK_FALSE(parse_architecture(name));
  }
}

}  // namespace
}  // namespace rooftile
