#include "core/calibrate/fitter/train.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/lists.hpp"
#include "core/base/splitmix.hpp"
#include "core/calibrate/fitter/examples.hpp"
#include "core/calibrate/fitter/network.hpp"
#include "core/model/scorer.hpp"

namespace rooftile {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

constexpr std::size_t kBatchRows = 192;
constexpr std::size_t kMostRowsOfCase = 48;
constexpr float kPeakRate = 4e-3F;
constexpr float kHuberDelta = 0.02F;            // In log time.
constexpr float kSingleTimeHuberDelta = 0.04F;  // The same where a problem has one time.
constexpr float kSlowWeight = 0.1F;
constexpr float kLevelWeight = 0.3F;
constexpr float kPickTemperature = 0.025F;  // Configs this far apart in log time are both likely picks.
constexpr float kUsualError = 0.05F;        // What a spread of 1 stands for.
constexpr float kSpreadWeight = 0.003F;
// Without it, errors past the spread's bound would push its output without end.
constexpr float kSpreadDecay = 0.2F;
constexpr double kFastBiasPower = 5;  // The power of a uniform number that picks a place in a large sweep.
constexpr float kWinnerWeight = 0.03F;
// Pulls each output towards no correction. Timings fix only the sum of the three kinds of time, and a sibling
// GPU has them in other proportions. Winners fix no time at all.
constexpr float kOutputWeight = 0.01F;
constexpr float kWinnerOutputWeight = 0.1F;
// The share of problems that are shown without their own conditions, so that the network can do without: half
// lack `Tier::kernels`, and half `Tier::port` too.
constexpr double kDropShare = 0.16F;
constexpr float kConditionInput = 2;  // The value of a condition that holds: as large as a feature gets.
constexpr std::array kConditionTiers{Tier::format, Tier::port, Tier::kernels};

// The loss's gradient in each predicted log time of one problem. It counts the error in time, and the time
// that a pick made from these predictions is expected to lose.
ArrayXf loss_gradient(const ArrayXf& predicted, const ArrayXf& measured, float pick_weight) {
  const auto huber_slope = [](const ArrayXf& errors) -> ArrayXf {
    return (errors / kHuberDelta).max(-1).min(1);
  };
  const ArrayXf errors = predicted - measured;
  if (errors.size() == 1) return (errors / kSingleTimeHuberDelta).max(-1).min(1);

  const ArrayXf regrets = measured - measured.minCoeff();
  const ArrayXf behind = predicted - predicted.minCoeff();
  ArrayXf shares = (-3 * regrets.min(behind)).exp() + kSlowWeight;
  shares /= shares.sum();
  const ArrayXf centred = shares * huber_slope(errors - (shares * errors).sum());
  const ArrayXf timing = centred - shares * centred.sum() + kLevelWeight * shares * huber_slope(errors);

  ArrayXf chances = (-(behind / kPickTemperature).min(30)).exp();
  chances /= chances.sum();
  return timing + pick_weight / kPickTemperature * chances * ((chances * regrets).sum() - regrets);
}

// A source may time one weight matrix at a thousand values of m, and most at ten. So each is drawn by the
// root of its count.
std::vector<double> cumulative_weights(const TrainingSet& set) {
  std::map<std::uint64_t, double> counts;
  for (const Case* one : set.cases) ++counts[one->weights_key()];
  std::vector<double> sums;
  sums.reserve(set.cases.size());
  double sum = 0;
  for (const Case* one : set.cases) sums.push_back(sum += 1 / std::sqrt(counts[one->weights_key()]));
  return sums;
}

class Trainer {
 public:
  Trainer(std::span<const TrainingSet> sets, const Hyperparameters& hyperparameters)
      : hyperparameters_(&hyperparameters) {
    double weight = 0;
    for (const TrainingSet& set : sets) {
      set_weights_.push_back(weight += set.weight);
      std::vector<Index>& own = set_conditions_.emplace_back();
      for (const Tier tier : kConditionTiers) {
        add_once(conditions_, set.keys[tier]);
        own.push_back(std::ranges::find(conditions_, set.keys[tier]) - conditions_.begin());
      }
      std::vector<ProblemExamples>& problems = problems_.emplace_back();
      for (const Case* one : set.cases)
        problems.push_back(make_examples(set, *one, hyperparameters.problem_inputs));
      problem_weights_.push_back(cumulative_weights(set));
    }
    measure_inputs();
  }

