// prepared.hpp, and `rank_configs` of rank.hpp.
#include "rooftile/search/prepared.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/memo.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/size_class.hpp"
#include "core/search/ranking_steps.hpp"

namespace rooftile {
namespace {

// Some of a caller's configs, completed.
struct PackedConfigs {
  Candidates candidates;
  std::vector<std::size_t> places;  // In the caller's list.
  std::vector<Resources> resources;
};

struct CheckedConfigs {
  PackedConfigs launching, failing;
};

CheckedConfigs check_configs(const GemmDesc& desc, Family family, std::span<const Config> configs) {
  const FamilyRules& rules = rules_of(family);
  CheckedConfigs checked;
  checked.launching.candidates.packed.reserve(configs.size());
  for (std::size_t place = 0; place < configs.size(); ++place) {
    const Config config = rules.complete(desc, configs[place]);
    const Resources resources = rules.resources(desc, config);
    PackedConfigs& part =
        launch_verdict(desc, config, resources) == Verdict::fails ? checked.failing : checked.launching;
    part.candidates.configs.push_back(config);
    part.candidates.packed.add(desc, config, resources);
    part.places.push_back(place);
    part.resources.push_back(resources);
  }
  return checked;
}

void append_fastest(const Estimator& estimator, const RankRequest& request, const PackedConfigs& configs,
                    std::int64_t top, std::vector<GivenConfig>& ranked) {
  const GemmDesc desc = desc_of(estimator, request);
  const std::vector<Placed> best = fastest_places(estimator, request, configs.candidates, top);
  ranked.reserve(ranked.size() + best.size());
  for (const Placed& one : best) {
    ranked.push_back({{one.config, one.seconds},
                      configs.places[one.place],
                      launch_check(desc, one.config, configs.resources[one.place])});
  }
}

Result<void> check_rankable(const GemmDesc& desc, const RankRequest& request) {
  return check_has_configs(request.family).and_then([&] { return check_request(desc, request); });
}

}  // namespace

struct PreparedConfigs::State {
  Estimator estimator;
  std::vector<Config> configs;
  bool has_open_tile = false;  // The default tile follows the problem's sizes.
  Memo<SizeClass, CheckedConfigs, kMostSizeClasses> checked;
};

Result<PreparedConfigs> prepare_configs(const Estimator& estimator, std::span<const Config> configs) {
  if (const auto valid = check_ranges(configs); !valid) return fail(valid.error());
  auto state = std::make_shared<PreparedConfigs::State>();
  state->estimator = estimator;
  state->configs.assign(configs.begin(), configs.end());
  state->has_open_tile = std::ranges::any_of(configs, [](const Config& config) {
    return std::min({config.block_m, config.block_n, config.block_k}) == 0;
  });
  return PreparedConfigs{.state = std::move(state)};
}

Result<std::vector<GivenConfig>> best_configs(const PreparedConfigs& configs, const RankRequest& request) {
  if (configs.state == nullptr)
    return fail(ErrorCode::bad_input, "configs",
                "The configs were not prepared. Call prepare_configs first.");
  const PreparedConfigs::State& state = *configs.state;
  const GemmDesc desc = desc_of(state.estimator, request);
  if (const auto usable = check_rankable(desc, request); !usable) return fail(usable.error());
  const auto check = [&] { return check_configs(desc, request.family, state.configs); };
  const auto size_class = state.has_open_tile ? std::nullopt : size_class_of(desc, request.family);
  const auto checked =
      size_class ? state.checked.get(*size_class, check) : std::make_shared<const CheckedConfigs>(check());
  std::vector<GivenConfig> ranked;
  append_fastest(state.estimator, request, checked->launching, request.top, ranked);
  return ranked;
}

Result<std::vector<GivenConfig>> rank_configs(const Estimator& estimator, const RankRequest& request,
                                              std::span<const Config> configs) {
  const RankRequest plain = without_search(request);
  const GemmDesc desc = desc_of(estimator, plain);
  const auto usable = check_rankable(desc, plain).and_then([&] { return check_ranges(configs); });
  if (!usable) return fail(usable.error());
  const CheckedConfigs checked = check_configs(desc, plain.family, configs);
  std::vector<GivenConfig> ranked;
  for (const PackedConfigs* part : {&checked.launching, &checked.failing})
    append_fastest(estimator, plain, *part, std::ssize(configs), ranked);
  return ranked;
}

}  // namespace rooftile
