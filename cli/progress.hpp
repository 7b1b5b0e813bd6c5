// A line of progress on standard error, shown only if that is a terminal.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

namespace rooftile::cli {

// Replaces the last such line. An empty one clears it.
void show_progress(std::string_view line);

// For work that is usually quick: it shows nothing at first, and then a few lines a second.
class LateProgress {
 public:
  LateProgress();
  LateProgress(const LateProgress&) = delete;
  LateProgress& operator=(const LateProgress&) = delete;
  ~LateProgress() { erase(); }

  // `line` is called only when one is due.
  void show(const std::function<std::string()>& line);
  void erase();

 private:
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace rooftile::cli
