#include "core/importers/models/name_pattern.hpp"

#include <algorithm>
#include <utility>

#include "core/base/strings.hpp"

namespace rooftile::models {
namespace {

using NodeKind = PatternNode::Kind;

constexpr int kDeepestGroup = 16;
constexpr std::uint8_t kAnyCount = kLongestName + 1;

PatternNode repeated(PatternNode node, std::uint8_t least, std::uint8_t most) {
  PatternNode repeat{.kind = NodeKind::repeat, .least = least, .most = most};
  repeat.parts.push_back(std::move(node));
  return repeat;
}

// Of \d, \w and \s. Empty for any other letter.
std::string_view class_ranges(char letter) {
  if (letter == 'd') return "09";
  if (letter == 'w') return "09azAZ__";
  return letter == 's' ? "  " : "";
}

class PatternParser {
 public:
  explicit PatternParser(std::string_view text) : rest_(text) {}

  std::optional<PatternNode> regex() {
    PatternNode root = choice(0);
    return failed_ || !rest_.empty() ? std::nullopt : std::optional(std::move(root));
  }

  PatternNode glob() {
    PatternNode root;
    while (!rest_.empty()) {
      if (take("*")) {
        root.parts.push_back(repeated({.kind = NodeKind::any}, 0, kAnyCount));
      } else if (take("?")) {
        root.parts.push_back({.kind = NodeKind::any});
      } else {
        root.parts.push_back(take("[") ? one_of("!")
                                       : PatternNode{.kind = NodeKind::letter, .letter = next()});
      }
    }
    root.parts.push_back({.kind = NodeKind::part_end});
    return root;
  }

 private:
  bool take(std::string_view mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  PatternNode refuse() {
    failed_ = true;
    rest_ = {};
    return {};
  }

  char next() {
    if (rest_.empty()) return refuse().letter;
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  PatternNode choice(int depth) {
    PatternNode node{.kind = NodeKind::choice};
    do {
      PatternNode& sequence = node.parts.emplace_back();
      while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')')
        sequence.parts.push_back(with_count(atom(depth)));
    } while (take("|"));
    return node;
  }

  PatternNode atom(int depth) {
    const char letter = next();
    if (letter == '(') return group(depth + 1);
    if (letter == '[') return one_of("^");
    if (letter == '\\') return escaped();
    if (letter == '.') return {.kind = NodeKind::any};
    if (letter == '^' || letter == '$') return {.kind = letter == '^' ? NodeKind::start : NodeKind::end};
    if (letter == '*' || letter == '+' || letter == '?') return refuse();
    return {.kind = NodeKind::letter, .letter = letter};
  }

  PatternNode escaped() {
    const char letter = next();
    if (const std::string_view ranges = class_ranges(ascii_lower(letter)); !ranges.empty())
      return {
          .kind = NodeKind::one_of, .negated = letter != ascii_lower(letter), .ranges = std::string(ranges)};
    if (letter == 'A' || letter == 'Z') return {.kind = letter == 'A' ? NodeKind::start : NodeKind::end};
    return is_letter_or_digit(letter) ? refuse() : PatternNode{.kind = NodeKind::letter, .letter = letter};
  }

  PatternNode group(int depth) {
    if (depth > kDeepestGroup) return refuse();
    PatternNode node;
    node.negated = rest_.starts_with("?!") || rest_.starts_with("?<!");
    if (take("?=") || take("?!")) {
      node.kind = NodeKind::ahead;
    } else if (take("?<=") || take("?<!")) {
      node.kind = NodeKind::behind;
    } else if (take("?P<")) {
      take_until(rest_, ">");
    } else {
      take("?:");
    }
    node.parts.push_back(choice(depth));
    return take(")") ? std::move(node) : refuse();
  }

  // After its bracket.
  PatternNode one_of(std::string_view negation) {
    PatternNode node{.kind = NodeKind::one_of, .negated = take(negation)};
    do {
      const bool is_escaped = take("\\");
      const char first = next();
      if (is_escaped && is_letter_or_digit(first)) {
        if (class_ranges(first).empty()) return refuse();
        node.ranges += class_ranges(first);
      } else {
        node.ranges += first;
        node.ranges += !rest_.starts_with("-]") && take("-") ? next() : first;
      }
    } while (!failed_ && !take("]"));
    return node;
  }

  std::uint8_t count(std::uint8_t absent) {
    if (rest_.empty() || !is_digit(rest_.front())) return absent;
    int value = 0;
    while (!rest_.empty() && is_digit(rest_.front()))
      value = std::min<int>((value * 10) + next() - '0', kAnyCount);
    return static_cast<std::uint8_t>(value);
  }

  PatternNode with_count(PatternNode node) {
    std::uint8_t least = 0;
    std::uint8_t most = kAnyCount;
    if (take("{")) {
      least = count(0);
      most = take(",") ? count(kAnyCount) : least;
      if (!take("}") || most < least) return refuse();
    } else if (take("+")) {
      least = 1;
    } else if (take("?")) {
      most = 1;
    } else if (!take("*")) {
      return node;
    }
    take("?");  // A lazy repeat matches the same names.
    return repeated(std::move(node), least, most);
  }

  std::string_view rest_;
  bool failed_ = false;
};

// Each function gives the places where a node can end, if it starts at any of `from`.
class PatternMatcher {
 public:
  PatternMatcher(const IndexedName& name, std::int64_t& steps_left)
      : name_(&name), steps_left_(&steps_left) {}

