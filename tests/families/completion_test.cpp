// What a config gets for the parameters that it leaves out, and where refusals lead.
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/families/workbench.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;

void check_bare_picks(const Estimator& estimator, RankRequest request) {
  request.top = 200;
  const GemmDesc desc{.gpu = estimator.gpu, .problem = request.problem, .kernel = request.kernel};
  const FamilyRules& rules = rules_of(request.family);
  const std::vector<Timed> picks = shortlist(estimator, request).value();
  for (const Timed& pick : picks) {
    Config bare = pick.config;
    bare.schedule = {};
    bare.instruction = {};
    const Fit fit = explain_launch(desc, request.family, rules.complete(desc, bare));
    CAPTURE(estimator.gpu.name, name_of(request.family), config_text(pick.config), fit.reason);
    REQUIRE(fit.verdict != Verdict::fails);
  }
}

TEST_CASE("a ranked config still launches without its schedule and instruction") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    const Scenario scenario = random_scenario(seed);
    if (scenario.request.family != Family::library) check_bare_picks(scenario.estimator, scenario.request);
  }
  check_bare_picks(estimator_for("h100-sxm"), request_for(16, 14336, 14336, Family::cutlass3, DType::fp16));
  check_bare_picks(estimator_for("b200"), request_for(128, 4096, 4096, Family::deepgemm, DType::fp8));
  check_bare_picks(estimator_for("mi300x"), request_for(4096, 50257, 512, Family::ck));
  const Scenario split =
      random_scenario(2686);  // Has Triton splits that fit only with the 16x16 instruction.
  check_bare_picks(split.estimator, split.request);
}

TEST_CASE("an absent schedule agrees with the warps and the alignment") {
  Workbench h100(Family::cutlass3, "h100-sxm", cube(DType::fp16));
  CHECK(h100.config("128x128x64 warps=8").schedule == Schedule{.mainloop = Mainloop::warpspecialized});
  CHECK(h100.config("128x128x64 warps=12").schedule ==
        Schedule{.mainloop = Mainloop::cooperative, .staged_epilogue = true});
  CHECK(h100.config("128x128x64").schedule == Schedule{.mainloop = Mainloop::cooperative});
  h100.problem.k = 4098;
  CHECK(h100.config("128x128x64 warps=12").schedule.cp_async);
}

TEST_CASE("Triton's absent warps suit the tile, and its absent stages fit") {
  const Workbench h100(Family::triton, "h100-sxm", cube(DType::bf16));
  CHECK(h100.config("64x64x64").warps == 4);
  CHECK(h100.config("128x256x64").warps == 8);
  CHECK(h100.config("128x256x64").stages == 3);
  CHECK(h100.fit("128x256x64").spill_risk != SpillRisk::certain);
  CHECK(h100.config("128x256x128").stages == 2);
  CHECK(h100.config("128x256x128 warps=4 stages=3").warps == 4);
  CHECK(h100.fit("128x256x128 warps=4 stages=3").verdict == Verdict::fails);
}

TEST_CASE("a release that was never compiled may not buffer a transposed tf32 operand") {
  Workbench h100(Family::triton, "h100-sxm", cube(DType::tf32));
  const auto verdict = [&] { return h100.fit("128x128x64 stages=5 warps=8").verdict; };
  h100.problem.layout = Layout::rr;
  CHECK(verdict() == Verdict::fails);
  h100.kernel.triton_release = parse_release("3.1").value();
  CHECK(verdict() == Verdict::borderline);
  h100.problem.layout = Layout::rc;
  CHECK(verdict() == Verdict::fails);
}

TEST_CASE("a refusal names the families that take the problem, and no others") {
  CHECK_THAT(Workbench(Family::deepgemm, "h100-sxm", cube(DType::fp32)).refusal(),
             ContainsSubstring("Use cutlass2 or triton as the family") && !ContainsSubstring("cutlass3"));
  CHECK_THAT(Workbench(Family::cutlass3, "h100-sxm", cube(DType::fp64)).refusal(),
             ContainsSubstring("H100 SXM. Use cutlass2 or triton") && !ContainsSubstring("fp32"));
  CHECK_THAT(Workbench(Family::ck, "a100-sxm-80", cube(DType::bf16)).refusal(),
             ContainsSubstring("Use cutlass2 or triton") && !ContainsSubstring("cutlass3"));
}

}  // namespace
}  // namespace rooftile::test
