#include "core/importers/profilers/torch_steps.hpp"

#include <algorithm>
#include <utility>

#include "core/base/strings.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kLongestAnnotation = 256;
constexpr std::size_t kMostAnnotations = 8;  // Of one step.

std::optional<int> step_rank(std::string_view name) {
  // vLLM's "execute_context_1(8)_generation_4(4)" and SGLang's "step[DECODE bs=32]".
  if ((name.starts_with("execute_") && contains(name, "context_")) || name.starts_with("step[")) return 0;
  if (name.starts_with("ProfilerStep")) return 1;
  const std::string word = ascii_lower(name.substr(0, name.find_first_of("0123456789#[(: ")));
  for (const std::string_view usual : {"step", "iter", "iteration", "train_step", "training_step", "prefill",
                                       "decode", "decode_step", "execute_model"}) {
    if (strip(word, "_-") == usual) return 2;
  }
  return std::nullopt;
}

}  // namespace

void StepAnnotations::add(std::string_view name, double start_us, double end_us) {
  const auto rank = step_rank(name);
  if (rank && name.size() <= kLongestAnnotation && start_us <= end_us)
    ranges_.push_back({.name = std::string(name), .start_us = start_us, .end_us = end_us, .rank = *rank});
}

std::vector<std::vector<std::string>> StepAnnotations::settle() {
  if (ranges_.empty()) return {};
  std::ranges::stable_sort(ranges_, {},
                           [](const Range& range) { return std::pair(range.start_us, -range.end_us); });
  const int rank = std::ranges::min_element(ranges_, {}, &Range::rank)->rank;
  std::vector<Range> steps;
  std::vector<std::vector<std::string>> annotations;
  for (Range& range : ranges_) {
    const bool is_within = !steps.empty() && range.start_us < steps.back().end_us;
    if (!is_within && range.rank != rank) continue;
    if (!is_within) {
      steps.push_back({.start_us = range.start_us, .end_us = range.end_us});
      annotations.emplace_back();
    }
    if (annotations.back().size() < kMostAnnotations) annotations.back().push_back(std::move(range.name));
  }
  ranges_ = std::move(steps);
  return annotations;
}

std::optional<std::uint32_t> StepAnnotations::step_at(double time_us) const {
  const auto after = std::ranges::upper_bound(ranges_, time_us, {}, &Range::start_us);
  if (after == ranges_.begin() || time_us > (after - 1)->end_us) return std::nullopt;
  return static_cast<std::uint32_t>(after - 1 - ranges_.begin());
}

}  // namespace rooftile
