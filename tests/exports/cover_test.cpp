#include <limits>
#include <numeric>

#include "tests/exports/exporting.hpp"

namespace rooftile::test {
namespace {

using Tokens = std::vector<std::int64_t>;

Result<Cover> cover_of(const Exporting& desc, const Tokens& tokens, double loss) {
  return cover_tokens(desc.estimator(), desc.request, tokens, loss);
}

Tokens decode_to_prefill() { return {1, 4, 16, 48, 64, 128, 256, 768, 2048, 8192}; }

TEST_CASE("each token count is served within the loss, by a config that fits there") {
  for (const auto& [target, device] : {std::pair{ExportTarget::triton, "l40s"},
                                       {ExportTarget::triton, "mi300x"},
                                       {ExportTarget::cutlass, "h100-sxm"},
                                       {ExportTarget::ck, "mi355x"}}) {
    Exporting desc(target, device);
    const Estimator estimator = desc.estimator();
    const Cover cover = cover_of(desc, decode_to_prefill(), 0.08).value();
    CHECK(cover.proven_smallest);
    REQUIRE(cover.points.size() == decode_to_prefill().size());
    for (const CoverPoint& point : cover.points) {
      CAPTURE(device, point.tokens);
      desc.request.problem.m = point.tokens;
      const ScoredConfig scored = score(estimator, desc.request, cover.configs.at(point.config)).value();
      CHECK(scored.fit.verdict == Verdict::fits);
      CHECK(scored.prediction.seconds == point.seconds);
      const Ranking ranking = rank(estimator, desc.request).value();
      if (ranking.configs.front().fit.verdict != Verdict::fits) continue;
      CHECK(point.seconds <= ranking.configs.front().prediction.seconds * 1.08);
    }
  }
}

TEST_CASE("no config of a cover can be spared") {
  Exporting desc(ExportTarget::triton, "h100-sxm");
  const Estimator estimator = desc.estimator();
  const Cover cover = cover_of(desc, decode_to_prefill(), 0.05).value();
  for (std::size_t spared = 0; spared < cover.configs.size(); ++spared) {
    const auto served_without = [&](const CoverPoint& point) {
      desc.request.problem.m = point.tokens;
      return std::ranges::any_of(cover.configs, [&](const Config& config) {
        const ScoredConfig scored = score(estimator, desc.request, config).value();
        return config != cover.configs[spared] && scored.prediction.seconds <= point.best_s * 1.05;
      });
    };
    CHECK_FALSE(std::ranges::all_of(cover.points, served_without));
  }
}

TEST_CASE("a larger loss never needs more configs") {
  const Exporting desc(ExportTarget::triton, "a100-sxm-80");
  std::vector<std::size_t> sizes;
  for (const double loss : {1.0, 0.3, 0.1, 0.02, 0.0}) {
    sizes.push_back(cover_of(desc, decode_to_prefill(), loss).value().configs.size());
  }
  CHECK(std::ranges::is_sorted(sizes));
  CHECK(sizes.front() < sizes.back());
}

TEST_CASE("a cover keeps the pins, and ignores the order and repeats of its token counts") {
  Exporting desc(ExportTarget::triton, "h100-sxm");
  desc.pin("block_k=64 split_k=1");
  const Cover cover = cover_of(desc, {512, 1, 64, 1}, 0.05).value();
  CHECK(cover.points.size() == 3);
  CHECK(cover.configs == cover_of(desc, {1, 64, 512}, 0.05).value().configs);
  for (const Config& config : cover.configs) CHECK((config.block_k == 64 && config.split_k == 1));
}

TEST_CASE("a cover says which config serves where") {
  Cover cover{.configs = std::vector<Config>(2), .allowed_loss = 0.05};
  for (const auto& [tokens, config] : {std::pair{1, 0U}, {8, 0U}, {32, 0U}, {64, 1U}, {256, 0U}}) {
    cover.points.push_back(
        {.tokens = tokens, .config = config, .seconds = tokens == 8 ? 1.042 : 1, .best_s = 1});
  }
  CHECK(serves_text(cover, 0) == "m = 1 to 32 and 256");
  CHECK(serves_text(cover, 1) == "m = 64");
  CHECK(cover_text(cover) ==
        "2 configs stay within 5% of the best at all 5 token counts; the worst loss is 4.2%.");
  cover.allowed_loss = 0;
  CHECK(cover_text(cover) == "2 configs give the best predicted time at all 5 token counts.");
  cover.proven_smallest = false;
  CHECK_THAT(cover_text(cover), ContainsSubstring("fewer might do"));
}

TEST_CASE("a cover refuses bad token counts and losses") {
  Exporting desc(ExportTarget::triton, "h100-sxm");
  for (const Tokens& tokens : {Tokens{}, Tokens{0, 8}, Tokens{-1}, Tokens{kMaxDimension + 1}}) {
    CHECK(cover_of(desc, tokens, 0.05).error().field == "tokens");
  }
  Tokens many(kMaxTokenCounts + 1);
  std::iota(many.begin(), many.end(), 1);
  CHECK(cover_of(desc, many, 0.05).error().code == ErrorCode::limit_exceeded);
  for (const double loss : {-0.01, 5.0, std::numeric_limits<double>::quiet_NaN()}) {
    CHECK(cover_of(desc, {1}, loss).error().field == "max_loss");
  }
  desc.request.family = Family::library;
  CHECK(cover_of(desc, {1}, 0.05).error().field == "family");
}

}  // namespace
}  // namespace rooftile::test
