#include "core/device/identify.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "core/base/lists.hpp"
#include "core/device/catalogue.hpp"
#include "rooftile/device/gpu.hpp"

namespace rooftile {
namespace {

// Of cards that a driver's figures do not tell apart, the first in this order is assumed.
std::vector<Profile> commonest_first(std::span<const Profile> catalogue) {
  std::vector<Profile> cards(catalogue.begin(), catalogue.end());
  std::ranges::stable_partition(cards, [](const Profile& card) {
    return is_among(card.device.id, name_list("v100-sxm2", "t4", "a100-sxm-80", "a10", "l40s", "h100-sxm",
                                              "b200", "b300", "rtx5090", "mi250x-gcd", "mi300x", "mi355x"));
  });
  return cards;
}

// A compiler's target says nothing of a card's size, so every figure is that of a common card.
Result<IdentifiedGpu> identify_by_target(const DeviceFacts& facts, std::span<const Profile> cards) {
  const auto card =
      std::ranges::find(cards, facts.arch, [](const Profile& each) { return each.device.arch; });
  if (card == cards.end()) {
    return fail(ErrorCode::unknown_device, "device",
                fmt::format("Only the GPU's architecture is known, and the catalogue has no {} card. Name a "
                            "device, or give a profile from `rooftile probe`.",
                            facts.arch));
  }
  Device device{.id = facts.arch,
                .name = facts.name.empty() ? facts.arch : facts.name,
                .arch = facts.arch,
                .driver_name = facts.name,
                .figures = card->device.figures};
  const std::string source = fmt::format("Assumed from the {}.", card->device.name);
  for (const FigureId id : all_of<FigureId>()) {
    if (const auto value = device.value(id))
      device.figures[id] = Known{.value = *value, .origin = Origin::estimated, .source = source};
  }
  return IdentifiedGpu{
      .profile = {.device = std::move(device)},
      .notice =
          fmt::format("Only the GPU's architecture, {}, is known, so its figures are assumed from the {}. "
                      "Name the device if it is another card.",
                      facts.arch, card->device.name)};
}

Result<IdentifiedGpu> identify_by_figures(const DeviceFacts& facts, std::span<const Profile> cards) {
  Profile started = start_profile(facts, cards);
  if (const auto gpu = describe_gpu(started.device); !gpu) return fail(gpu.error());
  const bool is_listed = std::ranges::any_of(cards, [&](const Profile& card) {
    return card.device.id == started.device.id && card.device.name == started.device.name &&
           card.device.figures[FigureId::clock_hz] == started.device.figures[FigureId::clock_hz];
  });
  IdentifiedGpu identified{.profile = {.device = std::move(started.device)}};
  if (is_listed && !is_nameless(facts)) return identified;
  identified.notice = fmt::format(
      "The driver reports {}. {} `rooftile probe` measures it, and makes a profile to give as the device.",
      is_nameless(facts) ? fmt::format("an unnamed {} GPU", facts.arch) : fmt::format("\"{}\"", facts.name),
      fmt::join(started.probe->notes, " "));
  return identified;
}

}  // namespace

Result<IdentifiedGpu> identify_gpu(const DeviceFacts& facts, std::span<const Profile> catalogue) {
  const bool has_size = facts.reported[FigureId::sms].has_value();
  if (facts.arch.empty() || !has_size) {
    auto named = find_profile(catalogue, facts.name);
    if (facts.arch.empty() || (named && named->device.arch == facts.arch))
      return named.map([](const Profile& card) { return IdentifiedGpu{.profile = card}; });
  }
  if (const auto arch = parse_architecture(facts.arch); !arch) return fail(arch.error());
  const std::vector<Profile> cards = commonest_first(catalogue);
  return has_size ? identify_by_figures(facts, cards) : identify_by_target(facts, cards);
}

}  // namespace rooftile
