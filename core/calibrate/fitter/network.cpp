#include "core/calibrate/fitter/network.hpp"

#include <cmath>

#include "core/base/scramble.hpp"

namespace rooftile {

Network::Network(std::span<const int> widths) : values_(widths.size()) {
  std::uint64_t draw = 0;
  for (std::size_t depth = 1; depth < widths.size(); ++depth) {
    Weights& layer = layers_.emplace_back(Weights::Zero(widths[depth], widths[depth - 1] + 1));
    means_.push_back(layer);
    squares_.push_back(layer);
    const float scale = depth + 1 < widths.size() ? 1 / std::sqrt(static_cast<float>(widths[depth - 1])) : 0;
    for (float& weight : layer.reshaped()) weight = scale * scrambled_normal(draw++);
  }
}

const Eigen::MatrixXf& Network::forward(const Eigen::MatrixXf& inputs) {
  values_.front() = inputs;
  for (std::size_t depth = 0; depth < layers_.size(); ++depth) {
    const Weights& layer = layers_[depth];
    Eigen::MatrixXf& outputs = values_[depth + 1];
    outputs.noalias() = layer.leftCols(layer.cols() - 1) * values_[depth];
    outputs.colwise() += layer.col(layer.cols() - 1);
    if (depth + 1 < layers_.size()) outputs = outputs.cwiseMax(0);
  }
  return values_.back();
}

void Network::learn(Eigen::MatrixXf gradients, float rate, float weight_decay) {
  // Adam's usual bias correction is left out: the rate warms up instead. The floor keeps the running squares
  // of a dead unit from becoming denormal, which is slow.
  constexpr float kMeanMemory = 0.9F;
  constexpr float kSquareMemory = 0.99F;
  constexpr float kFloor = 1e-12F;
  for (std::size_t depth = layers_.size(); depth-- > 0;) {
    Weights& layer = layers_[depth];
    const Eigen::Index inputs = layer.cols() - 1;
    Weights gradient(layer.rows(), layer.cols());
    gradient.leftCols(inputs).noalias() = gradients * values_[depth].transpose();
    gradient.col(inputs) = gradients.rowwise().sum();
    gradient.array() += kFloor;
    if (depth > 0) {
      const Eigen::MatrixXf earlier = layer.leftCols(inputs).transpose() * gradients;
      gradients = earlier.array() * (values_[depth].array() * 1e20F).min(1);
    }
    means_[depth] = kMeanMemory * means_[depth] + (1 - kMeanMemory) * gradient;
    squares_[depth] = kSquareMemory * squares_[depth] + (1 - kSquareMemory) * gradient.cwiseAbs2();
    layer.leftCols(inputs) *= 1 - (rate * weight_decay);
    layer.array() -= rate * means_[depth].array() / (squares_[depth].array().sqrt() + 1e-6F);
  }
}

}  // namespace rooftile
