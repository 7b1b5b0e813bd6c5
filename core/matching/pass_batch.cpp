// The annotations are those of vLLM's gpu_worker.py and SGLang's model_runner.py.
#include "core/matching/pass_batch.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <string_view>

#include "core/base/strings.hpp"

namespace rooftile {
namespace {

// The prompts of a step, or its sequences that decode. Each figure is a sum over them.
struct BatchPart {
  std::int64_t count = 0;
  std::optional<std::int64_t> queries;
  std::optional<std::int64_t> keys;
  std::optional<std::int64_t> queries_squared;
  std::optional<std::int64_t> queries_by_keys;

  [[nodiscard]] bool is_valid() const {
    return count == 0 || (count <= kMaxSequences && queries >= count && queries <= kMaxContext &&
                          keys.value_or(0) <= count * kMaxContext);
  }
};

struct StatedBatch {
  BatchPart prompts;
  BatchPart decoding;
};

std::optional<std::int64_t> number_after(std::string_view text, std::string_view mark) {
  const std::size_t place = text.find(mark);
  if (place == std::string_view::npos) return std::nullopt;
  text.remove_prefix(place + mark.size());
  std::int64_t value = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), value);
  return read.ec == std::errc() && value >= 0 ? std::optional(value) : std::nullopt;
}

// "context_2(900)", or "context_2(sq900sk900sqsq450000sqsk450000)"
BatchPart vllm_part(std::string_view text, std::string_view name) {
  text.remove_prefix(std::min(text.find(name), text.size()));
  text = text.substr(0, text.find(')'));
  return {.count = number_after(text, name).value_or(0),
          .queries = number_after(text, contains(text, "(sq") ? "(sq" : "("),
          .keys = number_after(text, "sk"),
          .queries_squared = number_after(text, "sqsq"),
          .queries_by_keys = number_after(text, "sqsk")};
}

StatedBatch read_annotation(std::string_view text) {
  if (text.starts_with("execute_")) return {vllm_part(text, "context_"), vllm_part(text, "generation_")};
  const std::int64_t count = number_after(text, " bs=").value_or(0);
  if (text.starts_with("step[DECODE")) return {.decoding = {.count = count, .queries = count}};
  if (text.starts_with("step["))
    return {.prompts = {.count = count, .queries = number_after(text, " toks=")}};
  return {};
}

// The one that says most.
std::optional<StatedBatch> annotated_batch(std::span<const std::string> annotations) {
  std::optional<StatedBatch> best;
  for (const std::string& text : annotations) {
    const StatedBatch batch = read_annotation(text);
    if (batch.prompts.count == 0 && batch.decoding.count == 0) continue;
    if (batch.prompts.is_valid() && batch.decoding.is_valid() && (!best || batch.prompts.keys)) best = batch;
  }
  return best;
}

// As like one another as whole numbers allow.
void add_even(std::vector<Sequences>& batch, std::int64_t count, std::int64_t queries, std::int64_t cached) {
  const std::int64_t more_queries = queries % count;
  const std::int64_t more_cached = cached % count;
  std::int64_t added = 0;
  for (const std::int64_t end :
       {std::min(more_queries, more_cached), std::max(more_queries, more_cached), count}) {
    const std::int64_t q_len = (queries / count) + (added < more_queries ? 1 : 0);
    const std::int64_t kv_len = q_len + (cached / count) + (added < more_cached ? 1 : 0);
    if (end > added) batch.push_back({.count = end - added, .q_len = q_len, .kv_len = kv_len});
    added = end;
  }
}

