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

constexpr auto kInputs = static_cast<Index>(kFeatures);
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
  std::array<float, kFeatures> features;
  std::array<float, 6> demand;  // Demand's fields, in order.
  float log_seconds;
};

// One problem's examples, fastest first.
struct Exercise {
  const Lesson* lesson;
  const Situation* situation;
  std::vector<Example> examples;
};

Exercise make_exercise(const Lesson& lesson, const Case& one) {
  Exercise exercise{.lesson = &lesson, .situation = &one.situation};
  const ProblemFeatures shared = problem_features(one.situation);
  for (const KernelBatch& batch : one.candidates.kernels.batches) {
    const Workings workings = work_out(lesson.tuning, one.situation, batch);
    const Demand& d = workings.analysis.demand;
    for (std::size_t lane = 0; lane < kLanes && exercise.examples.size() < one.seconds.size(); ++lane) {
      Example example{.demand = {d.full_cycles[lane], d.tail_cycles[lane], d.tail_share[lane],
                                 d.dram_bytes[lane], d.throttled_s[lane], d.launch_s[lane]},
                      .log_seconds = static_cast<float>(std::log(one.seconds[exercise.examples.size()]))};
      std::ranges::copy(shared, example.features.begin());
      for (std::size_t i = 0; i < kKernelFeatures; ++i)
        example.features[kProblemFeatures + i] = workings.features[i][lane];
      exercise.examples.push_back(example);
    }
  }
  return exercise;
}

Eigen::Map<const VectorXf> features_of(const Example& example) { return {example.features.data(), kInputs}; }

// An example's log time at the network's outputs, and its slope in the three that scale time. The model's own
// formula is used, with a nudged output in each of three spare lanes.
struct Response {
  float log_seconds;
  Eigen::Vector3f slopes;
};

Response respond(const Exercise& exercise, const Example& example, const Eigen::Vector4f& outputs,
                 float bound) {
  constexpr float kNudge = 0.02F;
  const auto nudged = [&](Index head) {
    Lanes values = outputs(head);
    values.set(static_cast<std::size_t>(head) + 1, outputs(head) + kNudge);
    return bounded(values, bound, 1);
  };
  const auto& d = example.demand;
  const Lanes seconds =
      to_seconds(exercise.lesson->tuning.constants, *exercise.situation, {d[0], d[1], d[2], d[3], d[4], d[5]},
                 {.sm = nudged(0), .dram = nudged(1), .launch = nudged(2)});
  const Eigen::Array3f moved(seconds[1], seconds[2], seconds[3]);
  return {.log_seconds = std::log(seconds[0]), .slopes = (moved / seconds[0] - 1) / kNudge};
}

