// Which layers of a model have attention, a window, a recurrence, a dense MLP or experts.
#pragma once

#include <cstdint>
#include <vector>

#include "core/importers/models/model_config.hpp"

namespace rooftile::models {

enum class MixerKind : std::uint8_t { none, full, window, recurrent };
enum class MlpKind : std::uint8_t { none, dense, experts };

struct LayerKind {
  MixerKind mixer = MixerKind::none;
  MlpKind mlp = MlpKind::none;
};

// One for each layer. Empty if the config is at fault.
std::vector<LayerKind> read_layer_kinds(ModelConfig& config);

}  // namespace rooftile::models
