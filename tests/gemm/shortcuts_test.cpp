// What is kept, and what a bound dismisses, must change no result. Each test compares a public call with
// timing every config, one by one, from a list made anew.
#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <map>
#include <thread>

#include "core/base/memo.hpp"
#include "core/commands/answer.hpp"
#include "core/model/scorer.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/cost/fitted.hpp"
#include "core/ops/gemm/cost/kernels.hpp"
#include "core/ops/gemm/pins.hpp"
#include "core/search/portfolio.hpp"
#include "rooftile/search/prepared.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using ConfigTimes = std::vector<std::pair<Config, double>>;

template <class List>
ConfigTimes config_times(const List& list) {
  ConfigTimes times;
  for (const Timed& timed : list) times.emplace_back(timed.config, timed.seconds);
  return times;
}

// Other sizes for the same types, so that problems of one size class and of its neighbours follow each other.
RankRequest resized(RankRequest request, Dice& dice) {
  Problem& problem = request.problem;
  for (std::int64_t* size : {&problem.m, &problem.n, &problem.k})
    *size =
        dice.below(12) == 0 ? 1 : dice.up_to_power(1, 8) << dice.pick(std::array{0, 1, 2, 3, 4, 5, 7, 7, 7});
  return request;
}

struct Exhaustive {
  std::vector<Timed> ordered;
  std::int64_t dropped = 0;
};

Exhaustive time_everything(const Estimator& estimator, const RankRequest& request) {
  const GemmDesc desc = desc_of(estimator, request);
  const FamilyRules& rules = rules_of(request.family);
  std::vector<Config> configs;
  rules.list(desc, configs);
  if (configs.empty()) configs.push_back(rules.complete(desc, {}));
  if (!may_split_k(request)) std::erase_if(configs, [](const Config& config) { return config.split_k > 1; });
  // A pin of a value that is not listed makes configs of its own.
  if (keep_pinned(request.pins, configs)) configs = list_pinned(estimator, request).value().configs;
  Exhaustive all;
  GemmBatches packed;
  for (const Config& config : configs) {
    const Resources resources = rules.resources(desc, config);
    if (launch_verdict(desc, config, resources) == Verdict::fails) {
      ++all.dropped;
      continue;
    }
    packed.add(desc, config, resources);
    all.ordered.push_back({.config = config});
  }
  std::vector<float> seconds;
  time_all(fitted_for(estimator, request.family, request.problem), GemmKernels(desc, packed), seconds);
  for (std::size_t i = 0; i < seconds.size(); ++i) all.ordered[i].seconds = seconds[i];
  std::ranges::sort(all.ordered, precedes);
  return all;
}

void check_ranking(const Estimator& estimator, const RankRequest& request) {
  CAPTURE(estimator.gpu.id, name_of(request.family), shape_text(request.problem), request.top);
  const auto ranking = rank(estimator, request);
  if (!ranking) {
    if (ranking.error().code == ErrorCode::no_candidate)
      CHECK(time_everything(estimator, request).ordered.empty());
    return;
  }
  const Exhaustive all = time_everything(estimator, request);
  CHECK(ranking->candidates_scored == std::ssize(all.ordered));
  CHECK(ranking->candidates_dropped == all.dropped);

  const bool varies = request.is_portfolio() && request.top > 1;
  const std::vector<Timed> pool =
      distinct_kernels(all.ordered, varies ? portfolio_pool(request.top) : request.top);
  std::vector<Timed> expected = pool;
  if (varies) {
    expected.clear();
    for (const std::size_t position : choose_portfolio(pool, request.top)) expected.push_back(pool[position]);
  }
  ConfigTimes ranked;
  for (const RankedConfig& one : ranking->configs) ranked.emplace_back(one.config, one.prediction.seconds);
  CHECK((ranked == config_times(expected)));
  CHECK((config_times(shortlist(estimator, request).value()) == ranked));

  if (may_split_k(request) || !request.pins.empty()) return;
  RankRequest splitting = request;
  splitting.split_k = true;
  const double speedup = pool.front().seconds / time_everything(estimator, splitting).ordered.front().seconds;
  CHECK(ranking->split_k_gain.value_or(SplitKGain{}).speedup ==
        (speedup >= kLeastSplitKSpeedup ? speedup : 1));
}

TEST_CASE("a ranking is that of timing every candidate, whatever was ranked before") {
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    CAPTURE(seed);
    auto [profile, estimator, request] = random_scenario(seed);
    Dice dice(~seed);
    // These two families have the most to keep.
    if (seed % 3 == 0 || request.family == Family::library)
      request.family = estimator.gpu.arch.vendor == Vendor::amd ? Family::tensile : Family::triton;
    if (dice.below(4) == 0) request.kernel.form = dice.pick(all_of<KernelForm>());
    if (dice.below(4) == 0) request.kernel.reserved_shared_bytes = 30'000;
    for (int problem = 0; problem < 3; ++problem, request = resized(request, dice)) {
      request.top = dice.pick(std::array{1, 2, 5, 40, 5000});
      request.split_k = dice.below(3) == 0;
      request.portfolio = request.top < 10 && dice.below(2) == 0;
      request.pins =
          parse_pins(dice.pick(std::array{"", "", "", "", "block_m=64", "group_m=4", "stages=7"})).value();
      check_ranking(estimator, request);
    }
  }
}

TEST_CASE("so is a ranking of a model's layers, where the correction and the tile order matter most") {
  for (const auto& [device, family] : {std::pair("h100-sxm", Family::triton), {"mi300x", Family::tensile}}) {
    const Estimator estimator = estimator_for(device);
    Dice dice(1);
    for (int problem = 0; problem < 16; ++problem) {
      RankRequest request =
          request_for(dice.up_to_power(1, 14), 512 * dice.between(1, 56), 512 * dice.between(1, 56), family);
      request.top = problem % 2 == 0 ? 1 : 5;
      check_ranking(estimator, request);
    }
  }
}

