// Which kernel a serving engine runs a layer's experts on, when nobody tells it.
#pragma once

#include "rooftile/device/gpu.hpp"
#include "rooftile/ops/moe/layer.hpp"

namespace rooftile {

// `triton` for its own fused kernel, or `library` for FlashInfer, Marlin, CUTLASS or aiter.
Family default_expert_family(const Gpu& gpu, const MoeLayer& layer);

}  // namespace rooftile
