#include "core/io/text_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/escapes.hpp"
#include "core/io/binary_files.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr char32_t kReplacement = 0xFFFD;

void append_utf8(std::string& text, char32_t point) {
  if (point < 0x80) {
    text += static_cast<char>(point);
    return;
  }
  const int tail = 1 + static_cast<int>(point >= 0x800) + static_cast<int>(point >= 0x10000);
  text += static_cast<char>((0xFF80U >> tail) | (point >> (6 * tail)));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80U | ((point >> (6 * i)) & 0x3FU));
}

// Excel's plain "CSV" is in the system's code page. Latin-1 gets its µ, × and no-break space right.
void repair_latin1(std::string& text) {
  if (is_utf8(text)) return;
  std::string repaired;
  for (const char letter : text) append_utf8(repaired, static_cast<unsigned char>(letter));
  text = std::move(repaired);
}

// A cut may split a character, and a program may print any byte, which must not spoil the other lines.
void repair_each_line(std::string& text) {
  if (is_utf8(text)) return;
  std::string repaired;
  for (std::string_view rest = text; !rest.empty();) {
    std::string line(rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1));
    rest.remove_prefix(line.size());
    repair_latin1(line);
    repaired += line;
  }
  text = std::move(repaired);
}

}  // namespace

ByteSource memory_source(std::string_view bytes) {
  return [bytes](std::span<char> buffer) mutable -> Result<std::size_t> {
    const std::size_t count = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(count);
    return count;
  };
}

Result<TextSource> TextSource::open(ByteSource bytes) {
  TextSource source;
  source.bytes_ = std::move(bytes);
  if (const auto read = source.read_bytes(); !read) return fail(read.error());
  if (const auto advice = advice_on_binary(source.raw_))
    return fail(ErrorCode::unknown_format, "", std::string(*advice));
  source.detect_encoding();
  if (const auto decoded = source.decode(); !decoded) return fail(decoded.error());
  if (source.text_.starts_with(kByteOrderMark)) source.place_ = kByteOrderMark.size();
  source.opening_ = source.text_.substr(source.place_);
  repair_each_line(source.opening_);
  source.wrapping_ = Wrapping(source.opening_, source.ended_);
  source.unwrap_opening();
  return source;
}

void TextSource::unwrap_opening() {
  if (!wrapping_.any()) return;
  const std::string wrapped = std::exchange(opening_, {});
  std::int64_t number = lines_before_opening_;
  for (std::string_view rest = wrapped; !rest.empty();) {
    std::string line(take_line(rest));
    wrapping_.remove(line, ++number);
    opening_ += line;
    if (!rest.empty() || wrapped.ends_with('\n')) opening_ += '\n';
  }
}

// The first line ending that is at least `from` bytes ahead, or the end of what has been decoded.
Result<std::size_t> TextSource::find_line_end(std::size_t from) {
  std::size_t end = text_.find('\n', place_ + from);
  while (end == std::string::npos && !ended_ && text_.size() - place_ <= from + kMaxLineBytes) {
    text_.erase(0, std::exchange(place_, 0));
    if (const auto more = read_bytes().and_then([&] { return decode(); }); !more) return fail(more.error());
    end = text_.find('\n', from);
  }
  return std::min(end, text_.size());
}

Result<void> TextSource::reopen() {
  const auto end = find_line_end(kOpeningBytes);
  if (!end) return fail(end.error());
  opening_.assign(text_, place_, *end + 1 - place_);
  repair_each_line(opening_);
  lines_before_opening_ = line_number_;
  unwrap_opening();
  return {};
}

Result<bool> TextSource::append_piece(std::string& text) {
  if (wrapping_.any()) {
    std::string line;
    const auto more = next_line(line);
    if (more && *more) text.append(line).append(line_unfinished_ ? "" : "\n");
    return more;
  }
  while (place_ >= text_.size()) {
    if (ended_) return false;
    text_.clear();
    place_ = 0;
    if (const auto more = read_bytes().and_then([&] { return decode(); }); !more) return fail(more.error());
  }
  text.append(text_, std::exchange(place_, text_.size()));
  return true;
}

Result<bool> TextSource::next_line(std::string& line) {
  const auto found = find_line_end(0);
  if (!found) return fail(found.error());
  if (place_ >= text_.size()) return false;
  const std::size_t end = *found;
  line_unfinished_ = end == text_.size();
  ++line_number_;
  if (end - place_ > kMaxLineBytes) {
    return fail(at_line(line_number_, {.code = ErrorCode::limit_exceeded,
                                       .message = "It is over the limit of 1 MiB for a line."}));
  }
  line.assign(text_, place_, end - place_);
  place_ = std::min(end + 1, text_.size());
  repair_latin1(line);
  // Files that were joined keep their marks.
  if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
  wrapping_.remove(line, line_number_);
  return true;
}

