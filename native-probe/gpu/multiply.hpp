// The experiments on arithmetic and on the matrix units.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "native-probe/gpu/products.hpp"
#include "native-probe/gpu/resources.hpp"

namespace rooftile::probe::gpu {

class MathExperiments {
 public:
  explicit MathExperiments(const GpuResources& gpu)
      : gpu_(gpu), products_(products_of(gpu.session->target())) {}

  // One for each type's arithmetic, and one for each matrix instruction or type that has none.
  [[nodiscard]] std::vector<Experiment> experiments() const;

  Attempt<double> time(const LaunchShape& shape, std::int64_t steps);
  Attempt<void> verify(const LaunchShape& shape);

 private:
  [[nodiscard]] Experiment arithmetic(DType type) const;
  [[nodiscard]] Experiment matrix(std::size_t row) const;
  // A shape's tag holds both its row of `products_` and its number of blocks.
  [[nodiscard]] std::vector<LaunchShape> shapes(std::size_t row) const;
  [[nodiscard]] std::size_t row_of(const LaunchShape& shape) const { return shape.tag % products_.size(); }
  [[nodiscard]] Launch launch_of(const LaunchShape& shape, std::int64_t steps) const;
  Attempt<void> load(const std::vector<std::uint8_t>& operands);

  const GpuResources& gpu_;
  std::vector<Product> products_;
  DeviceBuffer operands_;
  std::optional<std::size_t> timed_row_;  // Whose random operands are on the GPU.
};

}  // namespace rooftile::probe::gpu