  Trained train() {
    // Beside the features, the network is told its conditions, each as 0 or 1.
    std::vector<int> widths{static_cast<int>(mean_.size() + std::ssize(conditions_))};
    widths.insert(widths.end(), hyperparameters_->hidden_widths.begin(),
                  hyperparameters_->hidden_widths.end());
    widths.push_back(kHeads);
    Network network(widths, static_cast<int>(conditions_.size()));
    for (int step = 0; step < hyperparameters_->steps; ++step) {
      // The rate rises over the first twentieth, and falls to nothing.
      const float done = static_cast<float>(step + 1) / static_cast<float>(hyperparameters_->steps);
      descend(network, kPeakRate * std::min(20 * done, 1 - done));
    }
    Trained trained;
    std::ranges::transform(problems_, std::back_inserter(trained.inputs), box_around);
    Box all;
    for (const Box& box : trained.inputs) all.include(box);
    trained.correction = extract(network, all);
    return trained;
  }

 private:
  struct Sample {
    const ProblemExamples* problem;
    std::span<const Index> conditions;
    std::vector<const Example*> examples;
    Winner winner;  // Among `examples`, if the problem has one.

    // The network has a column for each launch of each example.
    [[nodiscard]] Index launches() const { return std::ssize(problem->launches); }
    [[nodiscard]] Index columns() const { return launches() * std::ssize(examples); }
  };

  // Of the examples as they are drawn.
  void measure_inputs() {
    constexpr int kSamples = 4000;
    constexpr double kLeastVariance = 0.25;
    Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(problems_.front().front().launches.front().features.rows());
    Eigen::ArrayXd squares = sum;
    for (int i = 0; i < kSamples; ++i) {
      const Sample sample = draw();
      const auto row = static_cast<Index>(pick(sample.examples, uniform())->row);
      const Eigen::ArrayXd features =
          pick(sample.problem->launches, uniform()).features.col(row).cast<double>();
      sum += features / kSamples;
      squares += features.square() / kSamples;
    }
    mean_ = sum.cast<float>();
    scale_ = (squares - sum.square()).max(kLeastVariance).rsqrt().cast<float>();
  }

  double uniform() { return splitmix_uniform(draws_++); }

  std::size_t draw_from(const std::vector<double>& running_sums) {
    return static_cast<std::size_t>(std::ranges::upper_bound(running_sums, uniform() * running_sums.back()) -
                                    running_sums.begin());
  }

  template <class Item>
  static const Item& pick(const std::vector<Item>& items, double position) {
    return items[static_cast<std::size_t>(position * static_cast<double>(items.size()))];
  }

  // Of each tile, the two configs that stand for it: fast ones mostly, and half of the time the winner.
  void draw_winner_sample(Sample& sample) {
    const Winner& winner = *sample.problem->source->winner;
    const auto among = [](const std::vector<Index>& rows, const Example* example) {
      return std::ranges::binary_search(rows, static_cast<Index>(example->row));
    };
    sample.winner.timed = winner.timed;
    const Index shown = winner.configs.empty() || uniform() < 0.5 ? -1 : pick(winner.configs, uniform());
    for (const std::vector<const Example*>& examples : sample.problem->tiles) {
      for (int i = 0; i < 2; ++i) sample.examples.push_back(pick(examples, std::pow(uniform(), 3)));
      const auto own =
          std::ranges::find(examples, shown, [](const Example* one) { return static_cast<Index>(one->row); });
      if (own != examples.end()) sample.examples.back() = *own;
    }
    for (Index i = 0; const Example* example : sample.examples) {
      if (among(winner.tile, example)) sample.winner.tile.push_back(i);
      if (shown >= 0 && among(winner.configs, example)) sample.winner.configs.push_back(i);
      ++i;
    }
  }

  // Of a large sweep, a sample that leans to the fast configs but has slow ones too.
  Sample draw() {
    const std::size_t set = draw_from(set_weights_);
    const double drop = uniform() / kDropShare;
    const std::size_t dropped = (drop < 1 ? 1 : 0) + (drop < 0.5 ? 1 : 0);
    Sample sample{.problem = &problems_[set][draw_from(problem_weights_[set])],
                  .conditions = std::span(set_conditions_[set]).first(kConditionTiers.size() - dropped)};
    if (sample.problem->source->winner) {
      draw_winner_sample(sample);
      return sample;
    }
    const std::vector<Example>& all = sample.problem->examples;
    for (std::size_t i = 0; i < std::min(all.size(), kMostRowsOfCase); ++i) {
      sample.examples.push_back(
          all.size() <= kMostRowsOfCase ? &all[i] : &pick(all, std::pow(uniform(), kFastBiasPower)));
    }
    return sample;
  }

