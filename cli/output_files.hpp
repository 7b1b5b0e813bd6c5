// Writing a command's files, by the rules of host/overwrites.hpp.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "host/overwrites.hpp"

namespace rooftile::cli {

// From now on no output replaces the file. "-" is standard input. Whatever input.hpp opens or lists has been
// through here.
void protect_input(const std::string& path);

struct FileChange {
  std::filesystem::path path;
  std::optional<std::string_view> text;  // Absent to remove the file.
  Consent consent = Consent::absent;
  std::string remark;  // On what is there now, for a refusal.
};

struct SaveOptions {
  bool force = false;
  std::string_view way_out = "Give -o another path";
};

// Whether `save_files` would lose a file that it may not. It changes nothing.
Result<void> check_overwrites(std::span<const FileChange> changes, const SaveOptions& options);

// Makes the changes in order, with any folders that they need; or refuses, and makes none. Each file is
// replaced whole or not at all. Throws if the disk fails.
Result<void> save_files(std::span<const FileChange> changes, const SaveOptions& options);

// To call before the work, so that a bad path costs no wait. They leave nothing behind.
Result<void> check_output_file(const std::filesystem::path& path);
Result<void> check_output_folder(const std::filesystem::path& folder);  // It need not exist yet.

// STEM.json in the current folder, or else STEM-2.json and so on: the first that is free, or holds `text`.
std::filesystem::path unused_json_name(const std::string& stem, std::string_view text);

// For a name that the caller has found to be free, or a file that this very run made. Throws on failure.
void write_own_file(const std::filesystem::path& path, std::string_view text);

}  // namespace rooftile::cli
