// Bytes to lines of UTF-8, whatever saved the file. It streams, so memory does not grow with the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/io/wrapping.hpp"
#include "rooftile/base/result.hpp"

namespace rooftile {

inline constexpr std::int64_t kMaxFileBytes = std::int64_t{512} << 20;
inline constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;
inline constexpr std::size_t kOpeningBytes = std::size_t{64} << 10;

// Fills some of the buffer and says how much; 0 at the end. The host owns files and decompression.
using ByteSource = std::function<Result<std::size_t>(std::span<char> buffer)>;

// `bytes` must outlive the source.
ByteSource memory_source(std::string_view bytes);

// Takes UTF-8, UTF-16 and Latin-1, with or without a byte order mark, and LF, CRLF or CR. What it gives
// is without its `Wrapping`.
class TextSource {
 public:
  // Fails if the bytes are not text, naming what they are if it can.
  static Result<TextSource> open(ByteSource bytes);

  // The first 64 KiB, by which a format is recognised. Lines end in '\n'.
  [[nodiscard]] std::string_view opening() const { return opening_; }

  // False at the end. `line` gets no line ending.
  Result<bool> next_line(std::string& line);

  // For JSON, whose lines may be of any length: appends the next piece of the text. False at the end.
  Result<bool> append_piece(std::string& text);

  // Makes `opening` start at the next line and end with a whole one. A log may have a long preamble, and a
  // table a header that is longer than 64 KiB.
  Result<void> reopen();
  [[nodiscard]] std::int64_t lines_before_opening() const { return lines_before_opening_; }

  // Whether the last line read had no line ending, as when a file is cut off.
  [[nodiscard]] bool line_unfinished() const { return line_unfinished_; }

  // Of the last line read, from 1.
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }

 private:
  enum class Encoding : std::uint8_t { utf8, utf16_little, utf16_big };

  TextSource() = default;
  Result<void> read_bytes();
  Result<std::size_t> find_line_end(std::size_t from);
  void detect_encoding();
  void unwrap_opening();
  Result<void> decode();
  std::string take_utf16();

  ByteSource bytes_;
  Encoding encoding_ = Encoding::utf8;
  std::string raw_;   // Read, and not yet decoded.
  std::string text_;  // Decoded; handed out up to `place_`.
  std::size_t place_ = 0;
  std::string opening_;
  Wrapping wrapping_;
  std::int64_t bytes_read_ = 0;
  std::int64_t line_number_ = 0;
  std::int64_t lines_before_opening_ = 0;
  bool line_unfinished_ = false;
  bool ended_ = false;
  bool after_return_ = false;
};

// All of a small file. Over `max_bytes`, the error is `too_long`.
Result<std::string> read_all(TextSource& source, std::size_t max_bytes, const Error& too_long);

// Removes the codes by which a program colours its output on a terminal.
void strip_terminal_codes(std::string& text);

// Takes the first line off `text`, and gives it without its ending.
std::string_view take_line(std::string_view& text);

// The same error, opening with "Line 12: ".
Error at_line(std::int64_t line, Error error);

}  // namespace rooftile
