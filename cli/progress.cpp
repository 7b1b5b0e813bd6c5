#include "cli/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "core/base/escapes.hpp"

namespace rooftile::cli {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPause{200};

}  // namespace

void show_progress(std::string_view line) {
  if (isatty(STDERR_FILENO) == 0) return;
  // A line that wrapped could not be replaced.
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    line = line.substr(0, size.ws_col - 1U);
  std::fputs(fmt::format("\r{}\x1b[K", escape_control_chars(line, true)).c_str(), stderr);
}

LateProgress::LateProgress() : on_terminal_(isatty(STDERR_FILENO) != 0), due_(Clock::now() + kPause) {}

void LateProgress::show(const std::function<std::string()>& line) {
  if (!on_terminal_ || Clock::now() < due_) return;
  due_ = Clock::now() + kPause;
  shown_ = true;
  show_progress(line());
}

void LateProgress::erase() {
  if (std::exchange(shown_, false)) show_progress("");
}

}  // namespace rooftile::cli
