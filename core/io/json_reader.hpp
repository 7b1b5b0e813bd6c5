// What both uses of RapidJSON's reader share: that of a whole text, and that of a stream.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <new>
#include <string>
#include <string_view>

#include "core/base/rapidjson.hpp"
#include "core/io/json_tree.hpp"

namespace rooftile {

// NOLINTBEGIN(readability-identifier-naming): RapidJSON calls these by name.

// RapidJSON's own goes on with a null pointer when memory runs out.
struct JsonAllocator {
  static void* Realloc(void* old, std::size_t old_size, std::size_t size) {
    void* const grown = ::operator new(size);
    if (old != nullptr) std::memcpy(grown, old, std::min(old_size, size));
    Free(old);
    return grown;
  }
  static void Free(void* memory) { ::operator delete(memory); }
};

// Turns RapidJSON's events into calls of `add`, `add_key` and `close`. False from `add` stops the reading.
template <class Handler>
struct JsonEvents : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
  bool Null() { return self().add(JsonKind::null, "null"); }
  bool Bool(bool value) { return self().add(JsonKind::boolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
    return self().add(JsonKind::number, {text, size});
  }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    return self().add(JsonKind::string, {text, size});
  }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    self().add_key({text, size});
    return true;
  }
  bool StartObject() { return self().add(JsonKind::object, ""); }
  bool StartArray() { return self().add(JsonKind::list, ""); }
  bool EndObject(unsigned /*members*/) { return EndArray(0); }
  bool EndArray(unsigned /*elements*/) {
    self().close();
    return true;
  }

 private:
  friend Handler;
  JsonEvents() = default;
  Handler& self() { return static_cast<Handler&>(*this); }
};

// NOLINTEND(readability-identifier-naming)

using JsonReader = rapidjson::GenericReader<rapidjson::UTF8<>, rapidjson::UTF8<>, JsonAllocator>;

// Numbers stay text: RapidJSON's own conversion rounds otherwise on a 32-bit machine, such as WASM.
inline constexpr unsigned kJsonFlags =
    unsigned{rapidjson::kParseNumbersAsStringsFlag} | rapidjson::kParseStopWhenDoneFlag;
inline constexpr unsigned kWrittenJsonFlags =
    kJsonFlags | rapidjson::kParseTrailingCommasFlag | rapidjson::kParseNanAndInfFlag;

Error json_too_deep();

// A sentence or two. `rest` is the text from the fault on.
std::string json_fault_text(rapidjson::ParseErrorCode code, std::string_view rest);

}  // namespace rooftile
