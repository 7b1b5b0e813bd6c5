// Reading JSON without building it, for files of hundreds of megabytes. It is as lenient as profilers need:
// they write NaN, raw control characters and trailing commas.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/io/json.hpp"
#include "core/io/text_source.hpp"

namespace rooftile {

// After a fault every call does nothing, so a reader can be written straight through and check once.
class JsonCursor {
 public:
  enum class State : std::uint8_t { sound, ran_out, malformed, too_deep };

  // `depth` is the number of brackets that are open where `text` begins.
  explicit JsonCursor(std::string_view text, int depth = 0) : text_(text), depth_(depth) {}

  // The next character that is not a space; 0 after a fault.
  char peek() {
    if (state_ != State::sound) return 0;
    while (place_ < text_.size() && static_cast<unsigned char>(text_[place_]) <= ' ') ++place_;
    return place_ < text_.size() ? text_[place_] : stop(State::ran_out);
  }

  // Steps over `bracket` if it is next.
  bool enter(char bracket) {
    if (peek() != bracket) return false;
    step_over(bracket);
    return true;
  }

  // Inside an array or an object: false once its closing bracket is passed.
  bool next_element() { return next_before(']'); }
  bool next_member(std::string_view& key);

  // The next value as it is written: a string keeps its quotes, and an array or object all that is in it.
  std::string_view value();

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] std::size_t place() const { return place_; }
  [[nodiscard]] int depth() const { return depth_; }

 private:
  char stop(State state) {
    if (state_ == State::sound) state_ = state;
    return 0;
  }
  void step_over(char letter) {
    ++place_;
    if ((letter == '[' || letter == '{') && ++depth_ > kMaxJsonDepth) stop(State::too_deep);
    if (letter == ']' || letter == '}') --depth_;
  }
  bool next_before(char bracket);
  void pass_string();
  void pass_word();
  void pass_brackets();

  std::string_view text_;
  std::size_t place_ = 0;
  int depth_;
  State state_ = State::sound;
};

// Of a value as `JsonCursor::value` gives it. A number may be in quotes, and one that is not finite is
// absent.
std::string_view json_unquoted(std::string_view value);  // With its escapes as written.
std::string json_text(std::string_view value);
std::optional<double> json_number(std::string_view value);
std::optional<std::int64_t> json_integer(std::string_view value);

// A window onto a long document, which moves on one step at a time.
class JsonStream {
 public:
  explicit JsonStream(TextSource& source) : source_(&source) {}

  // Calls `read` on what comes next, and again with more text for as long as it runs out. What it has read
  // stays valid until the next step. False if the document ends first.
  Result<bool> step(const std::function<void(JsonCursor&)>& read);

  // Of a character that the last step read, from 1. Asked in the order of the text, it costs one pass in all.
  std::int64_t line_at(const char* place);

 private:
  Result<bool> widen();

  TextSource* source_;
  std::string window_;
  std::size_t start_ = 0;    // Of the next step.
  std::size_t counted_ = 0;  // `line_` is that of this place.
  std::int64_t line_ = 1;
  int depth_ = 0;  // At the next step.
};

}  // namespace rooftile
