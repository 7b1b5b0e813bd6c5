#include <catch2/catch_test_macros.hpp>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/ops/attention/kernels.hpp"
#include "core/ops/collective/kernels.hpp"
#include "core/ops/gemm/cost/kernels.hpp"
#include "core/ops/moe/cost/kernels.hpp"
#include "tests/support/files.hpp"

namespace rooftile::test {
namespace {

std::string sources_in(const char* folder) {
  std::string text;
  for (const auto& file : std::filesystem::directory_iterator(source_path(folder)))
    text += read_file(file.path());
  return text;
}

TEST_CASE("each parameter is in its operation's table once, and an equation reads it") {
  // The GEMM's traffic reads one of the shared parameters, and the MoE layer has all of the GEMM's.
  const std::string shared = sources_in("core/model") + sources_in("core/ops/gemm/cost");
  for (const auto& [operation, folder] : {std::pair(&gemm_operation(), "core/ops/gemm/cost"),
                                          {&moe_operation(), "core/ops/moe/cost"},
                                          {&attention_operation(), "core/ops/attention"},
                                          {&collective_operation(), "core/ops/collective"}}) {
    const ParameterTable table = operation->parameters;
    const std::string equations = shared + sources_in(folder);
    const std::vector<float> priors = parameter_values(table, prior_factors(table));
    for (std::size_t row = 0; row < table.size(); ++row) {
      const ParameterSpec& spec = table[row];
      CAPTURE(spec.name);
      CHECK(find_parameter(table, spec.name) == row);
      CHECK(priors[row] == static_cast<float>(spec.prior));
      CHECK((spec.transform == Transform::logit) == (spec.unit == "fraction"));
      CHECK(equations.find("p[\"" + std::string(spec.name) + "\"]") != std::string::npos);
    }
  }
}

}  // namespace
}  // namespace rooftile::test
