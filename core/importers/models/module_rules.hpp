// A checkpoint's list of names and patterns, each of which says something of the modules that it matches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/importers/models/name_pattern.hpp"

namespace rooftile::models {

class ModuleRules {
 public:
  // A few seconds' work. The longest real lists take a hundredth of it.
  static constexpr std::int64_t kUsualSteps = 300'000'000;

  explicit ModuleRules(std::int64_t steps = kUsualSteps) : steps_left_(steps) {}

  // A plain name matches a run of a module's whole parts, so "mlp.gate" spares no "mlp.gate_proj", and one
  // expert stands for all. With *, ? or [ it is a glob. It is a regular expression after "re:", or if it has
  // marks that only those have.
  void add(std::string_view text, std::size_t value);
  void add_regex(std::string_view text, std::size_t value);

  // That of the first rule that matches. `names` are one module's, in a model that is only text: its name in
  // the checkpoint, and then any others that it goes by.
  std::optional<std::size_t> find(std::span<const std::string> names);

  // The patterns were too many or too costly, so some answers were wrong.
  [[nodiscard]] bool is_over_limit() const { return steps_left_ < 0; }
  [[nodiscard]] const std::vector<std::string>& malformed() const { return malformed_; }

 private:
  struct Rule {
    std::size_t place = 0;
    std::size_t value = 0;

    auto operator<=>(const Rule&) const = default;
  };
  struct PatternRule {
    Rule rule;
    NamePattern pattern;
    bool has_negation = false;
  };

  bool admits(std::string_view pattern);
  void add_pattern(std::string_view text, NamePattern pattern, std::size_t value);
  void find_by_name(std::string_view name, std::optional<Rule>& first) const;

  std::map<std::string, Rule, std::less<>> by_name_;
  std::map<std::size_t, std::vector<PatternRule>> by_wrapper_;
  std::vector<std::string> malformed_;
  std::size_t count_ = 0;
  std::size_t pattern_bytes_ = 0;
  std::int64_t steps_left_;
};

}  // namespace rooftile::models
