#include "cli/output.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/base/escapes.hpp"

namespace rooftile::cli {
namespace {

bool put(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

}  // namespace

void print(std::string_view text) {
  if (!put(stdout, escape_control_chars(text)))
    throw std::system_error(errno, std::generic_category(), "Cannot write the result");
}

void print_note(std::string_view line) { put(stderr, escape_control_chars(line) + "\n"); }

void print_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) print_note("warning: " + escape_control_chars(warning, true));
}

}  // namespace rooftile::cli
