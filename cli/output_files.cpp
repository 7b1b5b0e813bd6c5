#include "cli/output_files.hpp"

#include <fmt/format.h>

#include <system_error>
#include <vector>

#include "host/files.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;

// A process runs one command, so all that it reads is that command's input. Only its main thread reads files.
FileSet& inputs() {
  static FileSet files;
  return files;
}

Result<void> as_result(const fs::path& path, std::error_code failed, std::string_view way_out) {
  if (!failed) return {};
  return fail(ErrorCode::bad_input, "output",
              fmt::format("Cannot write {}: {}. {}.", path.string(), failed.message(), way_out));
}

// Where folders are missing, what counts is whether the outermost of them can be made.
std::error_code why_uncreatable(fs::path path) {
  while (path.has_parent_path() && !is_taken(path.parent_path())) path = path.parent_path();
  return why_unwritable(path);
}

}  // namespace

void protect_input(const std::string& path) {
  if (path == "-") {
    inputs().add_standard_input();
  } else {
    inputs().add(path);
  }
}

Result<void> check_overwrites(std::span<const FileChange> changes, const SaveOptions& options) {
  OverwriteCheck check(inputs(), options.force);
  for (const FileChange& change : changes) {
    if (change.text) {
      check.will_write(change.path, *change.text, change.consent, change.remark);
    } else {
      check.will_remove(change.path, change.consent, change.remark);
    }
  }
  return check.verdict(options.way_out);
}

Result<void> save_files(std::span<const FileChange> changes, const SaveOptions& options) {
  if (auto allowed = check_overwrites(changes, options); !allowed) return allowed;
  std::vector<const FileChange*> needed;
  for (const FileChange& change : changes) {
    if (change.text ? file_holds(change.path, *change.text) : !is_taken(change.path)) continue;
    if (auto writable = as_result(change.path, why_uncreatable(change.path), options.way_out); !writable)
      return writable;
    needed.push_back(&change);
  }
  for (const FileChange* change : needed) {
    if (change->text) {
      write_own_file(change->path, *change->text);
    } else {
      fs::remove(change->path);
    }
  }
  return {};
}

Result<void> check_output_file(const fs::path& path) {
  const SaveOptions options;
  const FileChange loss{.path = path, .consent = Consent::given};
  return check_overwrites({&loss, 1}, options).and_then([&] {
    return as_result(path, why_unwritable(path), options.way_out);
  });
}

Result<void> check_output_folder(const fs::path& folder) {
  return as_result(folder, why_uncreatable(folder / ".rooftile"), SaveOptions{}.way_out);
}

fs::path unused_json_name(const std::string& stem, std::string_view text) {
  for (int copy = 1;; ++copy) {
    const fs::path path = copy == 1 ? stem + ".json" : fmt::format("{}-{}.json", stem, copy);
    if (!is_taken(path) || file_holds(path, text)) return path;
  }
}

void write_own_file(const fs::path& path, std::string_view text) {
  std::error_code failed;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), failed);
  if (!failed) failed = replace_file(path, text, Durability::on_disk);
  if (failed) throw std::system_error(failed, "Cannot write " + path.string());
}

}  // namespace rooftile::cli
