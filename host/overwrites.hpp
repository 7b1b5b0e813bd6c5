// Decides whether a command may replace or remove files. No output replaces an input, and a file that holds
// something else is lost only with the user's consent.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rooftile/base/result.hpp"

namespace rooftile {

// Regular files, under whatever name or link they are reached.
class FileSet {
 public:
  void add(const std::filesystem::path& path);
  void add_standard_input();  // If it is redirected from a file.
  [[nodiscard]] bool contains(const std::filesystem::path& path) const;

 private:
  std::set<std::pair<dev_t, ino_t>> inodes_;
};

// Whether a file that is in the way may be lost without --force.
enum class Consent : std::uint8_t {
  absent,
  given,  // The user named the file, or it is the command's own earlier output, which it keeps up to date.
};

constexpr Consent consent_if(bool given) { return given ? Consent::given : Consent::absent; }

// Is told every change that a command means to make, before the command makes any.
class OverwriteCheck {
 public:
  OverwriteCheck(FileSet inputs, bool force) : inputs_(std::move(inputs)), force_(force) {}

  // A file that holds `text` already is not in the way. `remark` stands beside the file in a refusal.
  void will_write(const std::filesystem::path& path, std::string_view text, Consent consent,
                  std::string_view remark = "");
  void will_remove(const std::filesystem::path& path, Consent consent, std::string_view remark = "");

  // The refusal lists the files. `way_out` is the choice other than --force: "Give -o another folder".
  [[nodiscard]] Result<void> verdict(std::string_view way_out) const;

 private:
  void will_lose(const std::filesystem::path& path, Consent consent, std::string_view remark);

  FileSet inputs_;
  bool force_;
  std::vector<std::string> inputs_hit_;
  std::vector<std::string> others_hit_;
};

}  // namespace rooftile
