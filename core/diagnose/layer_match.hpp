// The operation of a model that a kernel's launches were matched to. core/matching finds it.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "core/base/names.hpp"

namespace rooftile {

enum class MatchDoubt : std::uint8_t { none, count, order, place, shared, lengths, stand_in, sizes, time };
constexpr auto enum_names(MatchDoubt /*tag*/) {
  return name_list("none", "count", "order", "place", "shared", "lengths", "stand_in", "sizes", "time");
}

// Of one launch.
struct KernelWork {
  double operations = 0;
  double bytes = 0;

  auto operator<=>(const KernelWork&) const = default;
};

struct LayerMatch {
  std::string operation;  // "qkv_proj", "experts.down", "input_layernorm"
  bool helps = false;     // It serves that operation's main kernel, as the sum of a split K does.
  // It stands for what the kernel's shape would give: a batch may be ragged, and each expert has its weights.
  std::optional<KernelWork> work;
  std::int64_t experts = 0;          // Those that share a GEMM's rows.
  std::int64_t exchanged_bytes = 0;  // Of a collective.
  MatchDoubt doubt = MatchDoubt::none;
  bool in_prefill = false;  // Such launches are kept apart from those of decode steps.

  auto operator<=>(const LayerMatch&) const = default;
};

}  // namespace rooftile
