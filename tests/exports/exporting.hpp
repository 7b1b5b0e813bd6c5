// What the tests of exports share.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>
#include <string_view>

#include "core/device/catalogue.hpp"
#include "core/ops/gemm/exports/export.hpp"
#include "rooftile/ops/estimator.hpp"
#include "rooftile/search/export.hpp"

namespace rooftile::test {

using Catch::Matchers::ContainsSubstring;

// A request for an export, to adjust and then run.
struct Exporting {
  Profile profile;
  RankRequest request;
  ExportOptions options;

  // Takes the family and type that the target implies.
  Exporting(ExportTarget target, std::string_view device, std::int64_t m = 4096, std::int64_t n = 4096,
            std::int64_t k = 4096)
      : profile(find_profile(builtin_catalogue(), device).value()), options{.target = target} {
    const Gpu gpu = describe_gpu(profile.device).value();
    request.problem = make_problem(m, n, k, implied_dtype(target, gpu));
    request.family = implied_family(target, gpu, request.problem);
  }

  void pin(std::string_view text) { request.pins = parse_pins(text, request.pins).value(); }

  [[nodiscard]] Estimator estimator() const { return make_estimator(profile, builtin_model()).value(); }

  [[nodiscard]] Export result() const {
    auto exported = export_configs(estimator(), request, options);
    if (!exported) FAIL(exported.error().message);
    return *exported;
  }

  [[nodiscard]] std::string text() const { return result().files.front().text; }

  [[nodiscard]] Error error() const {
    const auto exported = export_configs(estimator(), request, options);
    REQUIRE_FALSE(exported);
    return exported.error();
  }

  // The field at fault once `change` is made to a copy of the request.
  [[nodiscard]] std::string fault_after(void (*change)(RankRequest&)) const {
    Exporting changed = *this;
    change(changed.request);
    return changed.error().field;
  }

  // The configs that `rank` gives for the same request.
  [[nodiscard]] std::vector<Config> ranked() const {
    const Ranking ranking = rank(estimator(), request).value();
    std::vector<Config> configs;
    configs.reserve(ranking.configs.size());
    for (const RankedConfig& entry : ranking.configs) configs.push_back(entry.config);
    return configs;
  }
};

}  // namespace rooftile::test
