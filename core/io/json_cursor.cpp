#include "core/io/json_cursor.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/base/strings.hpp"
#include "core/io/json_fields.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kMaxValueBytes = std::size_t{64} << 20;

bool is_word_letter(char letter) {
  return is_letter_or_digit(letter) || letter == '.' || letter == '-' || letter == '+';
}

}  // namespace

bool JsonCursor::next_before(char bracket) {
  enter(',');
  return !enter(bracket) && state_ == State::sound;
}

bool JsonCursor::next_member(std::string_view& key) {
  if (!next_before('}')) return false;
  if (peek() != '"') stop(State::malformed);
  key = json_unquoted(value());
  if (!enter(':')) stop(State::malformed);
  return state_ == State::sound;
}

void JsonCursor::pass_string() {
  while (true) {
    const std::size_t end = text_.find('"', place_ + 1);
    if (end == std::string_view::npos) {
      stop(State::ran_out);
      return;
    }
    std::size_t backslashes = 0;
    while (text_[end - 1 - backslashes] == '\\') ++backslashes;
    place_ = end;
    if (backslashes % 2 == 0) break;
  }
  ++place_;
}

void JsonCursor::pass_word() {
  const std::size_t start = place_;
  while (place_ < text_.size() && is_word_letter(text_[place_])) ++place_;
  if (place_ == text_.size()) stop(State::ran_out);
  if (place_ == start) stop(State::malformed);
}

void JsonCursor::pass_brackets() {
  for (const int outside = depth_; const char letter = peek();) {
    if (letter == '"') {
      pass_string();
      continue;
    }
    step_over(letter);
    if (depth_ == outside) return;
  }
}

std::string_view JsonCursor::value() {
  const char first = peek();
  const std::size_t start = place_;
  if (first == '"') {
    pass_string();
  } else if (first == '[' || first == '{') {
    pass_brackets();
  } else if (first != 0) {
    pass_word();
  }
  return state_ == State::sound ? text_.substr(start, place_ - start) : std::string_view();
}

std::string_view json_unquoted(std::string_view value) {
  return value.size() >= 2 && value.front() == '"' ? value.substr(1, value.size() - 2) : value;
}

std::string json_text(std::string_view value) {
  if (value.find('\\') == std::string_view::npos) return std::string(json_unquoted(value));
  // The strict parser knows the escapes. What it refuses stays as it is written.
  const auto object = parse_json(fmt::format(R"({{"text":{}}})", value));
  std::optional<Error> fault;
  return object ? JsonFields(**object, fault).optional_text("text") : std::string(json_unquoted(value));
}

std::optional<double> json_number(std::string_view value) {
  value = json_unquoted(value);
  double number = 0;
  const char* const last = value.data() + value.size();
  const auto [end, status] = fast_float::from_chars(std::to_address(value.begin()), last, number);
  return status == std::errc{} && end == last && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> json_integer(std::string_view value) {
  const auto number = json_number(value);
  if (!number || std::abs(*number) > 0x1p62 || *number != std::floor(*number)) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

std::int64_t JsonStream::line_at(const char* place) {
  const std::string_view text =
      std::string_view(window_).substr(0, static_cast<std::size_t>(place - window_.data()));
  if (text.size() > counted_) line_ += std::ranges::count(text.substr(counted_), '\n');
  counted_ = std::max(counted_, text.size());
  return line_;
}

// Doubles what is unread, so that reading a long value again and again takes linear time in all.
Result<bool> JsonStream::widen() {
  line_at(window_.data() + start_);
  window_.erase(0, start_);
  start_ = counted_ = 0;
  const std::size_t before = window_.size();
  if (before > kMaxValueBytes) {
    return fail(at_line(line_, {.code = ErrorCode::limit_exceeded,
                                .message = "One JSON value here is over the limit of 64 MiB."}));
  }
  while (window_.size() <= 2 * before) {
    const auto more = source_->append_piece(window_);
    if (!more) return fail(more.error());
    if (!*more) break;
  }
  return window_.size() > before;
}

Result<bool> JsonStream::step(const std::function<void(JsonCursor&)>& read) {
  while (true) {
    JsonCursor cursor(std::string_view(window_).substr(start_), depth_);
    read(cursor);
    if (cursor.state() == JsonCursor::State::ran_out) {
      if (auto more = widen(); !more || !*more) return more;
      continue;
    }
    start_ += cursor.place();
    depth_ = cursor.depth();
    if (cursor.state() == JsonCursor::State::sound) return true;
    const std::int64_t line = line_at(window_.data() + start_);
    if (cursor.state() == JsonCursor::State::too_deep) {
      return fail(ErrorCode::limit_exceeded, "",
                  fmt::format("The JSON is nested deeper than the limit of {} levels.", kMaxJsonDepth));
    }
    std::string_view rest = std::string_view(window_).substr(start_);
    return fail(at_line(line, {.message = fmt::format("The JSON is damaged at {}. Write the file again.",
                                                      quote(take_line(rest)))}));
  }
}

}  // namespace rooftile
