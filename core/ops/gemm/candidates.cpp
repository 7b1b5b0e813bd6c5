#include "core/ops/gemm/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "core/base/text.hpp"
#include "core/model/scorer.hpp"
#include "core/ops/gemm/closed_form.hpp"
#include "core/ops/gemm/cost/fitted.hpp"
#include "core/ops/gemm/cost/kernels.hpp"
#include "core/ops/gemm/families/vllm_space.hpp"
#include "core/ops/gemm/kernel_space.hpp"
#include "core/ops/gemm/pins.hpp"

namespace rooftile {
namespace {

void apply_pins(const GemmDesc& desc, const FamilyRules& rules, const Pins& pins,
                std::vector<Config>& configs) {
  if (!keep_pinned(pins, configs)) return;
  // Stages and warps that were listed for another tile may not suit this one, so the family's own choice
  // joins them.
  for (std::size_t i = 0, listed = configs.size(); i < listed; ++i) {
    Config open = configs[i];
    open.stages = pins.values.stages;
    open.warps = pins.values.warps;
    configs.push_back(rules.complete(desc, open));
  }
  std::ranges::sort(configs);
  configs.erase(std::ranges::unique(configs).begin(), configs.end());
}

// Tells the configs that the closed form cannot judge. What the user pinned is offered all the same.
class ClosedFormFilter {
 public:
  ClosedFormFilter(const GemmDesc& desc, const Pins& pins)
      : model_(desc),
        least_stages_(desc.gpu.arch.vendor == Vendor::nvidia && !pins.given[Parameter::stages]
                          ? kClosedFormLeastStages
                          : 1),
        any_split_(pins.given[Parameter::split_k]),
        any_cluster_(pins.given[Parameter::cluster_m] || pins.given[Parameter::cluster_n]) {}

  [[nodiscard]] bool offers(const Config& config) const {
    if (config.stages < least_stages_ || (config.split_k > 1 && !any_split_)) return false;
    const bool multicasts =
        config.cluster_m * config.cluster_n > 1 && config.schedule.mainloop != Mainloop::two_sm;
    return !multicasts || any_cluster_ || !model_.has_one_wave(config);
  }

