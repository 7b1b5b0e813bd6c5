#include "core/calibrate/fitter/train.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/scramble.hpp"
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
constexpr float kSharedRate = 5e-3F;
constexpr float kOwnRate = 2e-3F;
constexpr float kSquaredWithin =
    0.02F;  // Errors in log time count by their square up to here, then linearly.
constexpr float kSlowWeight = 0.1F;
constexpr float kLevelWeight = 0.3F;
constexpr float kPickTemperature = 0.025F;  // Configs this far apart in log time are both likely picks.
constexpr float kUsualError = 0.05F;        // What a spread of 1 stands for.
constexpr float kSpreadWeight = 0.003F;

struct Example {
  VectorXf features;
  std::size_t row;  // Of its problem's kernels.
  float log_seconds;
};

// One problem's examples, fastest first.
struct ProblemExamples {
  const TrainingSet* set;
  Speed speed;
  std::vector<Demand> demands;  // For each batch.
  std::vector<Example> examples;
};

ProblemExamples make_examples(const TrainingSet& set, const Case& one) {
  const Model& model = *set.fitted.model;
  const GemmKernels kernels = one.kernels();
  const std::vector<BatchDetails> batches = time_in_detail(set.fitted, kernels);
  const std::size_t shared = model.problem_inputs.size();
  VectorXf features(shared + model.kernel_inputs.size());
  std::copy_n(problem_inputs(model, kernels).begin(), shared, features.begin());

  ProblemExamples problem{.set = &set, .speed = one.inputs.speed};
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    const auto own = kernel_inputs(model, kernels, batch, batches[batch].work, batches[batch].analysis);
    problem.demands.push_back(batches[batch].analysis.demand);
    for (std::size_t row = batch * kLanes; row < std::min((batch + 1) * kLanes, kernels.count()); ++row) {
      for (std::size_t i = 0; i < model.kernel_inputs.size(); ++i)
        features(static_cast<Index>(shared + i)) = own[i][row % kLanes];
      problem.examples.push_back(
          {.features = features, .row = row, .log_seconds = static_cast<float>(std::log(one.seconds[row]))});
    }
  }
  return problem;
}

// An example's log time at the network's outputs, and its gradient in the three that scale time. The model's
// own formula is used, with a nudged output in each of three spare lanes.
struct Response {
  float log_seconds;
  Eigen::Vector3f gradients;
};

Response respond(const ProblemExamples& problem, const Example& example, const Eigen::Vector4f& outputs,
                 float bound) {
  constexpr float kNudge = 0.02F;
  const auto nudged = [&](Index head) {
    Lanes values = outputs(head);
    values.set(static_cast<std::size_t>(head) + 1, outputs(head) + kNudge);
    return bounded(values, bound, 1);
  };
  const Demand demand = problem.demands[example.row / kLanes].broadcast(example.row % kLanes);
  const Lanes seconds = to_seconds(SharedParameters(problem.set->fitted.values), problem.speed, demand,
                                   {.sm = nudged(0), .dram = nudged(1), .launch = nudged(2)});
  const Eigen::Array3f moved(seconds[1], seconds[2], seconds[3]);
  return {.log_seconds = std::log(seconds[0]), .gradients = (moved / seconds[0] - 1) / kNudge};
}

// The loss's gradient in each predicted log time of one problem. It counts the error in time, and the time
// that a pick made from these predictions is expected to lose.
ArrayXf loss_gradient(const ArrayXf& predicted, const ArrayXf& measured, float pick_weight) {
  const auto robust = [](const ArrayXf& errors) -> ArrayXf {
    return (errors / kSquaredWithin).max(-1).min(1);
  };
  const ArrayXf errors = predicted - measured;
  if (errors.size() == 1) return robust(errors);

  const ArrayXf regrets = measured - measured.minCoeff();
  const ArrayXf behind = predicted - predicted.minCoeff();
  ArrayXf shares = (-3 * regrets.min(behind)).exp() + kSlowWeight;
  shares /= shares.sum();
  const ArrayXf centred = shares * robust(errors - (shares * errors).sum());
  const ArrayXf timing = centred - shares * centred.sum() + kLevelWeight * shares * robust(errors);

  ArrayXf chances = (-(behind / kPickTemperature).min(30)).exp();
  chances /= chances.sum();
  return timing + pick_weight / kPickTemperature * chances * ((chances * regrets).sum() - regrets);
}

