// An exchange among the GPUs of one node, over their interconnect.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "rooftile/model/prediction.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

enum class CollectiveKind : std::uint8_t { all_reduce, all_gather, all_to_all };
constexpr auto enum_names(CollectiveKind /*tag*/) {
  return name_list("all_reduce", "all_gather", "all_to_all");
}

struct Collective {
  CollectiveKind kind = CollectiveKind::all_reduce;
  std::int64_t gpus = 2;
  std::int64_t bytes = 0;  // Of one GPU's whole tensor: for an all-gather, the gathered one.

  // What each GPU must send.
  [[nodiscard]] double sent_bytes() const;

  auto operator<=>(const Collective&) const = default;
};

Result<void> validate(const Collective& collective);

// "all_reduce of 65,536 bytes on 8 GPUs"
std::string collective_text(const Collective& collective);

Result<Prediction> predict(const Estimator& estimator, const Collective& collective);

}  // namespace rooftile
