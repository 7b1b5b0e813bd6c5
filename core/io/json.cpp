#include "core/io/json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>
#include <vector>

#include "core/base/escapes.hpp"

namespace rooftile {
namespace {

// An ordered object takes quadratic time to build.
constexpr std::size_t kMaxKeys = 4096;

// Stops a parse, with the reason.
struct Refusal : std::runtime_error {
  Refusal(ErrorCode error_code, const std::string& message) : std::runtime_error(message), code(error_code) {}
  ErrorCode code;
};

// A pass of its own, which builds nothing. The library's parser with a callback would do both at once, but
// takes quadratic time over a list of objects: minutes for one of 1 MiB.
class StructureCheck : public Json::json_sax_t {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(std::int64_t /*value*/) override { return true; }
  bool number_unsigned(std::uint64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(Json::binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  // The second pass meets the same fault, and reports it.
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

  bool key(std::string& name) override {
    if (!open_keys_.back().insert(name).second) {
      throw Refusal(ErrorCode::bad_input, fmt::format("A JSON object has \"{}\" twice. Keep one.",
                                                      escape_control_chars(name, true)));
    }
    if (open_keys_.back().size() > kMaxKeys) {
      throw Refusal(ErrorCode::limit_exceeded,
                    fmt::format("A JSON object has more than the limit of {} keys.", kMaxKeys));
    }
    return true;
  }

 private:
  bool enter() {
    if (std::ssize(open_keys_) >= kMaxJsonDepth) {
      throw Refusal(ErrorCode::limit_exceeded,
                    fmt::format("The JSON is nested deeper than the limit of {} levels.", kMaxJsonDepth));
    }
    open_keys_.emplace_back();
    return true;
  }

  bool leave() {
    open_keys_.pop_back();
    return true;
  }

  std::vector<std::set<std::string>> open_keys_;  // Of each enclosing object or list.
};

// Without the library's "[json.exception.parse_error.101] ", and without all of a long unclosed string.
std::string_view cause_of(const Json::exception& error) {
  const std::string_view text = error.what();
  return text.substr(text.find("] ") + 2, 200);
}

}  // namespace

Result<std::shared_ptr<const Json>> parse_json(std::string_view text) {
  // The library takes a NUL for the end, and would ignore what follows.
  if (text.find('\0') != std::string_view::npos) {
    return fail(ErrorCode::bad_input, "", "This is not JSON: it holds a NUL byte. Save it as UTF-8 text.");
  }
  try {
    StructureCheck check;
    Json::sax_parse(text, &check);
    return std::make_shared<const Json>(Json::parse(text));
  } catch (const Refusal& refusal) {
    return fail(refusal.code, "", refusal.what());
  } catch (const Json::exception& error) {
    return fail(ErrorCode::bad_input, "", fmt::format("This is not valid JSON: {}.", cause_of(error)));
  }
}

std::string dump_json(const Json& value, JsonLayout layout) {
  const bool indented = layout == JsonLayout::indented;
  std::string text = value.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
  if (indented) text += '\n';
  return text;
}

}  // namespace rooftile
