// A report with a long list. As JSON values its items would take ten times the room of their text, so each
// is made, written and dropped in turn.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "core/io/json.hpp"

namespace rooftile {

using TextSink = std::function<void(std::string_view text)>;

struct JsonList {
  std::string_view key;
  std::size_t count = 0;
  std::function<Json(std::size_t index)> item;
};

// The text that `dump_json` would give, were `list` the value of its key in the object `outline`.
void write_json(const Json& outline, const JsonList& list, JsonLayout layout, const TextSink& sink);

}  // namespace rooftile
