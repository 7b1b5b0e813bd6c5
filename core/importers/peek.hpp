// Looking at a file that may be a pipe.
#pragma once

#include <functional>
#include <string>

#include "core/io/input_file.hpp"

namespace rooftile {

// Lets `look` read as much as it needs, unless the file cannot be opened, which its reader will report. The
// file's next reader gets the bytes that were taken, and then the rest.
void peek(InputFile& file, const std::function<void(TextSource&)>& look);

// Empty if the file cannot be read.
std::string peek_opening(InputFile& file);

}  // namespace rooftile