 private:
  ClosedForm model_;
  int least_stages_;
  bool any_split_;
  bool any_cluster_;
};

// Not yet checked to fit, nor packed.
Result<Candidates> list_configs(const Estimator& estimator, const RankRequest& request) {
  const GemmDesc desc = desc_of(estimator, request);
  const FamilyRules& rules = rules_of(request.family);
  if (auto valid = check_request(desc, request); !valid) return fail(valid.error());
  if (!has_known_tile(request.family)) {
    if (auto open = check_no_pins(request.pins); !open) return fail(open.error());
  }
  constexpr std::size_t kUsualCount = 256;
  std::vector<Config> configs;
  configs.reserve(kUsualCount);
  if (request.space == ConfigSpace::vllm_tuner) {
    list_vllm_space(desc, request.pins, configs);
  } else if (rules.lister != nullptr) {
    rules.lister->list(desc, kernel_space(estimator, request)->kernels, configs);
  } else {
    rules.list(desc, configs);
  }
  if (configs.empty()) configs.push_back(rules.complete(desc, {}));
  const Pins& pins = request.pins;
  std::vector<Config> splitting;
  if (!may_split_k(request)) {
    const auto splits = [](const Config& config) { return config.split_k > 1; };
    std::ranges::copy_if(configs, std::back_inserter(splitting), splits);
    std::erase_if(configs, splits);
  }
  if (!pins.empty()) apply_pins(desc, rules, pins, configs);
  return Candidates{.configs = std::move(configs), .splitting = std::move(splitting)};
}

// Explains the failure of the config that comes nearest to fitting.
tl::unexpected<Error> refuse_all(const GemmDesc& desc, const RankRequest& request,
                                 const std::vector<Config>& configs) {
  const Config& nearest = *std::ranges::min_element(configs, {}, [&](const Config& config) {
    const Resources resources = rules_of(request.family).resources(desc, config);
    return std::pair(resources.broken_rule != nullptr, resources.shared_bytes);
  });
  const bool pinned = !request.pins.empty();
  const char* field = desc.kernel.reserved_shared_bytes > 0 ? "reserved_shared_bytes" : "family";
  return fail(ErrorCode::no_candidate, pinned ? "pins" : field,
              fmt::format("No {} config{} can launch on the {}. The nearest is {}: {}.",
                          name_of(request.family), pinned ? " with these pins" : "", desc.gpu.name,
                          config_text(nearest), explain_launch(desc, request.family, nearest).reason));
}

// Keeps, in place, the configs that are `wanted` and do not fail, and shows each to `on_kept`. At least one
// must be wanted.
template <class Wanted, class OnKept>
Result<Candidates> keep_launchable(const GemmDesc& desc, const RankRequest& request,
                                   std::vector<Config> configs, Wanted wanted, OnKept on_kept) {
  const auto resources_of = rules_of(request.family).resources;
  Config* next = configs.data();
  std::int64_t dropped = 0;
  for (const Config& config : configs) {
    if (!wanted(config)) continue;
    const Resources resources = resources_of(desc, config);
    if (launch_verdict(desc, config, resources) == Verdict::fails) {
      ++dropped;
      continue;
    }
    on_kept(config, resources);
    if (next != &config) *next = config;
    ++next;
  }
  if (next == configs.data()) return refuse_all(desc, request, configs);
  configs.resize(static_cast<std::size_t>(next - configs.data()));
  return Candidates{.configs = std::move(configs), .dropped = dropped};
}

Result<Candidates> keep_and_pack(const GemmDesc& desc, const RankRequest& request,
                                 std::vector<Config> configs) {
  GemmBatches packed;
  packed.reserve(configs.size());
  auto candidates = keep_launchable(
      desc, request, std::move(configs), [](const Config& /*config*/) { return true; },
      [&](const Config& config, const Resources& resources) { packed.add(desc, config, resources); });
  if (candidates) candidates->packed = std::move(packed);
  return candidates;
}

Result<Candidates> keep_for_closed_form(const GemmDesc& desc, const RankRequest& request,
                                        std::vector<Config> configs) {
  const ClosedFormFilter filter(desc, request.pins);
  const auto offered = [&](const Config& config) { return filter.offers(config); };
  if (std::ranges::none_of(configs, offered)) {
    return fail(
        ErrorCode::no_candidate, "model",
        fmt::format("The closed form offers no config under three stages on NVIDIA, and these kernels on "
                    "the {} have no others. Use the physical model, or pin stages=2.",
                    desc.gpu.name));
  }
  return keep_launchable(desc, request, std::move(configs), offered,
                         [](const Config& /*config*/, const Resources& /*resources*/) {});
}

Result<Candidates> choose_library(const Estimator& estimator, const RankRequest& request,
                                  std::vector<Config> configs) {
  const GemmDesc desc = desc_of(estimator, request);
  const FittedParameters& fitted = fitted_for(estimator, request.family, request.problem);
  const TimedGpu* timed = fitted.own_timings();
  const LibraryTileRange range = timed != nullptr ? timed->library_tiles : LibraryTileRange{};
  const auto known = [&](const Config& config) {
    return std::min(config.block_m, config.block_n) >= range.min_side && config.split_k <= range.max_splits;
  };
  if (std::ranges::any_of(configs, known)) std::erase_if(configs, std::not_fn(known));
  return keep_and_pack(desc, request, std::move(configs)).map([&](const Candidates& all) {
    return given_candidates(estimator, request,
                            {&all.configs[library_choice(fitted, GemmKernels(desc, all.packed))], 1});
  });
}

}  // namespace

Result<void> validate(const RankRequest& request) {
  if (auto valid = validate(request.problem); !valid) return valid;
  if (request.top < 1) {
    return fail(ErrorCode::bad_input, "top",
                fmt::format("top is {}. Ask for 1 config or more.", request.top));
  }
  if (request.kernel.reserved_shared_bytes < 0 || request.kernel.reserved_shared_bytes > kMostReservedBytes) {
    return fail(
        ErrorCode::bad_input, "reserved_shared_bytes",
        fmt::format("{} reserved bytes is out of range. Give a number from 0 to {}.",
                    with_commas(request.kernel.reserved_shared_bytes), with_commas(kMostReservedBytes)));
  }
  return {};
}

Result<void> check_request(const GemmDesc& desc, const RankRequest& request) {
  return validate(request).and_then([&] { return check_types(desc.gpu, desc.problem); }).and_then([&] {
    return check_support(desc, request.family);
  });
}

Result<Candidates> list_candidates(const Estimator& estimator, const RankRequest& request) {
  const GemmDesc desc = desc_of(estimator, request);
  auto listed = list_configs(estimator, request);
  if (!listed) return fail(listed.error());
  std::vector<Config>& configs = listed->configs;
  if (!has_known_tile(request.family)) return choose_library(estimator, request, std::move(configs));
  if (request.model == ModelKind::closed_form) return keep_for_closed_form(desc, request, std::move(configs));
  auto candidates = keep_and_pack(desc, request, std::move(configs));
  if (candidates) candidates->splitting = std::move(listed->splitting);
  return candidates;
}

Result<Candidates> list_pinned(const Estimator& estimator, const RankRequest& request) {
  return list_configs(estimator, request).map([&](const Candidates& listed) {
    return given_candidates(estimator, request, listed.configs);
  });
}

Candidates given_candidates(const Estimator& estimator, const RankRequest& request,
                            std::span<const Config> configs) {
  const GemmDesc desc = desc_of(estimator, request);
  const FamilyRules& rules = rules_of(request.family);
  Candidates candidates;
  candidates.configs.reserve(configs.size());
  candidates.packed.reserve(configs.size());
  for (const Config& given : configs) {
    const Config& config = candidates.configs.emplace_back(rules.complete(desc, given));
    candidates.packed.add(desc, config, rules.resources(desc, config));
  }
  return candidates;
}

std::optional<Timed> fastest_splitting(const Estimator& estimator, const RankRequest& request,
                                       const Candidates& candidates) {
  if (candidates.splitting.empty()) return std::nullopt;
  const GemmDesc desc = desc_of(estimator, request);
  std::vector<Config> configs = candidates.splitting;
  apply_pins(desc, rules_of(request.family), request.pins, configs);
  const auto fitting = keep_and_pack(desc, request, std::move(configs));
  if (!fitting) return std::nullopt;
  return fastest(estimator, request, *fitting, 1).front();
}

}  // namespace rooftile
