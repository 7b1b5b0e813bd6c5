// Globs and Python's regular expressions, for the short names of a model's modules. A match follows all its
// positions at once, so it never backtracks, and its work is counted.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rooftile::models {

inline constexpr std::size_t kLongestName = 127;

// Places between a name's letters, from before its first to after its last.
using NamePlaces = std::bitset<kLongestName + 1>;

// A name of ASCII, ready for many patterns. Any more than `kLongestName` letters are cut off.
struct IndexedName {
  explicit IndexedName(std::string_view name);

  std::string text;
  NamePlaces all;
  NamePlaces part_starts;  // Of the parts between its dots.
  NamePlaces part_ends;
  std::array<NamePlaces, 128> before{};  // Each letter.
};

struct PatternNode {
  enum class Kind : std::uint8_t {
    letter,
    any,
    one_of,
    start,
    end,
    part_end,
    sequence,
    choice,
    repeat,
    ahead,
    behind,
  };

  Kind kind = Kind::sequence;
  bool negated = false;  // Of `one_of`, `ahead` and `behind`.
  char letter = 0;
  std::uint8_t least = 0;  // Of `repeat`. A count above `kLongestName` is as good as any.
  std::uint8_t most = 0;
  std::string ranges;  // Of `one_of`: the first and last letter of each.
  std::vector<PatternNode> parts;
};

class NamePattern {
 public:
  // As re.match: from the name's start, and to anywhere. Absent if it is malformed, is nested too deeply, or
  // has what is not supported: flags, back references and word boundaries.
  static std::optional<NamePattern> regex(std::string_view text);

  // With *, ? and [], over any run of the name's whole parts.
  static NamePattern glob(std::string_view text);

  // Takes its work off `steps_left`. Once that is below zero, the answer means nothing.
  bool matches(const IndexedName& name, std::int64_t& steps_left) const;

 private:
  PatternNode root_;
  bool starts_at_any_part_ = false;
};

}  // namespace rooftile::models
