// What a file's lines gather on their way to us: a chat's fences and talk, a terminal's prompts and colours,
// a mail's quote marks, and the ranks and times that a launcher or a log puts first.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace rooftile {

class Wrapping {
 public:
  Wrapping() = default;

  // `is_whole` says that the opening is all of the file.
  Wrapping(std::string_view opening, bool is_whole);

  // False for a file as its program wrote it, from which nothing is removed.
  [[nodiscard]] bool any() const { return any_; }

  // A line that is all wrapping becomes blank, so that the others keep their numbers.
  void remove(std::string& line, std::int64_t number) const;

 private:
  void find_talk(std::string_view text);

  bool any_ = false;
  // Labels that data could open with too count only if every line has one.
  bool has_quote_marks_ = false;
  bool has_times_ = false;
  bool has_task_numbers_ = false;
  // What lies outside these is talk.
  std::int64_t first_line_ = 1;
  std::int64_t last_line_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace rooftile
