// The learned correction: a small network that scales the physical model's three kinds of time. A family has
// one, for every GPU and format.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/model/features.hpp"
#include "core/model/untimed_penalty.hpp"

namespace rooftile {

inline constexpr std::size_t kMaxUnits = 128;
// A layer's outputs are computed this many at a time, so its width is a multiple.
inline constexpr std::size_t kUnitGroup = 4;

// The last layer's outputs: the three Multipliers, and the width of the range.
enum class Head : std::uint8_t { sm, dram, overhead, spread };
inline constexpr std::size_t kHeads = 4;

struct Layer {
  std::vector<float> weights;  // Input by input: that of input i to output o is at i * outputs + o.
  std::vector<float> biases;   // One an output.
};

struct Correction {
  // Every multiplier lies between 1 / bound and bound.
  float bound = 1;
  std::size_t problem_inputs = 0;  // It reads this many of the problem's first features, then the kernel's.
  Box trained;                     // Of each input.
  // With ReLUs between. The first layer takes the inputs less the middles of their ranges.
  std::vector<Layer> layers;
  // What a format, an architecture or both add to the first layer's biases, by their keys in `LevelKeys`.
  std::map<std::string, std::vector<float>> conditions;
};

// The correction is at half strength this far outside the trained ranges, in doublings summed over features.
inline constexpr float kHalfStrengthDistance = 4;

// The first layer's sums over the problem's features, which all candidates share.
struct ProblemContext {
  std::array<float, kMaxUnits> sums{};
  float distance = 0;  // Outside the trained ranges.
  float strength = 1;
  float dram_strength = 1;  // See `multipliers_of`.
};

// The share of a correction that is left at a distance from its timings.
template <class Value>
ROOFTILE_INLINE Value fade(const Value& distance) {
  const Value far = distance * (1 / kHalfStrengthDistance);
  return 1 / (1 + (far * far));
}

inline ProblemContext prepare_context(const Correction& correction, std::span<const float> features) {
  const Layer& first = correction.layers.front();
  const std::size_t width = first.biases.size();
  ProblemContext context;
  std::ranges::copy(first.biases, context.sums.begin());
  for (std::size_t i = 0; i < correction.problem_inputs; ++i) {
    const float low = correction.trained.low[i];
    const float high = correction.trained.high[i];
    const float inside = std::clamp(features[i], low, high);
    context.distance += __builtin_fabsf(features[i] - inside);
    const float input = inside - ((low + high) / 2);
    for (std::size_t o = 0; o < width; ++o) context.sums[o] += input * first.weights[(i * width) + o];
  }
  return context;
}

// `Value` is Lanes, or anything else with its arithmetic.
template <std::size_t kGroup, class Value>
ROOFTILE_INLINE void sum_units(const Value* inputs, std::size_t count, const float* weights,
                               std::size_t width, const float* biases, Value* outputs) {
  std::array<Value, kGroup> sums;
#pragma GCC unroll 8
  for (std::size_t o = 0; o < kGroup; ++o) sums[o] = biases[o];
  for (std::size_t i = 0; i < count; ++i) {
#pragma GCC unroll 8
    for (std::size_t o = 0; o < kGroup; ++o) sums[o] = sums[o] + inputs[i] * weights[(i * width) + o];
  }
#pragma GCC unroll 8
  for (std::size_t o = 0; o < kGroup; ++o) outputs[o] = sums[o];
}

template <class Value>
ROOFTILE_INLINE void apply_layer(const Value* inputs, std::size_t count, const float* weights,
                                 std::size_t width, const float* biases, Value* outputs) {
  std::size_t o = 0;
  for (; o + (2 * kUnitGroup) <= width; o += 2 * kUnitGroup) {
    sum_units<2 * kUnitGroup>(inputs, count, weights + o, width, biases + o, outputs + o);
  }
  if (o < width) sum_units<kUnitGroup>(inputs, count, weights + o, width, biases + o, outputs + o);
}

// Makes the kernel's features the first layer's inputs. Returns their distance outside the trained ranges.
ROOFTILE_INLINE Lanes centre_features(const Correction& correction, const ProblemContext& context,
                                      std::span<Lanes> features) {
  const float* lows = correction.trained.low.data() + correction.problem_inputs;
  const float* highs = correction.trained.high.data() + correction.problem_inputs;
  Lanes distance = context.distance;
  for (std::size_t i = 0; i < features.size(); ++i) {
    const Lanes inside = min(max(features[i], lows[i]), highs[i]);
    distance = distance + max(features[i] - inside, inside - features[i]);
    features[i] = inside - ((lows[i] + highs[i]) / 2);
  }
  return distance;
}

template <class Value>
ROOFTILE_INLINE std::array<Value, kHeads> apply_layers(const Correction& correction,
                                                       const ProblemContext& context,
                                                       std::span<const Value> centred) {
  std::array<Value, kMaxUnits> inputs;  // Each is written before it is read.
  std::array<Value, kMaxUnits> outputs;
  const Layer& first = correction.layers.front();
  std::size_t width = first.biases.size();
  apply_layer(centred.data(), centred.size(), &first.weights[correction.problem_inputs * width], width,
              context.sums.data(), outputs.data());
  for (std::size_t depth = 1; depth < correction.layers.size(); ++depth) {
    const Layer& layer = correction.layers[depth];
    for (std::size_t i = 0; i < width; ++i) inputs[i] = max(outputs[i], 0);
    apply_layer(inputs.data(), width, layer.weights.data(), layer.biases.size(), layer.biases.data(),
                outputs.data());
    width = layer.biases.size();
  }
  return {outputs[0], outputs[1], outputs[2], outputs[3]};
}

// Takes any number to between 1 / bound and bound, and 0 to 1. A `strength` under 1 narrows that.
ROOFTILE_INLINE Lanes bounded(const Lanes& output, float bound, const Lanes& strength) {
  const Lanes skew = ((bound - 1) / (bound + 1)) * strength * output;
  const Lanes norm = sqrt(1 + output * output);
  return (norm + skew) / (norm - skew);
}

// The range of a time can be this many times wider or narrower than the usual one.
inline constexpr float kSpreadBound = 8;

// `dram_strength` is the share of DRAM's time that the timings had to pay, and so could correct.
ROOFTILE_INLINE Multipliers multipliers_of(std::span<const Lanes, 3> outputs, float bound,
                                           const Lanes& strength, const Lanes& dram_strength) {
  const auto output = [&](Head head)
                          ROOFTILE_INLINE_LAMBDA { return outputs[static_cast<std::size_t>(head)]; };
  return {.sm = bounded(output(Head::sm), bound, strength),
          .dram = bounded(output(Head::dram), bound, strength * dram_strength),
          .overhead = bounded(output(Head::overhead), bound, strength)};
}

// No kernel of the problem gets less, rounding included.
inline Multipliers least_multipliers(const Correction& correction, const ProblemContext& context) {
  constexpr float kRoundingMargin = 0.9999F;
  const auto least = [&](float strength) {
    const float skew = strength * fade(context.distance) * (correction.bound - 1) / (correction.bound + 1);
    return kRoundingMargin * (1 - skew) / (1 + skew);
  };
  return {.sm = least(context.strength),
          .dram = least(context.strength * context.dram_strength),
          .overhead = least(context.strength)};
}

}  // namespace rooftile
