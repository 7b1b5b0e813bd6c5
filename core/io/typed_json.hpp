// JSON as people type and paste it. What a server is sent must be strict, and does not come through here.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/io/text_source.hpp"

namespace rooftile {

// Undoes comments, trailing commas, curly quotes, no-break spaces, and how Python prints a dict or a model's
// config. Lines keep their numbers. JSON that was strict is unchanged, and other faults are left to the
// parser.
std::string strict_json(std::string_view text);

// `read_all`, made strict.
Result<std::string> read_json_text(TextSource& source, std::size_t max_bytes, const Error& too_long);

}  // namespace rooftile
