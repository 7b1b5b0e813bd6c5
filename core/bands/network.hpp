// A chain of fp32 convolutions, and the workers that share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rooftile/base/result.hpp"

namespace rooftile::bands {

inline constexpr std::size_t kMaxLayers = 1000;
inline constexpr std::int64_t kMaxWorkers = 65'536;
// Both planners stop at five bands a worker, a limit that Stelliferous credits to XNNPACK.
inline constexpr std::int64_t kBandsPerWorker = 5;

struct Layer {
  std::int64_t out_channels = 1;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t padding = 0;
  std::int64_t activation_ops = 0;            // Scalar operations on each output; 0 for the identity.
  std::optional<std::int64_t> bias_capacity;  // Values allocated for the bias. Only the reference prices it.
  std::string name;
};

struct Network {
  std::int64_t workers = 1;
  std::int64_t batch = 1;
  std::int64_t channels = 1;
  std::int64_t height = 1;
  std::int64_t width = 1;
  // How often each image of the input is already halved. Absent if the input is one dense buffer.
  std::optional<std::int64_t> previous_depth;
  std::vector<Layer> layers;
};

// A layer in its place in the chain.
struct Shape {
  Layer layer;
  std::int64_t batch = 1;
  std::int64_t channels = 1;
  std::int64_t height = 1;
  std::int64_t width = 1;
  std::int64_t out_height = 1;
  std::int64_t out_width = 1;

  // Counts of values, as doubles because a product of three sizes may pass 64 bits.
  [[nodiscard]] double patch_values() const {
    return static_cast<double>(channels) * static_cast<double>(layer.kernel * layer.kernel);
  }
  [[nodiscard]] double input_values(std::int64_t rows) const {
    return static_cast<double>(channels * width) * static_cast<double>(rows);
  }
  [[nodiscard]] double positions(std::int64_t output_rows) const {
    return static_cast<double>(out_width) * static_cast<double>(output_rows);
  }
};

// "Layer 3", or "Layer 3 (conv2)". People count from 1, and `index` from 0.
std::string layer_title(std::size_t index, const std::string& name);

// Checks every size. An error names the layer and the cause, and its field is a path: "layers[2].kernel".
Result<std::vector<Shape>> shapes_of(const Network& network);

}  // namespace rooftile::bands
