// Looking at a file that may be a pipe.
#pragma once

#include <string>

#include "core/io/input_file.hpp"

namespace rooftile {

// Empty if the file cannot be read, which its reader will report. The file's next reader gets the bytes that
// were taken, and then the rest.
std::string peek_opening(InputFile& file);

}  // namespace rooftile
