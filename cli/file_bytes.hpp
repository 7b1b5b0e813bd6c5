// The bytes of a file or of standard input, with gzip undone and progress shown.
#pragma once

#include <string>

#include "core/io/text_source.hpp"

namespace rooftile::cli {

// For messages: "-" is standard input.
std::string shown_name(const std::string& path);

// An error does not name the file.
Result<ByteSource> open_bytes(const std::string& path);

}  // namespace rooftile::cli
