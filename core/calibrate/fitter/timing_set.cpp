#include "core/calibrate/fitter/timing_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/ops/moe/cost/kernels.hpp"

namespace rooftile {
namespace {

// What a tuner's winner is compared with: the tiles, warps and stages that vLLM's and SGLang's tuners share,
// where they launch. Tile orders are left out, as the tuners choose those by noise.
std::vector<Config> tuner_search_space(const Case& one, const Gpu& gpu) {
  const auto deepest = static_cast<std::int16_t>(
      (one.stated.layer ? one.stated.layer->scales : one.stated.problem.scales).rescale_k().value_or(256));
  const bool amd = gpu.arch.vendor == Vendor::amd;
  const std::int16_t most_stages = amd ? 2 : 5;
  std::vector<Config> configs;
  Config config;
  for (config.block_m = 16; config.block_m <= 256; config.block_m *= 2) {
    for (config.block_n = amd ? 16 : 32; config.block_n <= 256; config.block_n *= 2) {
      for (config.block_k = 64; config.block_k <= deepest; config.block_k *= 2) {
        for (config.warps = 4; config.warps <= 8; config.warps *= 2) {
          for (config.stages = 2; config.stages <= most_stages; ++config.stages)
            configs.push_back(one.problem->complete(gpu, config));
        }
      }
    }
  }
  std::erase_if(configs, [&](const Config& tuned) { return !one.problem->launches(gpu, tuned); });
  return configs;
}

Winner find_winner(std::span<const Config> configs, std::span<const Timing* const> chosen) {
  Winner winner{.timed = chosen.front()->seconds > 0};
  for (Eigen::Index row = 0; const Config& config : configs) {
    const auto same_tile = [&](const Timing* one) {
      return config.block_m == one->config.block_m && config.block_n == one->config.block_n;
    };
    const auto same_kernel = [&](const Timing* one) {
      const Config& other = one->config;
      return same_tile(one) && config.block_k == other.block_k && config.warps == other.warps &&
             config.stages == other.stages;
    };
    if (std::ranges::any_of(chosen, same_tile)) winner.tile.push_back(row);
    if (std::ranges::any_of(chosen, same_kernel)) winner.configs.push_back(row);
    ++row;
  }
  return winner;
}

// Not the built-in models, which may be of an older form than this program's.
Result<Estimator> unfitted_estimator(const Profile& profile) {
  static const Model gemm = unfitted_model(gemm_operation());
  static const Model moe = unfitted_model(moe_operation());
  return estimator_with(profile, {&gemm, &moe});
}

Result<std::vector<TimingSet>> split_by_format(const TimingSet& source, std::vector<Case> cases) {
  if (cases.empty() || cases.front().stated.family != cases.back().stated.family) {
    return fail(
        ErrorCode::bad_input, "family",
        fmt::format("The set {} must have rows of one family. Give each a file of its own.", source.name));
  }
  std::map<std::string_view, TimingSet> parts;
  for (Case& one : cases)
    parts.try_emplace(one.problem->summary().format, source).first->second.cases.push_back(std::move(one));
  std::vector<TimingSet> sets;
  sets.reserve(parts.size());
  for (auto& [format, part] : parts) sets.push_back(std::move(part));
  return sets;
}

}  // namespace

std::string_view TimingSet::format() const { return cases.front().problem->summary().format; }

std::size_t TimingSet::weight_shapes() const {
  std::set<std::uint64_t> keys;
  for (const Case& one : cases) keys.insert(one.weights_key());
  return keys.size();
}

double TimingSet::weight() const {
  // A library's times for one weight matrix are much alike, however many values of m there are.
  constexpr double kMostRowsOfWeights = 30;
  double worth = 0;
  for (const Case& one : cases)
    worth += std::pow(static_cast<double>(std::max<std::size_t>(one.seconds.size(), 1)), 0.75);
  if (!has_known_tile(family()))
    worth = std::min(worth, kMostRowsOfWeights * static_cast<double>(weight_shapes()));
  return std::sqrt(worth);
}

Result<std::vector<TimingSet>> make_timing_sets(const TimingSet& source, std::span<const Timing> timings) {
  return unfitted_estimator(source.profile)
      .and_then([&](const Estimator& estimator) { return group_cases(estimator, timings); })
      .and_then([&](std::vector<Case> cases) { return split_by_format(source, std::move(cases)); });
}

Result<std::vector<TimingSet>> make_winner_sets(const TimingSet& source, std::span<const Timing> winners) {
  const auto estimator = unfitted_estimator(source.profile);
  if (!estimator) return fail(estimator.error());
  std::vector<Case> cases;
  for (const auto& group : group_by_problem(winners)) {
    const std::size_t tied = group.front()->seconds > 0 ? group.size() : 1;
    for (std::size_t first = 0; first < group.size(); first += tied) {
      auto one = open_case(*group.front(), estimator->gpu);
      if (!one) return fail(one.error());
      one->configs = tuner_search_space(*one, estimator->gpu);
      one->winner = find_winner(one->configs, std::span(group).subspan(first, tied));
      if (one->winner->tile.empty()) continue;
      one->prepare(*estimator);
      cases.push_back(*std::move(one));
    }
  }
  return split_by_format(source, std::move(cases));
}

TimedGpu* timed_gpu_of(Model& model, const TimingSet& set) {
  const auto found = std::ranges::find_if(model.timed_gpus, [&](const TimedGpu& timed) {
    return timed.family == name_of(set.family()) && timed.format == set.format() &&
           timed.device_id == set.profile.device.id;
  });
  return found != model.timed_gpus.end() && !set.has_winners() ? &*found : nullptr;
}

}  // namespace rooftile