// Attention's work depends only on the part's sums, which one long sequence among equal ones reproduces.
void add_part(std::vector<Sequences>& batch, const BatchPart& part) {
  if (part.count == 0) return;
  const std::int64_t queries = *part.queries;
  const std::int64_t cached = std::max<std::int64_t>(part.keys.value_or(0) - queries, 0);
  const auto count = static_cast<double>(part.count);
  const double mean = static_cast<double>(queries) / count;
  const double variance = (static_cast<double>(part.queries_squared.value_or(0)) / count) - (mean * mean);
  if (part.count == 1 || variance < 1 || !part.queries_by_keys) {
    add_even(batch, part.count, queries, cached);
    return;
  }
  const std::int64_t longest = std::min<std::int64_t>(std::llround(mean + std::sqrt((count - 1) * variance)),
                                                      queries - part.count + 1);
  const double others = static_cast<double>(queries - longest) / (count - 1);
  const auto cached_pairs = static_cast<double>(*part.queries_by_keys - *part.queries_squared);
  const double own = (cached_pairs - (static_cast<double>(cached) * others)) /
                     std::max(static_cast<double>(longest) - others, 1.0);
  const std::int64_t own_cached = std::llround(std::clamp(own, 0.0, static_cast<double>(cached)));
  add_even(batch, 1, longest, own_cached);
  add_even(batch, part.count - 1, queries - longest, cached - own_cached);
}

// Of a pass that no annotation describes.
StatedBatch unannotated_batch(const PassSigns& signs, const Traffic& given) {
  const bool has_prompts = !given.prompts.empty();
  // The pass's tokens show that the user describes prompts.
  if (!has_prompts && given.context > 1 && signs.tokens == given.sequences.value_or(1) * *given.context &&
      !signs.is_replayed)
    return {.prompts = {.count = given.sequences.value_or(1), .queries = signs.tokens, .keys = signs.tokens}};
  // With both described, they show whether the pass decodes, alone or beside the prompts.
  if (has_prompts && given.sequences) {
    const BatchPart decoding{.count = *given.sequences, .queries = given.sequences};
    if (signs.tokens == std::accumulate(given.prompts.begin(), given.prompts.end(), *given.sequences))
      return {.prompts = {.count = std::ssize(given.prompts)}, .decoding = decoding};
    if (signs.tokens == given.sequences) return {.decoding = decoding};
  }
  const bool decodes = signs.is_replayed
                           ? given.sequences || !has_prompts
                           : (given.sequences || given.context) && !has_prompts && !signs.others_replay;
  if (!decodes) return {.prompts = {.count = std::ssize(given.prompts)}};
  const auto count = given.sequences ? given.sequences : signs.tokens;
  return {.decoding = {.count = count.value_or(0), .queries = count}};
}

}  // namespace

PassBatch batch_of(const PassSigns& signs, const Traffic& given) {
  const auto annotated = annotated_batch(signs.annotations);
  auto [prompts, decoding] = annotated ? *annotated : unannotated_batch(signs, given);
  if (prompts.count == 0 && decoding.count == 0) {
    return {.phase = signs.is_replayed ? Phase::decode : Phase::prefill,
            .batch = {{.q_len = signs.tokens.value_or(1), .kv_len = signs.tokens.value_or(1)}},
            .known = signs.tokens ? BatchKnown::tokens : BatchKnown::nothing};
  }
  const auto traced_tokens =
      annotated ? std::optional(prompts.queries.value_or(0) + decoding.queries.value_or(0)) : signs.tokens;
  PassBatch pass{
      .phase = prompts.count > 0 ? Phase::prefill : Phase::decode, .batch = {}, .known = BatchKnown::lengths};
  if (prompts.count > 0 && !given.prompts.empty()) {
    for (const std::int64_t length : given.prompts) pass.batch.push_back({.q_len = length, .kv_len = length});
    pass.from_user = true;
  } else {
    add_part(pass.batch, prompts);
    pass.from_user = !annotated;
    if (prompts.count > 0 && !prompts.keys) pass.known = BatchKnown::mean_lengths;
  }
  if (decoding.count > 0) {
    if (given.sequences && prompts.count == 0 && given.sequences != decoding.count) {
      const std::int64_t each = decoding.keys.value_or(0) / decoding.count;
      decoding = {.count = *given.sequences,
                  .queries = given.sequences,
                  .keys = each > 0 ? std::optional(each * *given.sequences) : std::nullopt};
    }
    if (given.context) decoding.keys = decoding.count * *given.context;
    if (!decoding.keys) pass.known = BatchKnown::sequences;
    pass.from_user = pass.from_user || given.sequences || given.context;
    add_part(pass.batch, decoding);
  }
  pass.overrules_trace = pass.from_user && traced_tokens && traced_tokens != pass.step().tokens();
  return pass;
}

}  // namespace rooftile
