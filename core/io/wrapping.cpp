#include "core/io/wrapping.hpp"

#include <algorithm>
#include <vector>

#include "core/base/lists.hpp"
#include "core/base/names.hpp"
#include "core/base/strings.hpp"
#include "core/io/numbers.hpp"
#include "core/io/text_source.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kNone = std::string_view::npos;

// The length of the text's opening that fits `pattern`, or 0. There, '9' stands for a run of digits.
std::size_t match(std::string_view text, std::string_view pattern) {
  std::size_t length = 0;
  for (const char wanted : pattern) {
    if (length == text.size() || (wanted == '9' ? !is_digit(text[length]) : text[length] != wanted)) return 0;
    length = wanted == '9' ? std::min(text.find_first_not_of(kDigits, length), text.size()) : length + 1;
  }
  return length;
}

// Each of these gives the length of a label that opens the line, with one space after it, or 0.
std::size_t with_space(std::string_view line, std::size_t length) {
  return length > 0 && line.substr(length).starts_with(' ') ? length + 1 : length;
}

// Of torchrun, Open MPI, and Ray or vLLM: "(Worker_TP0 pid=123)".
std::size_t rank_label(std::string_view line) {
  if (line.starts_with('(')) {
    const std::string_view inside = line.substr(0, line.find(')'));
    return with_space(line, inside.size() < line.size() && contains(inside, "pid=") ? inside.size() + 1 : 0);
  }
  if (!line.starts_with('[')) return 0;
  for (const std::string_view pattern : {"[rank9]:", "[default9]:", "[9,9]<stdout>:", "[9,9]<stderr>:"}) {
    if (const std::size_t length = match(line, pattern)) return with_space(line, length);
  }
  return 0;
}

std::size_t quote_mark(std::string_view line) {
  return line == ">" || line.starts_with("> ") ? with_space(line, 1) : 0;
}

// Of CI, `kubectl logs --timestamps` and `ts`.
std::size_t time_label(std::string_view line) {
  const std::size_t bracket = line.starts_with('[') ? 1 : 0;
  for (const std::string_view pattern : {"9-9-9T9:9:9", "9-9-9 9:9:9", "9:9:9"}) {
    const std::size_t length = match(line.substr(bracket), pattern);
    if (length == 0) continue;
    const std::size_t end =
        std::min(line.find_first_not_of("0123456789.,:+-Z]", bracket + length), line.size());
    return end == line.size() || line[end] == ' ' ? with_space(line, end) : 0;
  }
  return 0;
}

// Of `srun --label`.
std::size_t task_number(std::string_view line) {
  const std::size_t padding = std::min(line.find_first_not_of(' '), line.size());
  const std::size_t length = match(line.substr(padding), "9:");
  const std::size_t end = padding + length;
  return length > 0 && (end == line.size() || line[end] == ' ') ? with_space(line, end) : 0;
}

bool is_fence(std::string_view line) {
  line = trim(line);
  return line.starts_with("```") && line.find_first_of("` ,", line.find_first_not_of("` ")) == kNone;
}

// As what stands before the mark does in "Q@K 128x128x64 # head", and in "dram: 85%".
bool ends_in_figure(std::string_view text) {
  const std::vector<std::string_view> words = words_of(text);
  return words.size() > 1 && is_digit(words.back().front()) && !words.back().ends_with(']');
}

// "$ ", "me@host:~/run$ ", "(venv) [me@host run]# ", "me@mac run % " and "PS C:\run> ".
std::size_t prompt_length(std::string_view line) {
  constexpr std::size_t kLongest = 160;
  line = line.substr(0, kLongest);
  const bool is_windows =
      line.starts_with("PS ") || line.substr(std::min<std::size_t>(1, line.size()), 2) == ":\\";
  const std::size_t end = line.find_first_of(is_windows ? ">" : "$#%");
  if (end == kNone || (!is_windows && end + 1 < line.size() && line[end + 1] != ' ')) return 0;
  const std::string_view before = line.substr(0, end);
  if (before.find_first_of(",;\t\"|={") != kNone) return 0;
  const bool names_host =
      contains(before, "@") && std::ranges::count(before, ' ') <= 3 && !ends_in_figure(before);
  return is_windows || names_host || (end == 0 && line[0] == '$') ? end + 1 : 0;
}

