#include "web/server/installation.hpp"

#include <sys/stat.h>

#include <system_error>

namespace rooftile {

std::filesystem::path find_with_program(std::initializer_list<std::filesystem::path> places) {
  std::error_code error;
  const std::filesystem::path program = std::filesystem::canonical("/proc/self/exe", error);
  struct stat ours{};
  if (error || stat(program.c_str(), &ours) != 0) return {};
  for (const std::filesystem::path& place : places) {
    std::filesystem::path path = (program.parent_path() / place).lexically_normal();
    struct stat found{};
    if (lstat(path.c_str(), &found) == 0 && (found.st_uid == ours.st_uid || found.st_uid == 0)) return path;
  }
  return {};
}

}  // namespace rooftile
