#include "host/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>

namespace rooftile {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code store(const fs::path& path, const char* mode, std::string_view text, Durability durability) {
  std::FILE* const file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return last_error();
  const bool stored = (text.empty() || std::fwrite(text.data(), 1, text.size(), file) == text.size()) &&
                      std::fflush(file) == 0 &&
                      (durability == Durability::cached || fsync(fileno(file)) == 0);
  const std::error_code failed = stored ? std::error_code() : last_error();
  return std::fclose(file) == 0 || failed ? failed : last_error();
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

fs::path through_links(const fs::path& path) {
  std::error_code failed;
  const fs::path resolved = fs::canonical(path, failed);
  return failed ? path : resolved;
}

// In the same folder, since a rename is atomic only within one file system. Process ids would repeat among
// containers that share it.
fs::path temporary_beside(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".rooftile-{:08x}{:08x}.tmp", random(), random());
}

}  // namespace

bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

std::optional<std::string> content_of(const fs::path& path) {
  std::error_code failed;
  const std::uintmax_t size = fs::file_size(path, failed);
  if (failed) return std::nullopt;
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) return std::nullopt;
  return text;
}

bool file_holds(const fs::path& path, std::string_view text) {
  std::error_code ignored;
  return fs::file_size(path, ignored) == text.size() && content_of(path) == text;
}

std::error_code replace_file(const fs::path& path, std::string_view text, Durability durability) {
  if (is_stream(path)) return store(path, "wb", text, Durability::cached);
  const fs::path target = through_links(path);
  const fs::path temporary = temporary_beside(target);
  std::error_code failed = store(temporary, "wbx", text, durability);
  std::error_code ignored;
  if (const auto old = fs::status(target, ignored); fs::exists(old))
    fs::permissions(temporary, old.permissions(), ignored);
  if (!failed) fs::rename(temporary, target, failed);
  if (failed) fs::remove(temporary, ignored);
  return failed;
}

std::error_code why_unwritable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return std::make_error_code(std::errc::is_a_directory);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) return last_error();
  if (is_stream(path)) return {};
  const fs::path temporary = temporary_beside(through_links(path));
  const std::error_code failed = store(temporary, "wbx", "", Durability::on_disk);
  fs::remove(temporary, ignored);
  return failed;
}

}  // namespace rooftile
