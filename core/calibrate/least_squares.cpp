#include "core/calibrate/least_squares.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "core/model/scorer.hpp"

namespace rooftile {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXd;

constexpr double kDifferenceStep = 0.01;
// Residuals beyond this count linearly, not by their square: some kernels are slow for reasons of their own.
constexpr float kOutlierResidual = 0.05F;
// Choosing a config needs only the differences within a problem, so in a sweep the common part counts less.
constexpr float kLevelWeight = 0.15F;
constexpr float kSlowWeight = 0.03F;  // Of the slowest config, against the fastest's 1.

FittedParameters parameters_at(const TimingGroup& group, std::span<const Level> levels) {
  FittedParameters fitted = group.base;
  for (const std::size_t level : group.levels) fitted.scale(levels[level].factors());
  return fitted;
}

ArrayXf predicted(const FittedParameters& fitted, const Case& one, std::vector<float>& scratch) {
  time_all(fitted, one.kernels(), scratch);
  return Eigen::Map<const ArrayXf>(scratch.data(), std::ssize(scratch));
}

ArrayXf measured(const Case& one) {
  return Eigen::Map<const Eigen::ArrayXd>(one.seconds.data(), std::ssize(one.seconds)).cast<float>();
}

// How one problem's residuals are weighed. It stays fixed during a step.
struct Weighting {
  ArrayXf shares;   // They give the problem's mean residual.
  ArrayXf centred;  // Of each residual less that mean.
  float level = 0;  // Of the mean.

  [[nodiscard]] double loss(const ArrayXf& residuals) const {
    const float mean = (shares * residuals).sum();
    return (centred * (residuals - mean).square()).sum() + (level * mean * mean);
  }
};

Weighting weigh(const ArrayXf& predicted_s, const ArrayXf& measured_s, double case_weight) {
  const ArrayXf residuals = (predicted_s / measured_s).log();
  // A config matters if it is fast, or if the model would take it for fast.
  const ArrayXf speed = (measured_s.minCoeff() / measured_s).max(predicted_s.minCoeff() / predicted_s);
  Weighting weighting{.shares = speed.cube() + kSlowWeight};
  weighting.shares /= weighting.shares.sum();
  const float mean = (weighting.shares * residuals).sum();
  const auto weight = static_cast<float>(case_weight);
  weighting.centred =
      weight * weighting.shares * kOutlierResidual / (residuals - mean).abs().max(kOutlierResidual);
  weighting.level = weight * (residuals.size() > 1 ? kLevelWeight : 1) * kOutlierResidual /
                    std::max(std::abs(mean), kOutlierResidual);
  return weighting;
}

// The loss near the present point is loss + 2 gradient.step + step.curvature.step.
struct Quadratic {
  MatrixXd curvature;
  VectorXd gradient;
  double loss = 0;
};

// In terms of the logarithms of this group's own parameters, by forward differences.
Quadratic linearise(const TimingGroup& group, const FittedParameters& fitted,
                    std::vector<Weighting>& weightings) {
  const Index count = std::ssize(fitted.factors);
  std::vector<FittedParameters> nudged(fitted.factors.size(), fitted);
  for (std::size_t i = 0; i < nudged.size(); ++i) {
    Factors nudge(nudged.size(), 1);
    nudge[i] = std::exp(kDifferenceStep);
    nudged[i].scale(nudge);
  }

  Index rows = 0;
  for (const Case* one : group.cases) rows += std::ssize(one->seconds) + 1;
  MatrixXf system(rows, count + 1);  // Weighted slopes, then the weighted residual.
  std::vector<float> scratch;
  Index row = 0;
  for (const Case* one : group.cases) {
    const ArrayXf base = predicted(fitted, *one, scratch);
    const Weighting& weighting = weightings.emplace_back(weigh(base, measured(*one), group.case_weight));
    auto block = system.middleRows(row, base.size());
    for (Index column = 0; column < count; ++column) {
      time_all(nudged[static_cast<std::size_t>(column)], one->kernels(), scratch);
      block.col(column) =
          (Eigen::Map<const ArrayXf>(scratch.data(), base.size()) / base - 1) / kDifferenceStep;
    }
    block.col(count) = (base / measured(*one)).log();
    const Eigen::RowVectorXf mean = weighting.shares.matrix().transpose() * block;
    block = (block.rowwise() - mean).array().colwise() * weighting.centred.sqrt();
    row += base.size();
    system.row(row++) = std::sqrt(weighting.level) * mean;
  }
  const MatrixXd products = (system.transpose() * system).cast<double>();
  return {.curvature = products.topLeftCorner(count, count),
          .gradient = products.col(count).head(count),
          .loss = products(count, count)};
}

Eigen::Map<const VectorXd> as_vector(const std::vector<double>& values) {
  return {values.data(), std::ssize(values)};
}

double prior_loss(std::span<const Level> levels) {
  double loss = 0;
  for (const Level& level : levels)
    loss += as_vector(level.logs).cwiseQuotient(as_vector(level.prior_sigmas)).squaredNorm();
  return loss;
}

// In terms of every level's logarithms, priors included.
Quadratic assemble(std::span<const TimingGroup> groups, std::span<const Level> levels,
                   std::vector<Weighting>& weightings) {
  const Index count = std::ssize(levels.front().logs);
  const Index size = count * std::ssize(levels);
  const auto start = [count](std::size_t level) { return count * static_cast<Index>(level); };
  Quadratic whole{
      .curvature = MatrixXd::Zero(size, size), .gradient = VectorXd::Zero(size), .loss = prior_loss(levels)};
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const VectorXd precision = as_vector(levels[level].prior_sigmas).array().square().inverse();
    whole.curvature.diagonal().segment(start(level), count) = precision;
    whole.gradient.segment(start(level), count) = precision.cwiseProduct(as_vector(levels[level].logs));
  }
  for (const TimingGroup& group : groups) {
    const Quadratic own = linearise(group, parameters_at(group, levels), weightings);
    whole.loss += own.loss;
    for (const std::size_t first : group.levels) {
      whole.gradient.segment(start(first), count) += own.gradient;
      for (const std::size_t second : group.levels)
        whole.curvature.block(start(first), start(second), count, count) += own.curvature;
    }
  }
  return whole;
}

