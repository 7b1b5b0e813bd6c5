// A family at work on a catalogue device, for the tests of this folder.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <vector>

#include "core/device/catalogue.hpp"
#include "core/ops/gemm/launch_check.hpp"

namespace rooftile::test {

struct Workbench {
  Family family;
  Gpu gpu;
  Problem problem;
  KernelOptions kernel;

  Workbench(Family family, std::string_view device, Problem problem)
      : family(family),
        gpu(describe_gpu(find_profile(builtin_catalogue(), device)->device).value()),
        problem(problem) {}

  [[nodiscard]] GemmDesc desc() const { return {.gpu = gpu, .problem = problem, .kernel = kernel}; }

  // The message of the refusal; empty if there is none.
  [[nodiscard]] std::string refusal() const {
    const auto support = check_support(desc(), family);
    return support ? "" : support.error().message;
  }

  [[nodiscard]] std::vector<Config> list() const {
    REQUIRE(refusal().empty());
    std::vector<Config> configs;
    rules_of(family).list(desc(), configs);
    return configs;
  }

  // `text` is as for --pin: "128x256x64 stages=3".
  [[nodiscard]] Config config(std::string_view text) const {
    return rules_of(family).complete(desc(), parse_pins(text).value().values);
  }
  [[nodiscard]] Resources resources(std::string_view text) const {
    return rules_of(family).resources(desc(), config(text));
  }
  [[nodiscard]] Fit fit(std::string_view text) const { return explain_launch(desc(), family, config(text)); }

  // Why the config fails; empty if it does not.
  [[nodiscard]] std::string failure(std::string_view text) const {
    const Fit result = fit(text);
    return result.verdict == Verdict::fails ? result.reason : "";
  }
};

inline Problem cube(DType type) { return make_problem(4096, 4096, 4096, type); }

inline Problem with_scales(Problem problem, Scales scales) {
  problem.scales = scales;
  return problem;
}

}  // namespace rooftile::test
