#include "native-probe/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

namespace rooftile::probe {
namespace {

constexpr int kTickMs = 50;
constexpr int kExitWaitMs = 3000;

void send_line(int pipe, std::string_view text) {
  const std::string line = std::string(text) + "\n";
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = write(pipe, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) _exit(1);
    if (written > 0) rest.remove_prefix(static_cast<std::size_t>(written));
  }
}

// It leaves by _exit, since the destructors and buffers that it has copies of are the parent's.
[[noreturn]] void run_child(const std::function<void(const ChildProcess::Send&)>& work, int pipe,
                            pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // Ctrl-C reaches the whole group, and must not pass for a fault of the device.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_IGN);
  std::signal(SIGABRT, SIG_DFL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // What a driver prints must not land in the profile.
  try {
    work([pipe](std::string_view line) { send_line(pipe, line); });
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    _exit(1);
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

std::string ending_text(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format("was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

}  // namespace

ChildProcess::ChildProcess(const std::function<void(const Send&)>& work) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "Cannot make a pipe");
  const pid_t parent = getpid();
  std::fflush(nullptr);
  pid_ = fork();
  const int cause = errno;
  if (pid_ == 0) {
    close(ends[0]);
    run_child(work, ends[1], parent);
  }
  close(ends[1]);
  pipe_ = ends[0];
  if (pid_ < 0) {
    close(pipe_);
    throw std::system_error(cause, std::generic_category(), "Cannot start a process to measure in");
  }
}

ChildProcess::~ChildProcess() {
  end();
  close(pipe_);
}

tl::expected<std::string, ChildFailure> ChildProcess::receive(double deadline_s,
                                                              const std::function<bool()>& interrupted) {
  using Clock = std::chrono::steady_clock;
  const auto lose = [this](ChildFailure::Cause cause, std::string how) {
    end();
    return tl::unexpected(ChildFailure{cause, std::move(how)});
  };
  double waited_s = 0;
  while (unread_.find('\n') == std::string::npos) {
    if (interrupted()) return lose(ChildFailure::Cause::interrupted, "was interrupted");
    if (waited_s >= deadline_s)
      return lose(ChildFailure::Cause::hung,
                  fmt::format("gave no answer in {:g} s, and was stopped", deadline_s));
    const auto start = Clock::now();
    pollfd watch{.fd = pipe_, .events = POLLIN};
    const bool ready = poll(&watch, 1, kTickMs) > 0;
    // Time spent suspended, as by Ctrl-Z, is not the child's.
    waited_s += std::min(std::chrono::duration<double>(Clock::now() - start).count(), 2e-3 * kTickMs);
    if (!ready) continue;
    std::array<char, 4096> chunk{};
    const ssize_t count = read(pipe_, chunk.data(), chunk.size());
    if (count > 0) {
      unread_.append(chunk.data(), static_cast<std::size_t>(count));
    } else if (count == 0 || errno != EINTR) {
      return lose(ChildFailure::Cause::ended, reap(kExitWaitMs) ? ending_text(status_) : "stopped answering");
    }
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

void ChildProcess::allow_exit() { reap(kExitWaitMs); }

// The wait is bounded, because a process inside a wedged driver does not die even when it is killed.
bool ChildProcess::reap(int wait_ms) {
  for (int waited_ms = 0; pid_ > 0 && waited_ms < wait_ms; waited_ms += 2) {
    if (waitpid(pid_, &status_, WNOHANG) != 0) {
      pid_ = 0;
    } else {
      poll(nullptr, 0, 2);
    }
  }
  return pid_ == 0;
}

void ChildProcess::end() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  reap(kExitWaitMs);
  pid_ = 0;
}

}  // namespace rooftile::probe
