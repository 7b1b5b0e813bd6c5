#include "host/overwrites.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "core/base/escapes.hpp"
#include "core/base/text.hpp"
#include "host/files.hpp"

namespace rooftile {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostListed = 100;

std::string list_text(std::span<const std::string> lines) {
  std::string text;
  for (const std::string& line : lines.first(std::min(lines.size(), kMostListed)))
    text += fmt::format("  {}\n", escape_control_chars(line, true));
  if (lines.size() <= kMostListed) return text;
  return text + fmt::format("  and {} more\n", with_commas(std::ssize(lines.subspan(kMostListed))));
}

}  // namespace

void FileSet::add(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode))
    inodes_.emplace(status.st_dev, status.st_ino);
}

void FileSet::add_standard_input() {
  struct stat status{};
  if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode))
    inodes_.emplace(status.st_dev, status.st_ino);
}

bool FileSet::contains(const fs::path& path) const {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && inodes_.contains({status.st_dev, status.st_ino});
}

void OverwriteCheck::will_write(const fs::path& path, std::string_view text, Consent consent,
                                std::string_view remark) {
  if (!file_holds(path, text)) will_lose(path, consent, remark);
}

void OverwriteCheck::will_remove(const fs::path& path, Consent consent, std::string_view remark) {
  will_lose(path, consent, remark.empty() ? "would be removed" : remark);
}

void OverwriteCheck::will_lose(const fs::path& path, Consent consent, std::string_view remark) {
  if (!is_taken(path)) return;
  if (inputs_.contains(path)) {
    inputs_hit_.push_back(path.string());
  } else if (consent == Consent::absent && !force_) {
    others_hit_.push_back(remark.empty() ? path.string() : fmt::format("{} ({})", path.string(), remark));
  }
}

Result<void> OverwriteCheck::verdict(std::string_view way_out) const {
  if (!inputs_hit_.empty()) {
    return fail(ErrorCode::bad_input, "output",
                fmt::format("Nothing was written, as the output would replace this command's input:\n{}{}.",
                            list_text(inputs_hit_), way_out));
  }
  if (others_hit_.empty()) return {};
  return fail(
      ErrorCode::bad_input, "output",
      fmt::format("Nothing was written, as {} with other content would be lost:\n{}{}, or add --force.",
                  count_of(std::ssize(others_hit_), "file"), list_text(others_hit_), way_out));
}

}  // namespace rooftile
