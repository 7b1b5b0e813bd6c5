// Results go to standard output or a file; everything else goes to standard error.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "core/base/result.hpp"

namespace rooftile::cli {

// All printing makes its text `harmless`.

// Throws if the text cannot be written, as on a full disk.
void print(std::string_view text);

// One line.
void print_note(std::string_view line);
void print_warnings(std::span<const std::string> warnings);

// To call before the work, so that a bad path costs no wait. It leaves nothing behind.
Result<void> check_writable(const std::filesystem::path& path);

// The same for a folder, which it makes.
Result<void> prepare_folder(const std::filesystem::path& folder);

// The file is replaced whole or not at all. Throws if it cannot be.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace rooftile::cli
