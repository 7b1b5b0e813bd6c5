#include <catch2/catch_test_macros.hpp>
#include <string>

#include "core/ops/gemm/cost/parameters.hpp"
#include "tests/support/files.hpp"

namespace rooftile::test {
namespace {

TEST_CASE("each parameter is in its table once, and in the manual's equations as physics or a penalty") {
  const std::string manual = read_file(source_path("docs/model.md"));
  const std::vector<float> priors = parameter_values(kGemmParameters, prior_factors(kGemmParameters));
  for (std::size_t row = 0; row < kGemmParameters.size(); ++row) {
    const ParameterSpec& spec = kGemmParameters[row];
    CAPTURE(spec.name);
    CHECK(find_parameter(kGemmParameters, spec.name) == row);
    CHECK(priors[row] == static_cast<float>(spec.prior));
    CHECK((spec.transform == Transform::logit) == (spec.unit == "fraction"));
    const auto shows = [&](const char* end) {
      return manual.find("[" + std::string(spec.name) + end) != std::string::npos;
    };
    CHECK(shows("]") == (spec.term == Term::physics));
    CHECK(shows("*]") == (spec.term == Term::penalty));
  }
}

}  // namespace
}  // namespace rooftile::test
