#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rooftile {

// Gathers what happened to rows into a few sentences: "3 rows skipped (lines 4, 9 and 12): the time is 0."
class RowNotes {
 public:
  RowNotes() = default;
  explicit RowNotes(std::string_view noun) : noun_(noun) {}

  void add(std::int64_t line, std::string_view what, std::string_view why);
  [[nodiscard]] std::vector<std::string> sentences() const;

 private:
  struct Note {
    std::string what;
    std::string why;
    std::int64_t rows = 0;
    std::vector<std::string> lines;  // The first few.
  };
  std::string noun_ = "row";
  std::vector<Note> notes_;
  std::int64_t other_rows_ = 0;
};

}  // namespace rooftile
