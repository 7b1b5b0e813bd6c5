#include "core/io/json_list.hpp"

#include <nlohmann/json.hpp>
#include <string>

#include "core/io/text_source.hpp"

namespace rooftile {

void write_json(const Json& outline, const JsonList& list, JsonLayout layout, const TextSink& sink) {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 16;
  const bool indented = layout == JsonLayout::indented;
  std::string text = "{";
  const auto start_line = [&](std::size_t depth) {
    if (indented) text.append("\n").append(2 * depth, ' ');
  };
  const auto add_value = [&](const Json& value, std::size_t depth) {
    const std::string dumped = dump_json(value, layout);
    for (std::string_view rest = dumped; !rest.empty();) {
      text += take_line(rest);
      if (!rest.empty()) start_line(depth);
    }
  };
  for (auto member = outline.begin(); member != outline.end(); ++member) {
    if (member != outline.begin()) text += ',';
    start_line(1);
    add_value(member.key(), 1);
    text += indented ? ": " : ":";
    if (member.key() != list.key) {
      add_value(*member, 1);
      continue;
    }
    text += '[';
    for (std::size_t i = 0; i < list.count; ++i) {
      if (i > 0) text += ',';
      start_line(2);
      add_value(list.item(i), 2);
      if (text.size() < kPieceBytes) continue;
      sink(text);
      text.clear();
    }
    if (list.count > 0) start_line(1);
    text += ']';
  }
  sink(text + (indented ? "\n}\n" : "}"));
}

}  // namespace rooftile
