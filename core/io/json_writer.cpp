#include "core/io/json_writer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

namespace rooftile::json {

void Writer::open(char bracket) {
  text_ += bracket;
  ++depth_;
  is_first_ = true;
}

void Writer::close(char bracket) {
  --depth_;
  if (!std::exchange(is_first_, false)) start_line();
  text_ += bracket;
}

void Writer::item() {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 16;
  if (text_.size() >= kPieceBytes) pass_on();
  if (!std::exchange(is_first_, false)) text_ += ',';
  start_line();
}

void Writer::key(std::string_view name) {
  item();
  text(name);
  text_ += indented_ ? ": " : ":";
}

void Writer::literal(std::string_view json) { text_ += json; }

void Writer::integer(std::int64_t value) { text_ += std::to_string(value); }

void Writer::number(double value) {
  if (!std::isfinite(value)) {
    text_ += "null";
    return;
  }
  // What `dump` calls, without the serialiser that it would set up for each number.
  std::array<char, 64> digits{};
  text_.append(digits.data(),
               nlohmann::detail::to_chars(digits.data(), digits.data() + digits.size(), value));
}

void Writer::text(std::string_view value) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
  if (std::ranges::all_of(value, is_plain)) {
    text_.append(1, '"').append(value).append(1, '"');
  } else {
    text_ += dump_json(value, JsonLayout::compact);
  }
}

void Writer::lines(std::size_t count, const std::function<void(Writer&, std::size_t)>& write_item,
                   const ParallelFor& run) {
  open('[');
  const std::string indent = indented_ ? "\n" + std::string(2 * depth_, ' ') : "";
  const auto text_of = [&](std::size_t index) {
    Writer line(JsonLayout::compact);
    line.literal(index > 0 ? "," : "");
    line.literal(indent);
    write_item(line, index);
    return line.finish();
  };
  write_in_order(count, text_of, run, [&](std::string_view batch) {
    text_ += batch;
    pass_on();
  });
  is_first_ = count == 0;
  close(']');
}

std::string Writer::finish() {
  start_line();
  pass_on();
  return std::move(text_);
}

void Writer::start_line() {
  if (indented_) text_.append(1, '\n').append(2 * depth_, ' ');
}

void Writer::pass_on() {
  if (sink_ == nullptr) return;
  (*sink_)(text_);
  text_.clear();
}

}  // namespace rooftile::json