  void set_gradients(const Sample& sample, const Eigen::Ref<const MatrixXf>& outputs,
                     Eigen::Ref<MatrixXf> gradients) const {
    const bool timed = sample.winner.tile.empty();
    const Index rows = std::ssize(sample.examples);
    const Index launches = sample.launches();
    const float share = 1 / static_cast<float>(sample.columns());
    ArrayXf predicted(rows);
    ArrayXf measured(rows);
    for (Index row = 0; row < rows; ++row) {
      const Example& example = *sample.examples[static_cast<std::size_t>(row)];
      predicted(row) =
          log_time_and_gradient(*sample.problem, example, outputs.middleCols(row * launches, launches),
                                hyperparameters_->bound, gradients.middleCols(row * launches, launches));
      measured(row) = example.log_seconds;
    }
    const ArrayXf slopes = timed ? loss_gradient(predicted, measured, hyperparameters_->pick_weight)
                                 : kWinnerWeight * winner_loss(predicted, sample.winner).gradients;
    for (Index column = 0; column < sample.columns(); ++column) {
      const Index row = column / launches;
      gradients.col(column).head<3>() *= slopes(row);
      // The spread follows the size of the error, as the scale of a Laplace distribution would.
      const float expected = kUsualError * bounded(outputs(3, column), kSpreadBound, 1)[0];
      const float scaled_error =
          timed ? std::min(std::abs(predicted(row) - measured(row)) / expected, 6.0F) : 1;
      gradients(3, column) = kSpreadWeight * share * (1 - scaled_error + (kSpreadDecay * outputs(3, column)));
    }
    gradients.topRows<3>() += (timed ? kOutputWeight : kWinnerOutputWeight) * share * outputs.topRows<3>();
  }

  void descend(Network& network, float rate) {
    std::vector<Sample> batch;
    Index columns = 0;
    for (std::size_t rows = 0; rows < kBatchRows; rows += batch.back().examples.size())
      columns += batch.emplace_back(draw()).columns();

    const Index features = mean_.size();
    MatrixXf inputs = MatrixXf::Zero(features + std::ssize(conditions_), columns);
    Index column = 0;
    for (const Sample& sample : batch) {
      const float noise = sample.problem->set->noise;
      for (const Example* example : sample.examples) {
        for (const LaunchExamples& launch : sample.problem->launches) {
          auto own = inputs.col(column++);
          own.head(features) =
              (launch.features.col(static_cast<Index>(example->row)) - mean_).cwiseProduct(scale_);
          for (Index i = 0; i < features && noise > 0; ++i) own(i) += noise * splitmix_normal(draws_++);
          for (const Index condition : sample.conditions) own(features + condition) = kConditionInput;
        }
      }
    }
    const MatrixXf& outputs = network.forward(inputs);
    MatrixXf gradients(outputs.rows(), outputs.cols());
    column = 0;
    for (const Sample& sample : batch) {
      const Index count = sample.columns();
      set_gradients(sample, outputs.middleCols(column, count), gradients.middleCols(column, count));
      column += count;
    }
    network.learn(gradients / static_cast<float>(batch.size()), rate, hyperparameters_->weight_decay);
  }

  // Folds the scaling of the inputs into the first layer.
  [[nodiscard]] Correction extract(const Network& network, const Box& trained) const {
    const auto listed = [](const auto& values) {
      std::vector<float> list;
      for (const float value : values.reshaped()) list.push_back(rounded_weight(value));
      return list;
    };
    const Index features = mean_.size();
    const VectorXf middles = (Eigen::Map<const VectorXf>(trained.low.data(), features) +
                              Eigen::Map<const VectorXf>(trained.high.data(), features)) /
                             2;
    Correction correction{.bound = hyperparameters_->bound,
                          .problem_inputs = hyperparameters_->problem_inputs,
                          .trained = trained};
    for (const Network::Weights& layer : network.layers()) {
      MatrixXf weights = layer.leftCols(layer.cols() - 1);
      VectorXf biases = layer.col(layer.cols() - 1);
      if (correction.layers.empty()) {
        weights = (layer.leftCols(features) * scale_.asDiagonal()).unaryExpr(&rounded_weight);
        biases += weights * (middles - mean_);
        for (Index i = 0; i < std::ssize(conditions_); ++i)
          correction.conditions[conditions_[static_cast<std::size_t>(i)]] =
              listed(VectorXf(kConditionInput * layer.col(features + i)));
      }
      correction.layers.push_back({.weights = listed(weights), .biases = listed(biases)});
    }
    return correction;
  }

  const Hyperparameters* hyperparameters_;
  std::vector<std::string> conditions_;
  // For each set.
  std::vector<std::vector<ProblemExamples>> problems_;
  std::vector<std::vector<Index>> set_conditions_;    // In the order of kConditionTiers.
  std::vector<std::vector<double>> problem_weights_;  // Running sums, over its problems.
  std::vector<double> set_weights_;                   // Running sums.
  VectorXf mean_;
  VectorXf scale_;
  std::uint64_t draws_ = 0;
};

}  // namespace

Trained train_correction(std::span<const TrainingSet> sets, const Hyperparameters& hyperparameters) {
  return Trainer(sets, hyperparameters).train();
}

}  // namespace rooftile
