#include "native-probe/cli/output.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/base/escapes.hpp"
#include "host/files.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;

bool put(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

}  // namespace

void print(std::string_view text) {
  if (!put(stdout, harmless(text)))
    throw std::system_error(errno, std::generic_category(), "Cannot write the result");
}

void print_note(std::string_view line) { put(stderr, harmless(line) + "\n"); }

void print_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) print_note("warning: " + harmless(warning, true));
}

Result<void> check_writable(const fs::path& path) {
  const std::error_code failed = why_unwritable(path);
  if (!failed) return {};
  return fail(ErrorCode::bad_input, "output",
              fmt::format("Cannot write {}: {}. Give -o another path.", path.string(), failed.message()));
}

Result<void> prepare_folder(const fs::path& folder) {
  std::error_code failed;
  fs::create_directories(folder, failed);
  if (!failed) return check_writable(folder / ".rooftile");
  return fail(
      ErrorCode::bad_input, "output",
      fmt::format("Cannot make the folder {}: {}. Give -o another path.", folder.string(), failed.message()));
}

void write_file(const fs::path& path, std::string_view text) {
  if (const std::error_code failed = replace_file(path, text, Durability::on_disk))
    throw std::system_error(failed, "Cannot write " + path.string());
}

}  // namespace rooftile::cli