double loss_at(std::span<const TimingGroup> groups, std::span<const Level> levels,
               std::span<const Weighting> weightings) {
  double loss = prior_loss(levels);
  std::vector<float> scratch;
  std::size_t next = 0;
  for (const TimingGroup& group : groups) {
    const FittedParameters fitted = parameters_at(group, levels);
    for (const Case* one : group.cases)
      loss += weightings[next++].loss((predicted(fitted, *one, scratch) / measured(*one)).log());
  }
  return loss;
}

// The damping is in units of each prior's precision, so that loosely held parameters move most.
std::vector<Level> take_step(const Quadratic& quadratic, std::span<const Level> levels, double damping) {
  MatrixXd damped = quadratic.curvature;
  Index index = 0;
  for (const Level& level : levels) {
    for (const double sigma : level.prior_sigmas) damped.diagonal()(index++) += damping / (sigma * sigma);
  }
  const VectorXd step = damped.llt().solve(-quadratic.gradient);
  std::vector<Level> moved(levels.begin(), levels.end());
  index = 0;
  for (Level& level : moved) {
    for (double& log : level.logs) log += step(index++);
  }
  return moved;
}

}  // namespace

Factors Level::factors() const {
  Factors result = logs;
  for (double& factor : result) factor = std::exp(factor);
  return result;
}

double fit_levels(std::span<const TimingGroup> groups, std::span<Level> levels, int steps) {
  if (levels.empty()) return 0;
  constexpr int kMostRetries = 6;
  constexpr double kSettled = 1e-4;
  double damping = 3;
  double loss = 0;
  for (int step = 0; step < steps; ++step) {
    std::vector<Weighting> weightings;
    const Quadratic quadratic = assemble(groups, levels, weightings);
    double gain = 0;
    for (int retry = 0; retry < kMostRetries && gain <= 0; ++retry) {
      const std::vector<Level> moved = take_step(quadratic, levels, damping);
      gain = std::max(0.0, quadratic.loss - loss_at(groups, moved, weightings));
      if (gain > 0) std::ranges::copy(moved, levels.begin());
      damping *= gain > 0 ? 0.4 : 5;
    }
    loss = quadratic.loss - gain;
    if (gain <= kSettled * quadratic.loss) break;
  }
  return loss;
}

}  // namespace rooftile
