#include "core/importers/models/module_rules.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/names.hpp"
#include "core/importers/shapes/words.hpp"

namespace rooftile::models {
namespace {

constexpr std::size_t kMaxPatternBytes = std::size_t{2} << 20;

// Where a multimodal model keeps its language model differs by architecture and by release of transformers,
// so each pattern is given the names that it expects.
struct Wrapper {
  std::string_view mark;  // In the pattern.
  std::string_view prefix;
  bool replaces_model = false;  // The "model." that opens a name.
};

constexpr std::array<Wrapper, 7> kWrappers{{
    {.mark = "model.language_model", .prefix = "model.language_model.", .replaces_model = true},
    {.mark = "language_model.layers", .prefix = "language_model.", .replaces_model = true},
    {.mark = "language_model", .prefix = "language_model."},
    {.mark = "text_model", .prefix = "model.text_model.", .replaces_model = true},
    {.mark = "thinker", .prefix = "thinker."},
    {.mark = "llm.", .prefix = "llm."},
    {},
}};

std::string wrapped(std::string_view name, const Wrapper& wrapper) {
  constexpr std::string_view kModel = "model.";
  if (wrapper.replaces_model && name.starts_with(kModel)) name.remove_prefix(kModel.size());
  return std::string(wrapper.prefix).append(name);
}

// Without the wrappers before it or the tensor after it, and with expert 0 for any expert.
std::string plain_name(std::string_view text) {
  std::string name;
  std::string_view last;
  for (const std::string_view part : words_of(text, ".")) {
    const bool is_wrapper =
        is_among(part, name_list("model", "language_model", "text_model", "thinker", "llm"));
    if (name.empty() ? is_wrapper : part == "weight") continue;
    name.append(name.empty() ? "" : ".").append(last == "experts" && shapes::is_digits(part) ? "0" : part);
    last = part;
  }
  return name;
}

}  // namespace

void ModuleRules::add(std::string_view text, std::size_t value) {
  if (text.starts_with("re:")) {
    add_regex(text.substr(3), value);
  } else if (text.find_first_of("\\()|+^$") != std::string_view::npos || text.starts_with(".*") ||
             contains(text, "..*")) {
    add_regex(text, value);
  } else if (text.find_first_of("*?[") != std::string_view::npos) {
    if (admits(text)) add_pattern(text, NamePattern::glob(text), value);
  } else if (!strip(text, ".").empty()) {
    by_name_.emplace(plain_name(text), Rule{.place = count_++, .value = value});
  }
}

void ModuleRules::add_regex(std::string_view text, std::size_t value) {
  if (!admits(text)) return;
  if (auto pattern = NamePattern::regex(text)) {
    add_pattern(text, *std::move(pattern), value);
  } else {
    malformed_.emplace_back(text);
  }
}

bool ModuleRules::admits(std::string_view pattern) {
  pattern_bytes_ += pattern.size() + 1;
  if (pattern_bytes_ > kMaxPatternBytes) steps_left_ = -1;
  return !is_over_limit();
}

void ModuleRules::add_pattern(std::string_view text, NamePattern pattern, std::size_t value) {
  std::string plain(text);
  std::erase(plain, '\\');
  const auto* wrapper =
      std::ranges::find_if(kWrappers, [&](const Wrapper& one) { return contains(plain, one.mark); });
  by_wrapper_[static_cast<std::size_t>(wrapper - kWrappers.data())].push_back(
      {.rule = {.place = count_++, .value = value},
       .pattern = std::move(pattern),
       .has_negation = contains(text, "(?!") || contains(text, "(?<!")});
}

void ModuleRules::find_by_name(std::string_view name, std::optional<Rule>& first) const {
  const auto look_up = [&](std::string_view run) {
    const auto found = by_name_.find(run);
    if (found != by_name_.end() && (!first || found->second < *first)) first = found->second;
  };
  look_up("");  // A wrapper alone is the whole language model.
  for (; !name.empty(); take_until(name, ".")) {
    for (std::size_t end = name.find('.'); end != std::string_view::npos; end = name.find('.', end + 1))
      look_up(name.substr(0, end));
    look_up(name);
  }
}

std::optional<std::size_t> ModuleRules::find(std::span<const std::string> names) {
  std::optional<Rule> first;
  for (const std::string& name : names) {
    if (!by_name_.empty()) find_by_name(name, first);
    for (const auto& [wrapper, rules] : by_wrapper_) {
      const IndexedName indexed(wrapped(name, kWrappers[wrapper]));
      for (const PatternRule& one : rules) {
        if (is_over_limit() || (first && *first < one.rule)) break;
        // "All but the experts" would match one of the experts' other names.
        if (one.has_negation && &name != names.data()) continue;
        if (one.pattern.matches(indexed, steps_left_)) first = one.rule;
      }
    }
  }
  return first ? std::optional(first->value) : std::nullopt;
}

}  // namespace rooftile::models
