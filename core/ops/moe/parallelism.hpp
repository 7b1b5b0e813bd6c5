// The engines' tp counts all the GPUs of a layer, and their ep is taken from among those. That is what the
// options mean. A `MoeLayer`, and a row of a table, count as tp only the GPUs that slice the same experts.
#pragma once

#include <fmt/format.h>

#include <cstdint>

#include "rooftile/ops/moe/layer.hpp"

namespace rooftile {

// The layer's tp, from the engine's. Counts below 1 are left for the layer's own check.
inline Result<std::int64_t> expert_slices(std::int64_t tp, std::int64_t ep) {
  if (tp < 1 || ep < 1) return tp;
  if (tp % ep == 0) return tp / ep;
  if (ep % tp == 0) return 1;
  return fail(ErrorCode::bad_input, "ep",
              fmt::format("{0} GPUs cannot form {1} equal groups that each hold some of the experts: ep must "
                          "divide {0}, or be a multiple of it.",
                          tp, ep));
}

// The least that gives this layer.
constexpr std::int64_t engine_tp(const MoeLayer& layer) { return layer.tp > 1 ? layer.tp * layer.ep : 1; }

}  // namespace rooftile