Result<void> TextSource::read_bytes() {
  std::size_t filled = raw_.size();
  raw_.resize(kOpeningBytes);
  while (filled < raw_.size() && !ended_) {
    const auto count = bytes_(std::span(raw_).subspan(filled));
    if (!count) return fail(count.error());
    ended_ = *count == 0;
    filled += *count;
    bytes_read_ += static_cast<std::int64_t>(*count);
  }
  raw_.resize(filled);
  if (bytes_read_ <= kMaxFileBytes) return {};
  return fail(ErrorCode::limit_exceeded, "", "This is over the limit of 512 MiB for a file. Split it.");
}

// Without a mark, UTF-16 shows in the zero beside each of the first ASCII letters.
void TextSource::detect_encoding() {
  const auto zeros_at = [&](std::size_t first) {
    return raw_.size() >= 4 && raw_[first] == 0 && raw_[first + 2] == 0 && raw_[1 - first] != 0;
  };
  if (raw_.starts_with("\xFF\xFE") || zeros_at(1)) encoding_ = Encoding::utf16_little;
  if (raw_.starts_with("\xFE\xFF") || zeros_at(0)) encoding_ = Encoding::utf16_big;
}

Result<void> TextSource::decode() {
  const std::string utf8 = encoding_ == Encoding::utf8 ? std::exchange(raw_, {}) : take_utf16();
  if (utf8.find('\0') != std::string::npos) {
    return fail(ErrorCode::unknown_format, "",
                "This is a binary file, or a damaged one: it holds NUL bytes. Give a text file, such as CSV, "
                "JSON or a log.");
  }
  if (!after_return_ && utf8.find('\r') == std::string::npos) {
    text_ += utf8;
    return {};
  }
  for (const char letter : utf8) {
    // Windows turns a CRLF that was written in text mode into CR CR LF; the extra line is blank, and
    // harmless.
    if (letter != '\n' || !after_return_) text_ += letter == '\r' ? '\n' : letter;
    after_return_ = letter == '\r';
  }
  return {};
}

// Leaves an unfinished character in `raw_`.
std::string TextSource::take_utf16() {
  const auto unit_at = [&](std::size_t place) -> char32_t {
    const auto first = static_cast<unsigned char>(raw_[place]);
    const auto second = static_cast<unsigned char>(raw_[place + 1]);
    return encoding_ == Encoding::utf16_big ? (first * 256U) + second : (second * 256U) + first;
  };
  std::string utf8;
  std::size_t place = 0;
  for (; place + 2 <= raw_.size(); place += 2) {
    char32_t point = unit_at(place);
    const bool opens_pair = (point & 0xFC00U) == 0xD800;
    const bool has_next = place + 4 <= raw_.size();
    if (opens_pair && !has_next && !ended_) break;
    if (opens_pair && has_next && (unit_at(place + 2) & 0xFC00U) == 0xDC00) {
      place += 2;
      point = 0x10000 + ((point & 0x3FFU) << 10U) + (unit_at(place) & 0x3FFU);
    } else if ((point & 0xF800U) == 0xD800) {
      point = kReplacement;
    }
    append_utf8(utf8, point);
  }
  raw_.erase(0, place);
  return utf8;
}

Result<std::string> read_all(TextSource& source, std::size_t max_bytes, const Error& too_long) {
  std::string text;
  // Not by lines, since JSON may have a longer one than a table may.
  for (Result<bool> more = true; *more;) {
    more = source.append_piece(text);
    if (!more) return fail(more.error().code == ErrorCode::limit_exceeded ? too_long : more.error());
    if (text.size() > max_bytes) return fail(too_long);
  }
  repair_each_line(text);
  return text;
}

void strip_terminal_codes(std::string& text) {
  std::size_t kept = text.find("\x1b[");
  if (kept == std::string::npos) return;
  for (std::size_t place = kept; place < text.size(); ++place) {
    if (text.compare(place, 2, "\x1b[") == 0) {
      place = std::min(text.find_first_not_of("0123456789;?", place + 2), text.size());
    } else {
      text[kept++] = text[place];
    }
  }
  text.resize(kept);
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

Error at_line(std::int64_t line, Error error) {
  error.message = fmt::format("Line {}: {}", line, error.message);
  return error;
}

}  // namespace rooftile
