#include "core/workload/traffic.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace rooftile {
namespace {

// An engine prefills no more at once, unless one prompt is longer. It is SGLang's max_prefill_tokens.
constexpr std::int64_t kPrefillBudget = 16'384;

// `count` sequences, which take the lengths in turn.
std::map<std::int64_t, std::int64_t> counts_by_length(std::span<const std::int64_t> lengths,
                                                      std::int64_t count) {
  std::map<std::int64_t, std::int64_t> counts;
  const std::int64_t size = std::ssize(lengths);
  for (std::int64_t i = 0; i < std::min(size, count); ++i)
    counts[lengths[static_cast<std::size_t>(i)]] += (count / size) + (i < count % size ? 1 : 0);
  return counts;
}

Step prefill_step(std::span<const std::int64_t> lengths, std::int64_t count) {
  Step step{.phase = Phase::prefill};
  for (const auto& [length, prompts] : counts_by_length(lengths, count))
    step.batch.push_back({.count = prompts, .q_len = length, .kv_len = length});
  return step;
}

// The median of the steps that generate `output` tokens.
Step decode_step(std::span<const std::int64_t> lengths, std::int64_t count, std::int64_t output) {
  const std::int64_t generated = (output + 1) / 2;
  Step step{.phase = Phase::decode, .later_tokens = output - generated};
  for (const auto& [length, sequences] : counts_by_length(lengths, count))
    step.batch.push_back({.count = sequences, .q_len = 1, .kv_len = length + generated});
  return step;
}

// Prompts of `length`, and a shorter one for the rest.
Step prefill_of_tokens(std::int64_t tokens, std::int64_t length) {
  Step step{.phase = Phase::prefill};
  if (const std::int64_t rest = tokens % length; rest > 0)
    step.batch.push_back({.count = 1, .q_len = rest, .kv_len = rest});
  if (tokens >= length) step.batch.push_back({.count = tokens / length, .q_len = length, .kv_len = length});
  return step;
}

}  // namespace

std::vector<Step> steps_of(const Traffic& traffic, const Transformer& model) {
  // A short model's ordinary sequence ends at its last position, and keeps its proportions.
  const std::int64_t longest = model.max_context > 0 ? model.max_context : kMaxContext;
  const std::int64_t usual_output = model.is_encoder ? 0 : std::min(kUsualOutputTokens, longest / 5);
  const std::vector one_length{
      traffic.context.value_or(std::min(kUsualPromptTokens, longest - usual_output))};
  const std::vector<std::int64_t>& prompts = traffic.prompts;

  std::vector<Step> steps;
  if (traffic.tokens.empty() || !prompts.empty() || traffic.sequences) {
    const std::int64_t count =
        traffic.sequences.value_or(prompts.empty() ? kUsualSequences : std::ssize(prompts));
    const std::int64_t at_once = model.is_encoder ? count : kPrefillBudget / one_length.front();
    steps.push_back(prompts.empty() ? prefill_step(one_length, std::clamp<std::int64_t>(at_once, 1, count))
                                    : prefill_step(prompts, std::ssize(prompts)));
    if (!model.is_encoder) {
      steps.push_back(decode_step(prompts.empty() || traffic.context ? one_length : prompts, count,
                                  traffic.output_tokens.value_or(traffic.context ? 0 : usual_output)));
    }
  }
  const std::int64_t most_decoded = traffic.context ? kMostDecodeTokensWithContext : kMostDecodeTokens;
  for (const std::int64_t tokens : std::set(traffic.tokens.begin(), traffic.tokens.end())) {
    steps.push_back(
        tokens <= most_decoded && !model.is_encoder
            ? decode_step(one_length, tokens, traffic.output_tokens.value_or(0))
            : prefill_of_tokens(tokens, traffic.context.value_or(std::min(longest, kMaxContext))));
  }
  return steps;
}

}  // namespace rooftile
