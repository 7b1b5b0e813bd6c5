#include "core/calibrate/fitter/network.hpp"

#include <cmath>
#include <cstring>

#include "core/base/splitmix.hpp"
#include "core/model/lanes.hpp"

namespace rooftile {
namespace {

using Eigen::Index;

// A matrix with any strides, so that a transpose needs no copy.
struct Strided {
  const float* data;
  Index row_step, column_step;
};

// A block of left * right, with kVectors * kLanes rows and kColumns columns.
template <Index kVectors, Index kColumns>
ROOFTILE_INLINE void multiply_block(const float* left, Index rows, Index depth, Strided right,
                                    float* product) {
  std::array<std::array<FloatVector, kVectors>, kColumns> sums{};
  for (Index k = 0; k < depth; ++k) {
    std::array<FloatVector, kVectors> column;
#pragma GCC unroll 4
    for (Index v = 0; v < kVectors; ++v)
      std::memcpy(&column[v], left + (k * rows) + (v * kLanes), sizeof(FloatVector));
#pragma GCC unroll 4
    for (Index j = 0; j < kColumns; ++j) {
      const float factor = right.data[(k * right.row_step) + (j * right.column_step)];
#pragma GCC unroll 4
      for (Index v = 0; v < kVectors; ++v) sums[j][v] += column[v] * factor;
    }
  }
  for (Index j = 0; j < kColumns; ++j) std::memcpy(product + (j * rows), sums[j].data(), sizeof(sums[j]));
}

// Training is nearly all these products. Eigen picks its instructions when it is compiled, and the program
// cannot assume AVX2; this is four times as fast where there is some. `left` is column-major.
Eigen::MatrixXf multiply(const float* left, Index rows, Index depth, Strided right, Index columns) {
  constexpr Index kWidth = kLanes;
  Eigen::MatrixXf product(rows, columns);
  if (rows % kWidth != 0) {
    using Steps = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    return Eigen::Map<const Eigen::MatrixXf>(left, rows, depth)
        .lazyProduct(Eigen::Map<const Eigen::MatrixXf, 0, Steps>(right.data, depth, columns,
                                                                 Steps(right.column_step, right.row_step)));
  }
  with_widest_vectors([&]() ROOFTILE_INLINE_LAMBDA {
    const auto strip = [&]<Index kColumns>(Index j) ROOFTILE_INLINE_LAMBDA {
      const Strided part{right.data + (j * right.column_step), right.row_step, right.column_step};
      Index i = 0;
      for (; i + (2 * kWidth) <= rows; i += 2 * kWidth)
        multiply_block<2, kColumns>(left + i, rows, depth, part, &product(i, j));
      if (i < rows) multiply_block<1, kColumns>(left + i, rows, depth, part, &product(i, j));
    };
    Index j = 0;
    for (; j + 4 <= columns; j += 4) strip.template operator()<4>(j);
    for (; j < columns; ++j) strip.template operator()<1>(j);
  });
  return product;
}

}  // namespace

Network::Network(std::span<const int> widths, int conditions) : values_(widths.size()) {
  std::uint64_t draw = 0;
  for (std::size_t depth = 1; depth < widths.size(); ++depth) {
    Weights& layer = layers_.emplace_back(Weights::Zero(widths[depth], widths[depth - 1] + 1));
    means_.push_back(layer);
    squares_.push_back(layer);
    const float scale = depth + 1 < widths.size() ? 1 / std::sqrt(static_cast<float>(widths[depth - 1])) : 0;
    for (float& weight : layer.reshaped()) weight = scale * splitmix_normal(draw++);
  }
  layers_.front().middleCols(widths.front() - conditions, conditions).setZero();
}

const Eigen::MatrixXf& Network::forward(const Eigen::MatrixXf& inputs) {
  values_.front() = inputs;
  for (std::size_t depth = 0; depth < layers_.size(); ++depth) {
    const Weights& layer = layers_[depth];
    Eigen::MatrixXf& outputs = values_[depth + 1];
    const Eigen::MatrixXf& below = values_[depth];
    outputs =
        multiply(layer.data(), layer.rows(), below.rows(), {below.data(), 1, below.rows()}, below.cols());
    outputs.colwise() += layer.col(layer.cols() - 1);
    if (depth + 1 < layers_.size()) outputs = outputs.cwiseMax(0);
  }
  return values_.back();
}

void Network::learn(Eigen::MatrixXf gradients, float rate, float weight_decay) {
  // Adam's usual bias correction is left out: the rate warms up instead. The floor keeps the running squares
  // of a dead unit from becoming denormal, which is slow.
  constexpr float kBeta1 = 0.9F;
  constexpr float kBeta2 = 0.99F;
  constexpr float kFloor = 1e-12F;
  for (std::size_t depth = layers_.size(); depth-- > 0;) {
    Weights& layer = layers_[depth];
    const Eigen::Index inputs = layer.cols() - 1;
    Weights gradient(layer.rows(), layer.cols());
    gradient.leftCols(inputs) = multiply(gradients.data(), layer.rows(), gradients.cols(),
                                         {values_[depth].data(), inputs, 1}, inputs);
    gradient.col(inputs) = gradients.rowwise().sum();
    gradient.array() += kFloor;
    if (depth > 0) {
      const Eigen::MatrixXf transposed = layer.leftCols(inputs).transpose();
      const Eigen::MatrixXf earlier = multiply(transposed.data(), inputs, layer.rows(),
                                               {gradients.data(), 1, layer.rows()}, gradients.cols());
      gradients = earlier.array() * (values_[depth].array() * 1e20F).min(1);
    }
    means_[depth] = kBeta1 * means_[depth] + (1 - kBeta1) * gradient;
    squares_[depth] = kBeta2 * squares_[depth] + (1 - kBeta2) * gradient.cwiseAbs2();
    layer.leftCols(inputs) *= 1 - (rate * weight_decay);
    layer.array() -= rate * means_[depth].array() / (squares_[depth].array().sqrt() + 1e-6F);
  }
}

}  // namespace rooftile
