// The steps that a user's description of a batch stands for.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/workload/step.hpp"

namespace rooftile {

inline constexpr std::int64_t kMaxSequences = 100'000;
inline constexpr std::int64_t kMaxContext = std::int64_t{1} << 24;

// The ordinary batch.
inline constexpr std::int64_t kUsualSequences = 16;
inline constexpr std::int64_t kUsualPromptTokens = 1024;
inline constexpr std::int64_t kUsualOutputTokens = 256;

// A pass of up to this many tokens is a decode step, or of up to the second if a context is given. They are
// the least and the most of vLLM's defaults for the sequences of a batch.
inline constexpr std::int64_t kMostDecodeTokens = 256;
inline constexpr std::int64_t kMostDecodeTokensWithContext = 1024;

// Each is empty if it was not given.
struct Traffic {
  std::vector<std::int64_t> prompts;  // Their lengths.
  std::optional<std::int64_t> output_tokens;
  std::optional<std::int64_t> sequences;  // That decode together.
  std::optional<std::int64_t> context;    // What each of them holds when it starts to.
  std::vector<std::int64_t> tokens;       // A step for each.

  bool operator==(const Traffic&) const = default;
};

// A prefill and a decode of the batch, unless only `tokens` describes one, and then a step for each of
// `tokens`, rising. An encoder has prefills alone.
std::vector<Step> steps_of(const Traffic& traffic, const Transformer& model);

}  // namespace rooftile
