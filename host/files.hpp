// Seeing what a file holds, and replacing it so that a failure, or a reader meanwhile, finds the old one
// whole.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace rooftile {

// Whether anything has that name, even a link that leads nowhere.
bool is_taken(const std::filesystem::path& path);

// Absent unless it is a regular file that can be read.
std::optional<std::string> content_of(const std::filesystem::path& path);

bool file_holds(const std::filesystem::path& path, std::string_view text);

// Waiting for the disk is slow, and only what cannot be made again is worth it.
enum class Durability : std::uint8_t { cached, on_disk };

// Keeps the old file's permissions. A link stays one, and a device or a pipe, such as /dev/stdout, is written
// to.
[[nodiscard]] std::error_code replace_file(const std::filesystem::path& path, std::string_view text,
                                           Durability durability);

// Why the file should not or cannot be replaced, if there is a reason. It changes nothing.
[[nodiscard]] std::error_code why_unwritable(const std::filesystem::path& path);

}  // namespace rooftile