// The loss's slope in each predicted log time of one problem. It counts the error in time, and the time that
// a pick made from these predictions is expected to lose.
ArrayXf loss_slopes(const ArrayXf& predicted, const ArrayXf& measured, float pick_weight) {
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
  Trainer(std::span<const Lesson> lessons, const Recipe& recipe) : lessons_(lessons), recipe_(&recipe) {
    Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(kInputs);
    Eigen::ArrayXd squares = sum;
    double count = 0;
    for (const Lesson& lesson : lessons) {
      anchors_ = std::max(anchors_, static_cast<Index>(lesson.anchor) + 1);
      std::vector<Exercise>& exercises = exercises_.emplace_back();
      for (const Case* one : lesson.cases) {
        for (const Example& example : exercises.emplace_back(make_exercise(lesson, *one)).examples) {
          sum += features_of(example).array().cast<double>();
          squares += features_of(example).array().cast<double>().square();
          ++count;
        }
      }
    }
    constexpr double kLeastVariance = 0.25;
    mean_ = (sum / count).cast<float>();
    scale_ = (squares / count - (sum / count).square()).max(kLeastVariance).rsqrt().cast<float>();
  }

  std::vector<Correction> train() {
    // Beside the features, the network is told the anchor.
    std::vector<int> widths{static_cast<int>(kInputs + anchors_)};
    widths.insert(widths.end(), recipe_->hidden_widths.begin(), recipe_->hidden_widths.end());
    widths.push_back(kHeads);
    Network shared(widths);
    const std::vector<double> all = weights_of(std::nullopt);
    practise(shared, all, recipe_->shared_steps, kSharedRate);

    std::vector<Correction> corrections;
    for (std::size_t anchor = 0; anchor < static_cast<std::size_t>(anchors_); ++anchor) {
      Network own = shared;
      const std::vector<double> weights = weights_of(anchor);
      practise(own, weights, static_cast<int>(recipe_->own_steps * weights.back() / all.back()), kOwnRate);
      corrections.push_back(extract(own, anchor));
    }
    return corrections;
  }

 private:
  struct Drawn {
    const Exercise* exercise;
    std::vector<const Example*> examples;
  };

  // Running sums of the lessons' weights.
  [[nodiscard]] std::vector<double> weights_of(std::optional<std::size_t> anchor) const {
    std::vector<double> sums;
    double sum = 0;
    for (const Lesson& lesson : lessons_)
      sums.push_back(sum += anchor.value_or(lesson.anchor) == lesson.anchor ? lesson.weight : 0);
    return sums;
  }

  double uniform() { return static_cast<double>(scramble(draws_++) >> 11U) * 0x1p-53; }

  template <class Item>
  const Item& pick(const std::vector<Item>& items, double position) {
    return items[static_cast<std::size_t>(position * static_cast<double>(items.size()))];
  }

  // Of a large sweep, a sample that leans to the fast configs but has slow ones too.
  Drawn draw(const std::vector<double>& weights) {
    const auto lesson = std::ranges::upper_bound(weights, uniform() * weights.back()) - weights.begin();
    Drawn drawn{.exercise = &pick(exercises_[static_cast<std::size_t>(lesson)], uniform())};
    const std::vector<Example>& all = drawn.exercise->examples;
    for (std::size_t i = 0; i < std::min(all.size(), kMostRowsOfCase); ++i) {
      drawn.examples.push_back(all.size() <= kMostRowsOfCase ? &all[i] : &pick(all, std::pow(uniform(), 3)));
    }
    return drawn;
  }

  void set_slopes(const Drawn& drawn, const Eigen::Ref<const MatrixXf>& outputs,
                  Eigen::Ref<MatrixXf> slopes) const {
    const Index rows = std::ssize(drawn.examples);
    ArrayXf predicted(rows);
    ArrayXf measured(rows);
    for (Index row = 0; row < rows; ++row) {
      const Example& example = *drawn.examples[static_cast<std::size_t>(row)];
      const Response response = respond(*drawn.exercise, example, outputs.col(row), recipe_->bound);
      predicted(row) = response.log_seconds;
      measured(row) = example.log_seconds;
      slopes.col(row).head<3>() = response.slopes;
      // The spread follows the size of the error, as the scale of a Laplace distribution would.
      const float expected = kUsualError * bounded(outputs(3, row), kSpreadBound, 1)[0];
      slopes(3, row) = kSpreadWeight *
                       (1 - std::min(std::abs(predicted(row) - measured(row)) / expected, 6.0F)) /
                       static_cast<float>(rows);
    }
    slopes.topRows<3>().array().rowwise() *=
        loss_slopes(predicted, measured, recipe_->pick_weight).transpose();
  }

  void practise(Network& network, const std::vector<double>& weights, int steps, float peak_rate) {
    for (int step = 0; step < steps; ++step) {
      std::vector<Drawn> batch;
      std::size_t rows = 0;
      while (rows < kBatchRows) rows += batch.emplace_back(draw(weights)).examples.size();

      MatrixXf inputs = MatrixXf::Zero(kInputs + anchors_, static_cast<Index>(rows));
      Index column = 0;
      for (const Drawn& drawn : batch) {
        for (const Example* example : drawn.examples) {
          inputs.col(column).head(kInputs) = (features_of(*example) - mean_).cwiseProduct(scale_);
          inputs(kInputs + static_cast<Index>(drawn.exercise->lesson->anchor), column++) = 1;
        }
      }
      const MatrixXf& outputs = network.forward(inputs);
      MatrixXf slopes(outputs.rows(), outputs.cols());
      column = 0;
      for (const Drawn& drawn : batch) {
        const Index count = std::ssize(drawn.examples);
        set_slopes(drawn, outputs.middleCols(column, count), slopes.middleCols(column, count));
        column += count;
      }
      // The rate rises over the first twentieth, and falls to nothing.
      const float done = static_cast<float>(step + 1) / static_cast<float>(steps);
      network.learn(slopes / static_cast<float>(batch.size()), peak_rate * std::min(20 * done, 1 - done),
                    recipe_->weight_decay);
    }
  }

  // Folds the scaling of the inputs and the anchor's own input into the first layer.
  [[nodiscard]] Correction extract(const Network& network, std::size_t anchor) const {
    const auto rounded = [](float value) { return static_cast<float>(std::round(value * 1e3) / 1e3); };
    VectorXf low = VectorXf::Constant(kInputs, std::numeric_limits<float>::max());
    VectorXf high = -low;
    for (const auto& exercises : exercises_) {
      for (const Exercise& exercise : exercises) {
        if (exercise.lesson->anchor != anchor) continue;
        for (const Example& example : exercise.examples) {
          low = low.cwiseMin(features_of(example).unaryExpr(rounded));
          high = high.cwiseMax(features_of(example).unaryExpr(rounded));
        }
      }
    }
    Correction correction{.bound = recipe_->bound};
    std::ranges::copy(low, correction.low.begin());
    std::ranges::copy(high, correction.high.begin());
    for (const Network::Weights& layer : network.layers()) {
      MatrixXf weights = layer.leftCols(layer.cols() - 1);
      VectorXf biases = layer.col(layer.cols() - 1);
      if (correction.layers.empty()) {
        weights = layer.leftCols(kInputs) * scale_.asDiagonal();
        biases += layer.col(kInputs + static_cast<Index>(anchor)) + weights * ((low + high) / 2 - mean_);
      }
      Layer& made = correction.layers.emplace_back();
      for (const float weight : weights.reshaped()) made.weights.push_back(rounded(weight));
      for (const float bias : biases) made.biases.push_back(rounded(bias));
    }
    return correction;
  }

  std::span<const Lesson> lessons_;
  const Recipe* recipe_;
  std::vector<std::vector<Exercise>> exercises_;  // For each lesson.
  Index anchors_ = 0;
  VectorXf mean_;
  VectorXf scale_;
  std::uint64_t draws_ = 0;
};

}  // namespace

std::vector<Correction> train_corrections(std::span<const Lesson> lessons, const Recipe& recipe) {
  return Trainer(lessons, recipe).train();
}

}  // namespace rooftile
