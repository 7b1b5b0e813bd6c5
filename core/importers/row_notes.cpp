#include "core/importers/row_notes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kMaxListedLines = 5;
constexpr std::size_t kMaxNotes = 10;

}  // namespace

void RowNotes::add(std::int64_t line, std::string_view what, std::string_view why) {
  auto note = std::ranges::find(notes_, why, &Note::why);
  if (note == notes_.end()) {
    if (notes_.size() == kMaxNotes) {
      ++other_rows_;
      return;
    }
    note = notes_.insert(note, {.what = std::string(what), .why = std::string(why)});
  }
  ++note->rows;
  // A line of JSON may hold many rows.
  if (!note->lines.empty() && note->lines.back() == std::to_string(line)) return;
  if (note->lines.size() <= kMaxListedLines)
    note->lines.push_back(note->lines.size() < kMaxListedLines ? std::to_string(line) : "more");
}

std::vector<std::string> RowNotes::sentences() const {
  std::vector<std::string> sentences;
  sentences.reserve(notes_.size() + 1);
  for (const Note& note : notes_) {
    sentences.push_back(fmt::format("{} {} (line{} {}). {}", count_of(note.rows, noun_), note.what,
                                    note.lines.size() == 1 ? "" : "s", join_choices(note.lines, "and"),
                                    note.why));
  }
  if (other_rows_ > 0)
    sentences.push_back(fmt::format("Notes on {} more are left out.", count_of(other_rows_, noun_)));
  return sentences;
}

}  // namespace rooftile
