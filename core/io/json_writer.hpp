// JSON text, written as it comes. It is byte for byte what `dump_json` gives, on which a profile's id rests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/io/json.hpp"
#include "core/io/text_sink.hpp"

namespace rooftile::json {

class Writer {
 public:
  // With a sink, the text leaves in pieces that end between values.
  explicit Writer(JsonLayout layout, const TextSink* sink = nullptr)
      : indented_(layout == JsonLayout::indented), sink_(sink) {}

  void open(char bracket);
  void close(char bracket);

  // One of these comes before each value in a list or an object.
  void item();
  void key(std::string_view name);

  void literal(std::string_view json);
  void integer(std::int64_t value);
  void number(double value);  // Null unless it is finite.
  void text(std::string_view value);

  // A whole list, whose items are written in parallel, and compactly on a line each.
  void lines(std::size_t count, const std::function<void(Writer&, std::size_t)>& write_item,
             const ParallelFor& run);

  // The text. With a sink, the sink takes it.
  std::string finish();

 private:
  void start_line();
  void pass_on();

  bool indented_;
  const TextSink* sink_;
  std::string text_;
  std::size_t depth_ = 0;
  bool is_first_ = true;  // The innermost list or object has nothing in it yet.
};

}  // namespace rooftile::json
