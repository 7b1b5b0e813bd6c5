// Work in a process of its own, which may crash or hang without harm to this one.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "rooftile/base/result.hpp"

namespace rooftile::probe {

// Why no more will be heard from a child.
struct ChildFailure {
  enum class Cause : std::uint8_t { ended, hung, interrupted };
  Cause cause = Cause::ended;
  std::string how;  // Goes on from "The process ": "was ended by signal 6 (Aborted)".
};

class ChildProcess {
 public:
  using Send = std::function<void(std::string_view line)>;

  // Forks, so the caller must have only one thread. `work` sees a copy of its memory. Throws if it cannot.
  explicit ChildProcess(const std::function<void(const Send&)>& work);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // The next line that it sent. `interrupted` is asked many times a second. After a loss the child is gone.
  tl::expected<std::string, ChildFailure> receive(double deadline_s,
                                                  const std::function<bool()>& interrupted);

  // Lets a child that has sent everything tidy up, before the destructor kills it.
  void allow_exit();

 private:
  bool reap(int wait_ms);
  void end();

  pid_t pid_ = 0;
  int pipe_ = -1;
  int status_ = 0;
  std::string unread_;
};

}  // namespace rooftile::probe