class Trainer {
 public:
  Trainer(std::span<const TrainingSet> sets, const Hyperparameters& hyperparameters)
      : sets_(sets), hyperparameters_(&hyperparameters) {
    const Model& model = *sets.front().fitted.model;
    inputs_ = std::ssize(model.problem_inputs) + std::ssize(model.kernel_inputs);
    Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(inputs_);
    Eigen::ArrayXd squares = sum;
    double count = 0;
    for (const TrainingSet& set : sets) {
      gpus_ = std::max(gpus_, static_cast<Index>(set.gpu) + 1);
      std::vector<ProblemExamples>& problems = problems_.emplace_back();
      for (const Case* one : set.cases) {
        for (const Example& example : problems.emplace_back(make_examples(set, *one)).examples) {
          sum += example.features.array().cast<double>();
          squares += example.features.array().cast<double>().square();
          ++count;
        }
      }
    }
    constexpr double kLeastVariance = 0.25;
    mean_ = (sum / count).cast<float>();
    scale_ = (squares / count - (sum / count).square()).max(kLeastVariance).rsqrt().cast<float>();
  }

  std::vector<Correction> train() {
    // Beside the features, the network is told the GPU, one-hot.
    std::vector<int> widths{static_cast<int>(inputs_ + gpus_)};
    widths.insert(widths.end(), hyperparameters_->hidden_widths.begin(),
                  hyperparameters_->hidden_widths.end());
    widths.push_back(kHeads);
    Network shared(widths);
    const std::vector<double> all = weights_of(std::nullopt);
    descend(shared, all, hyperparameters_->shared_steps, kSharedRate);

    std::vector<Correction> corrections;
    for (std::size_t gpu = 0; gpu < static_cast<std::size_t>(gpus_); ++gpu) {
      Network own = shared;
      const std::vector<double> weights = weights_of(gpu);
      descend(own, weights, static_cast<int>(hyperparameters_->own_steps * weights.back() / all.back()),
              kOwnRate);
      corrections.push_back(extract(own, gpu));
    }
    return corrections;
  }

 private:
  struct Sample {
    const ProblemExamples* problem;
    std::vector<const Example*> examples;
  };

  // Running sums of the sets' weights.
  [[nodiscard]] std::vector<double> weights_of(std::optional<std::size_t> gpu) const {
    std::vector<double> sums;
    double sum = 0;
    for (const TrainingSet& set : sets_)
      sums.push_back(sum += gpu.value_or(set.gpu) == set.gpu ? set.weight : 0);
    return sums;
  }

  double uniform() { return static_cast<double>(scramble(draws_++) >> 11U) * 0x1p-53; }

  template <class Item>
  const Item& pick(const std::vector<Item>& items, double position) {
    return items[static_cast<std::size_t>(position * static_cast<double>(items.size()))];
  }

  // Of a large sweep, a sample that leans to the fast configs but has slow ones too.
  Sample draw(const std::vector<double>& weights) {
    const auto set = std::ranges::upper_bound(weights, uniform() * weights.back()) - weights.begin();
    Sample sample{.problem = &pick(problems_[static_cast<std::size_t>(set)], uniform())};
    const std::vector<Example>& all = sample.problem->examples;
    for (std::size_t i = 0; i < std::min(all.size(), kMostRowsOfCase); ++i) {
      sample.examples.push_back(all.size() <= kMostRowsOfCase ? &all[i] : &pick(all, std::pow(uniform(), 3)));
    }
    return sample;
  }

