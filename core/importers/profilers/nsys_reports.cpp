#include "core/importers/profilers/nsys_reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "core/base/strings.hpp"
#include "core/importers/row_notes.hpp"
#include "core/io/json_stream.hpp"

namespace rooftile {

// `nsys profile --stats=true` opens each report with "[6/8] Executing 'cuda_gpu_kern_sum' stats report".
bool is_nsys_title(std::string_view line) {
  return line.starts_with("**") || line.ends_with(':') || line.starts_with("Processing ") ||
         (line.starts_with('[') && has_folded(line, "] executing '"));
}

bool is_broken_off(std::string_view name) {
  const auto count = [&](char letter) { return std::ranges::count(name, letter); };
  return !name.ends_with("\u2026") && !name.ends_with("...") &&
         (count('(') > count(')') || count('<') > count('>'));
}

std::array<std::int64_t, 3> read_nsys_sides(std::string_view cell) {
  const std::vector<std::string_view> words = words_of(cell);
  std::array<std::int64_t, 3> sides{};
  for (std::size_t i = 0; i < sides.size() && words.size() == sides.size(); ++i)
    sides[i] = count_of_cell(words[i]).value_or(0);
  return sides;
}

std::optional<std::int64_t> find_nsys_json(std::string_view opening,
                                           std::initializer_list<std::string_view> keys) {
  for (std::int64_t lines = 0; !opening.empty(); ++lines, take_line(opening)) {
    const std::size_t first = opening.substr(0, opening.find('\n')).find_first_not_of(" \t");
    if (first == std::string_view::npos || opening[first] != '[') continue;
    const std::size_t brace = opening.find_first_not_of(" \t\n", first + 1);
    if (brace == std::string_view::npos || opening[brace] != '{') continue;
    constexpr std::size_t kLongestRow = 4096;
    const std::string_view row = opening.substr(brace, kLongestRow);
    const auto has = [&](std::string_view key) {
      return contains(row.substr(0, row.find('}')), fmt::format("\"{}", key));
    };
    if (std::ranges::all_of(keys, has)) return lines;
  }
  return std::nullopt;
}

Result<Warnings> visit_nsys_json(TextSource& source, std::int64_t lines_before, const NsysJsonRow& read) {
  for (std::string line; lines_before > 0; --lines_before) {
    if (const auto more = source.next_line(line); !more) return fail(more.error());
  }
  RowNotes notes;
  Cells names;
  Cells row;
  const auto take = [&](JsonPath /*path*/, JsonValue object, std::int64_t line) {
    names.clear();
    row.clear();
    for (const JsonValue value : object) {
      names.emplace_back(value.key());
      std::string text(value.kind() == JsonKind::null ? "" : value.text());
      make_plain(text);
      row.emplace_back(trim(text));
    }
    if (const auto done = read(names, row); !done) notes.add(line, "left out", done.error().message);
  };
  JsonDocuments documents(source);
  return documents.visit_next({.enters = [](JsonPath path) { return path.empty(); }, .take = take})
      .map([&](JsonEnd end) {
        Warnings warnings = notes.sentences();
        if (end == JsonEnd::cut_off) warnings.push_back(cut_off_warning(documents.line()));
        return warnings;
      });
}

}  // namespace rooftile
