#include "native-probe/cli/output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/base/escapes.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;

bool put(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

// The error number, or 0.
int store(const fs::path& path, std::string_view text, bool is_new) {
  std::FILE* const file = std::fopen(path.c_str(), is_new ? "wbx" : "wb");
  if (file == nullptr) return errno;
  const int cause = put(file, text) && (!is_new || fsync(fileno(file)) == 0) ? 0 : errno;
  return std::fclose(file) == 0 || cause != 0 ? cause : errno;
}

// A device or a pipe, such as /dev/stdout, must be written to and not replaced.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// Through any link, so that the link stays one.
fs::path resolve(const fs::path& path) {
  std::error_code failed;
  const fs::path resolved = fs::canonical(path, failed);
  return failed ? path : resolved;
}

// In the same folder, since a rename is atomic only within one file system.
fs::path draft_of(const fs::path& path) {
  return path.parent_path() / fmt::format(".rooftile-{}.tmp", getpid());
}

int why_unwritable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return EISDIR;
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) return errno;
  if (is_stream(path)) return 0;
  const fs::path draft = draft_of(resolve(path));
  const int cause = store(draft, "", true);
  fs::remove(draft, ignored);
  return cause;
}

int replace(const fs::path& path, std::string_view text) {
  const fs::path draft = draft_of(path);
  std::error_code ignored;
  int cause = store(draft, text, true);
  if (const auto old = fs::status(path, ignored); fs::exists(old))
    fs::permissions(draft, old.permissions(), ignored);
  if (cause == 0 && std::rename(draft.c_str(), path.c_str()) != 0) cause = errno;
  if (cause != 0) fs::remove(draft, ignored);
  return cause;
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
  const int cause = why_unwritable(path);
  if (cause == 0) return {};
  return fail(ErrorCode::bad_input, "output",
              fmt::format("Cannot write {}: {}. Give -o another path.", path.string(),
                          std::generic_category().message(cause)));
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
  const int cause = is_stream(path) ? store(path, text, false) : replace(resolve(path), text);
  if (cause != 0) throw std::system_error(cause, std::generic_category(), "Cannot write " + path.string());
}

}  // namespace rooftile::cli