// A prompt, with no command or one that only shows a file. Another command may be a record, as a benchmark's
// is.
bool is_showing(std::string_view line) {
  const std::size_t prompt = prompt_length(line);
  if (prompt == 0) return false;
  const std::string_view command = trim(line.substr(prompt));
  constexpr auto kShowing = name_list("", "cat", "zcat", "head", "tail", "less", "more", "type",
                                      "Get-Content", "jq", "curl", "column", "rooftile");
  return std::ranges::count(kShowing, command.substr(0, command.find(' '))) > 0;
}

// Of a table, or "m k n" above a list.
bool could_be_header(std::string_view line) {
  const std::size_t delimiter = line.find_first_of(",;|\t");
  if (delimiter < line.size() - 1 && line[delimiter + 1] != ' ') return true;
  const std::string lower = ascii_lower(line);
  const std::vector<std::string_view> words = words_of(lower, " ,;|");
  return std::ranges::all_of(name_list("m", "n", "k"),
                             [&](std::string_view size) { return is_among(size, words); });
}

// A shape has three numbers, and a metric a name and a value. Neither ends in one of a sentence's marks.
bool could_be_record(std::string_view line) {
  line = trim(line);
  if (line.empty() || line.find_last_of(".:?!") == line.size() - 1) return false;
  int numbers = 0;
  for (std::size_t i = 0; i < line.size(); ++i)
    numbers += is_digit(line[i]) && (i == 0 || !is_digit(line[i - 1])) ? 1 : 0;
  const bool has_value =
      contains(line, ": ") || contains(line, "=") || is_digit(line[line.find_last_of(" :") + 1]);
  return numbers >= 3 || has_value || could_be_header(line);
}

}  // namespace

Wrapping::Wrapping(std::string_view opening, bool is_whole) {
  std::string text(is_whole ? opening : opening.substr(0, opening.rfind('\n') + 1));
  const std::size_t coloured_size = text.size();
  strip_terminal_codes(text);
  any_ = text.size() < coloured_size;
  std::vector<std::string_view> lines;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    const bool is_around = is_fence(line) || is_showing(line);
    any_ = any_ || is_around || rank_label(line) > 0;
    if (!is_around && !trim(line).empty() && prompt_length(line) == 0) lines.push_back(line);
  }
  const auto take_from_all = [&](std::size_t (*label)(std::string_view)) {
    // With nothing after it, "64:64:64" is what the file has to say.
    const auto labels_text = [&](std::string_view line) { return !trim(line.substr(label(line))).empty(); };
    if (!std::ranges::all_of(lines, label) || std::ranges::none_of(lines, labels_text)) return false;
    for (std::string_view& line : lines) line.remove_prefix(label(line));
    any_ = true;
    return true;
  };
  has_quote_marks_ = take_from_all(quote_mark);
  has_times_ = take_from_all(time_label);
  // In "1: 8x8x8" and "2: 16x8x8" the numbers are names. A task prints more than one line.
  const auto repeats = [](std::string_view one, std::string_view next) {
    return one.substr(0, task_number(one)) == next.substr(0, task_number(next));
  };
  has_task_numbers_ = std::ranges::adjacent_find(lines, repeats) != lines.end() && take_from_all(task_number);
  if (is_whole && any_) find_talk(text);
}

// A log may quote a language model's fences, so what stands around them is talk only if none of it could
// count.
void Wrapping::find_talk(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_line(text));
  const auto first = std::ranges::find_if(lines, is_fence);
  const auto after = std::find_if(lines.rbegin(), lines.rend(), is_fence).base();
  if (first == lines.end() || first + 1 == after || std::any_of(lines.begin(), first, could_be_record) ||
      std::any_of(after, lines.end(), could_be_record))
    return;
  constexpr std::ptrdiff_t kMostTalk = 12;
  if (std::ssize(lines) - (after - first) > kMostTalk) return;
  first_line_ = first - lines.begin() + 1;
  last_line_ = after - lines.begin();
}

void Wrapping::remove(std::string& line, std::int64_t number) const {
  if (!any_) return;
  strip_terminal_codes(line);
  std::string_view rest = line;
  if (has_quote_marks_) rest.remove_prefix(quote_mark(rest));
  if (has_times_) rest.remove_prefix(time_label(rest));
  if (has_task_numbers_) rest.remove_prefix(task_number(rest));
  while (const std::size_t length = rank_label(rest)) rest.remove_prefix(length);
  const bool is_around = number < first_line_ || number > last_line_ || is_fence(rest) || is_showing(rest);
  line.erase(0, is_around ? line.size() : line.size() - rest.size());
}

}  // namespace rooftile