  NamePlaces after(const PatternNode& node, NamePlaces from) {
    if (--*steps_left_ < 0) return {};
    switch (node.kind) {
      case NodeKind::letter: {
        const auto code = static_cast<unsigned char>(node.letter);
        return code < name_->before.size() ? (from & name_->before[code]) << 1 : NamePlaces();
      }
      case NodeKind::any:
        return (from << 1) & name_->all;
      case NodeKind::one_of:
        return where(from, [&](std::size_t place) { return takes_letter_at(node, place); }) << 1;
      case NodeKind::start:
        return from & NamePlaces(1);
      case NodeKind::end:
        return from & NamePlaces().set(name_->text.size());
      case NodeKind::part_end:
        return from & name_->part_ends;
      case NodeKind::sequence:
        for (auto part = node.parts.begin(); part != node.parts.end() && from.any(); ++part)
          from = after(*part, from);
        return from;
      case NodeKind::choice: {
        NamePlaces ends;
        for (const PatternNode& part : node.parts) ends |= after(part, from);
        return ends;
      }
      case NodeKind::repeat:
        return after_repeat(node, from);
      case NodeKind::ahead:
        return where(from, [&](std::size_t place) {
          return after(node.parts.front(), NamePlaces().set(place)).any() != node.negated;
        });
      case NodeKind::behind: {
        const NamePlaces ends = after(node.parts.front(), name_->all);
        return from & (node.negated ? ~ends : ends);
      }
    }
    return {};
  }

 private:
  template <class Test>
  NamePlaces where(NamePlaces from, Test test) {
    *steps_left_ -= std::ssize(name_->text) / 8;
    for (std::size_t place = 0; place <= name_->text.size(); ++place) {
      if (from[place] && !test(place)) from.reset(place);
    }
    return from;
  }

  bool takes_letter_at(const PatternNode& node, std::size_t place) {
    *steps_left_ -= std::ssize(node.ranges);
    if (place == name_->text.size() || *steps_left_ < 0) return false;
    const char letter = name_->text[place];
    for (std::size_t i = 0; i < node.ranges.size(); i += 2) {
      if (letter >= node.ranges[i] && letter <= node.ranges[i + 1]) return !node.negated;
    }
    return node.negated;
  }

  NamePlaces after_repeat(const PatternNode& node, NamePlaces from) {
    const PatternNode& part = node.parts.front();
    for (int done = 0; done < node.least && from.any(); ++done) from = after(part, from);
    if (part.kind == NodeKind::any && node.most == kAnyCount) {
      for (std::size_t shift = 1; shift < from.size(); shift *= 2) from |= from << shift;
      return from & name_->all;
    }
    NamePlaces ends = from;
    for (int done = node.least; done < node.most && from.any(); ++done) {
      from = after(part, from) & ~ends;
      ends |= from;
    }
    return ends;
  }

  const IndexedName* name_;
  std::int64_t* steps_left_;
};

}  // namespace

IndexedName::IndexedName(std::string_view name) : text(name.substr(0, kLongestName)) {
  for (std::size_t place = 0; place < text.size(); ++place) {
    all.set(place);
    before[static_cast<unsigned char>(text[place]) % before.size()].set(place);
  }
  all.set(text.size());
  part_starts = (before['.'] << 1).set(0);
  part_ends = NamePlaces(before['.']).set(text.size());
}

std::optional<NamePattern> NamePattern::regex(std::string_view text) {
  auto root = PatternParser(text).regex();
  if (!root) return std::nullopt;
  NamePattern pattern;
  pattern.root_ = *std::move(root);
  return pattern;
}

NamePattern NamePattern::glob(std::string_view text) {
  NamePattern pattern;
  pattern.root_ = PatternParser(text).glob();
  pattern.starts_at_any_part_ = true;
  return pattern;
}

bool NamePattern::matches(const IndexedName& name, std::int64_t& steps_left) const {
  return PatternMatcher(name, steps_left)
      .after(root_, starts_at_any_part_ ? name.part_starts : NamePlaces(1))
      .any();
}

}  // namespace rooftile::models