TEST_CASE("an estimator whose GPU is changed ranks for the changed one") {
  Estimator estimator = estimator_for("h100-sxm");
  const RankRequest request = request_for(4096, 4096, 4096);
  CHECK(rank(estimator, request).value().configs.front().fit.shared_bytes > 50'000);
  estimator.gpu.shared_bytes_per_block = 50'000;
  check_ranking(estimator, request);
}

TEST_CASE("prepared configs, and a list that is scored at once, give what each config gives alone") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    auto [profile, estimator, request] = random_scenario(seed);
    if (request.family == Family::library) continue;
    Dice dice(~seed);
    const std::vector<Config> listed = list_pinned(estimator, request).value().configs;
    std::vector<Config> configs{config_of("128x128x64"), config_of("256x256x256 stages=9")};
    while (configs.size() < 11) configs.push_back(dice.pick(listed));
    configs.push_back(seed % 8 == 0 ? Config{} : configs.back());
    const PreparedConfigs prepared = prepare_configs(estimator, configs).value();
    if (seed % 5 == 0) request.model = ModelKind::closed_form;
    for (int problem = 0; problem < 8; ++problem, request = resized(request, dice)) {
      CAPTURE(seed, estimator.gpu.id, name_of(request.family), shape_text(request.problem));
      request.top = dice.pick(std::array{1, 3, 100});
      const auto best = best_configs(prepared, request);
      auto all = rank_configs(estimator, request, configs);
      REQUIRE(best.has_value() == all.has_value());
      if (!best) continue;
      std::erase_if(*all, [](const GivenConfig& given) { return given.fit.verdict == Verdict::fails; });
      all->resize(std::min(all->size(), static_cast<std::size_t>(request.top)));
      CHECK((config_times(*best) == config_times(*all)));
      CHECK(std::ranges::equal(*best, *all, [](const GivenConfig& a, const GivenConfig& b) {
        return a.index == b.index && a.fit.verdict == b.fit.verdict &&
               a.fit.shared_bytes == b.fit.shared_bytes;
      }));
    }
    const std::vector<ScoredConfig> together = score_configs(estimator, request, configs).value();
    const auto figures = [](const ScoredConfig& scored) {
      const Prediction& p = scored.prediction;
      return std::tuple(scored.config, p.seconds, p.low_s, p.high_s, p.breakdown.wave_loss_s, p.waves.blocks,
                        p.basis.text(), scored.fit.reason);
    };
    for (std::size_t i = 0; i < configs.size(); ++i)
      CHECK((figures(together.at(i)) == figures(score(estimator, request, configs[i]).value())));
  }
}

TEST_CASE("prepared configs outlive their estimator, and name what is wrong") {
  const RankRequest request = request_for(512, 512, 512);
  const auto prepare = [](const std::vector<Config>& configs) {
    return prepare_configs(estimator_for("l40s"), configs);
  };
  const Config too_large = config_of("256x256x256 stages=4");
  CHECK(best_configs(prepare({too_large, config_of("64x64x64")}).value(), request).value().at(0).index == 1);
  CHECK(best_configs(prepare({too_large}).value(), request).value().empty());
  CHECK(best_configs(prepare({}).value(), request).value().empty());
  CHECK(fails_with(prepare({too_large, {.stages = -1}}), "index 1"));
  CHECK(fails_with(best_configs({}, request), "prepare_configs"));
  CHECK(best_configs(prepare({}).value(), {.problem = request.problem, .top = 0}).error().field == "top");
  CHECK(
      fails_with(score_configs(estimator_for("l40s"), request, std::array{Config{.warps = -1}}), "index 0"));
}

TEST_CASE("threads that share a new estimator rank as one thread does") {
  const RankRequest request = request_for(48, 1024, 1024);
  const ConfigTimes alone = config_times(shortlist(estimator_for("a100-sxm-80"), request).value());
  const Estimator shared = estimator_for("a100-sxm-80");
  std::array<ConfigTimes, 4> together;
  {
    std::vector<std::jthread> threads;
    threads.reserve(together.size());
    for (ConfigTimes& times : together)
      threads.emplace_back([&] { times = config_times(shortlist(shared, request).value()); });
  }
  for (const ConfigTimes& times : together) CHECK((times == alone));
}

TEST_CASE("a host that keeps the last ranking's memos gets the same answers") {
  WorkloadSession session;
  KeptMemos kept;
  std::vector<KeptMemos> after;
  for (const char* own :
       {R"("device": "l40s", "m": 40)", R"("device": "l40s", "m": 9)", R"("device": "t4", "m": 9)"}) {
    const std::string request = R"({"command": "rank", "n": 64, "k": 512, )" + std::string(own) + "}";
    CHECK((answer_json_in_session(request, {}, session, run_in_order, &kept) == ask_json(request)));
    after.push_back(kept);
  }
  CHECK((after[0] != nullptr && after[1] == after[0] && after[2] != after[0]));
}

TEST_CASE("a memo works out each value once, until it is full") {
  const Memo<int, int, 2> memo;
  std::map<int, int> calls;
  for (const int key : {1, 2, 3, 1, 2, 3}) {
    CHECK(*memo.get(key, [&] {
      ++calls[key];
      return key * key;
    }) == key * key);
  }
  CHECK(calls == std::map<int, int>{{1, 1}, {2, 1}, {3, 2}});
}

}  // namespace
}  // namespace rooftile::test
