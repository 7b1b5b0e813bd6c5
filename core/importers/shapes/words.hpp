// Taking the lines of a log apart.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "core/base/strings.hpp"
#include "rooftile/base/result.hpp"

namespace rooftile::shapes {

// Why a record is skipped, as a sentence.
inline tl::unexpected<Error> skip(std::string reason) {
  return fail(ErrorCode::bad_input, "", std::move(reason));
}

// What follows the first `opening`, up to any of `closers` or the end. Empty if there is no `opening`.
std::string_view text_after(std::string_view text, std::string_view opening, std::string_view closers);

// Without the spaces and quotes around it.
std::string_view unquoted(std::string_view text);

bool is_digits(std::string_view text);

void replace_all(std::string& text, std::string_view from, std::string_view to);

}  // namespace rooftile::shapes