  void set_gradients(const Sample& sample, const Eigen::Ref<const MatrixXf>& outputs,
                     Eigen::Ref<MatrixXf> gradients) const {
    const Index rows = std::ssize(sample.examples);
    ArrayXf predicted(rows);
    ArrayXf measured(rows);
    for (Index row = 0; row < rows; ++row) {
      const Example& example = *sample.examples[static_cast<std::size_t>(row)];
      const Response response = respond(*sample.problem, example, outputs.col(row), hyperparameters_->bound);
      predicted(row) = response.log_seconds;
      measured(row) = example.log_seconds;
      gradients.col(row).head<3>() = response.gradients;
      // The spread follows the size of the error, as the scale of a Laplace distribution would.
      const float expected = kUsualError * bounded(outputs(3, row), kSpreadBound, 1)[0];
      gradients(3, row) = kSpreadWeight *
                          (1 - std::min(std::abs(predicted(row) - measured(row)) / expected, 6.0F)) /
                          static_cast<float>(rows);
    }
    gradients.topRows<3>().array().rowwise() *=
        loss_gradient(predicted, measured, hyperparameters_->pick_weight).transpose();
  }

  void descend(Network& network, const std::vector<double>& weights, int steps, float peak_rate) {
    for (int step = 0; step < steps; ++step) {
      std::vector<Sample> batch;
      std::size_t rows = 0;
      while (rows < kBatchRows) rows += batch.emplace_back(draw(weights)).examples.size();

      MatrixXf inputs = MatrixXf::Zero(inputs_ + gpus_, static_cast<Index>(rows));
      Index column = 0;
      for (const Sample& sample : batch) {
        for (const Example* example : sample.examples) {
          inputs.col(column).head(inputs_) = (example->features - mean_).cwiseProduct(scale_);
          inputs(inputs_ + static_cast<Index>(sample.problem->set->gpu), column++) = 1;
        }
      }
      const MatrixXf& outputs = network.forward(inputs);
      MatrixXf gradients(outputs.rows(), outputs.cols());
      column = 0;
      for (const Sample& sample : batch) {
        const Index count = std::ssize(sample.examples);
        set_gradients(sample, outputs.middleCols(column, count), gradients.middleCols(column, count));
        column += count;
      }
      // The rate rises over the first twentieth, and falls to nothing.
      const float done = static_cast<float>(step + 1) / static_cast<float>(steps);
      network.learn(gradients / static_cast<float>(batch.size()), peak_rate * std::min(20 * done, 1 - done),
                    hyperparameters_->weight_decay);
    }
  }

  // Folds the scaling of the inputs and the GPU's own input into the first layer.
  [[nodiscard]] Correction extract(const Network& network, std::size_t gpu) const {
    const auto rounded = [](float value) { return static_cast<float>(std::round(value * 1e3) / 1e3); };
    VectorXf low = VectorXf::Constant(inputs_, std::numeric_limits<float>::max());
    VectorXf high = -low;
    for (const auto& problems : problems_) {
      for (const ProblemExamples& problem : problems) {
        if (problem.set->gpu != gpu) continue;
        for (const Example& example : problem.examples) {
          low = low.cwiseMin(example.features.unaryExpr(rounded));
          high = high.cwiseMax(example.features.unaryExpr(rounded));
        }
      }
    }
    Correction correction{.bound = hyperparameters_->bound,
                          .low = {low.begin(), low.end()},
                          .high = {high.begin(), high.end()}};
    for (const Network::Weights& layer : network.layers()) {
      MatrixXf weights = layer.leftCols(layer.cols() - 1);
      VectorXf biases = layer.col(layer.cols() - 1);
      if (correction.layers.empty()) {
        weights = layer.leftCols(inputs_) * scale_.asDiagonal();
        biases += layer.col(inputs_ + static_cast<Index>(gpu)) + weights * ((low + high) / 2 - mean_);
      }
      Layer& made = correction.layers.emplace_back();
      for (const float weight : weights.reshaped()) made.weights.push_back(rounded(weight));
      for (const float bias : biases) made.biases.push_back(rounded(bias));
    }
    return correction;
  }

  std::span<const TrainingSet> sets_;
  const Hyperparameters* hyperparameters_;
  std::vector<std::vector<ProblemExamples>> problems_;  // For each set.
  Index inputs_ = 0;
  Index gpus_ = 0;
  VectorXf mean_;
  VectorXf scale_;
  std::uint64_t draws_ = 0;
};

}  // namespace

std::vector<Correction> train_corrections(std::span<const TrainingSet> sets,
                                          const Hyperparameters& hyperparameters) {
  return Trainer(sets, hyperparameters).train();
}

}  // namespace rooftile
