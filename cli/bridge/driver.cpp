#include "cli/bridge/driver.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <vector>

#include "core/io/numbers.hpp"

namespace rooftile::cli {
namespace {

using bridge::Ending;

constexpr std::string_view kScript = "tile_engine/ops/gemm/gemm_full_benchmark.py";
constexpr double kBuildAllowanceS = 3600;

std::int64_t count_lines_with(const std::filesystem::path& path,
                              std::initializer_list<std::string_view> marks) {
  std::ifstream file(path);
  std::int64_t count = 0;
  for (std::string line; std::getline(file, line);) {
    for (const std::string_view mark : marks) count += line.find(mark) != std::string::npos ? 1 : 0;
  }
  return count;
}

std::vector<std::string> command_of(const DriverSettings& settings, const DriverJob& job) {
  const std::filesystem::path script = settings.ck_root / kScript;
  std::vector<std::string> words{settings.python, script};
  const auto add = [&](const char* option, const auto& value) {
    words.insert(words.end(), {option, fmt::to_string(value)});
  };
  add("--variant", "gemm_universal");
  add("--arch", name_of(job.arch));
  add("--dtype", name_of(job.group.type));
  add("--layout", name_of(job.group.order));
  add("--problems", job.problems.string());
  if (!settings.devices.empty()) add("--devices", settings.devices);
  add("--workers", settings.workers);
  add("--kernel-timeout", settings.kernel_timeout_s);
  // A recent driver would add kernels of narrower vectors, which hide the gaps of the 16. An old one lacks
  // the flag.
  if (count_lines_with(script, {"vector_fallback"}) > 0) words.emplace_back("--no-vector-fallback");
  words.emplace_back("--verify");
  add("--verify-tol", bridge::is_narrow(job.group.type) ? 0.15 : 0.02);
  add("--csv", job.results.string());
  words.push_back(job.config);
  return words;
}

// In a process group of its own, so that its workers can be ended with it.
Result<pid_t> spawn(std::vector<std::string> words, const std::filesystem::path& folder,
                    const std::filesystem::path& log) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  setenv("PYTHONUNBUFFERED", "1", 1);  // Or a crash would lose the end of the log.

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  // The child inherits the folder, as glibc has no action to change it before 2.29.
  const std::filesystem::path ours = std::filesystem::current_path();
  std::filesystem::current_path(folder);
  const int cause = posix_spawnp(&child, argv[0], &actions, &attributes, argv.data(), environ);
  std::filesystem::current_path(ours);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (cause == 0) return child;
  return fail(ErrorCode::unsupported_here, "python",
              fmt::format("Cannot start {}: {}. Name the Python that has CK's packages with --python.",
                          quote(words[0]), std::strerror(cause)));
}

// While it lives, the signals that `wait` takes do nothing else.
class SignalWatch {
 public:
  SignalWatch() {
    sigemptyset(&watched_);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&watched_, signal);  // nohup means it.
    }
    pthread_sigmask(SIG_BLOCK, &watched_, &before_);
  }
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  // For a second at most. True if we are asked to stop.
  [[nodiscard]] bool wait() const {
    const timespec second{.tv_sec = 1, .tv_nsec = 0};
    const int signal = sigtimedwait(&watched_, nullptr, &second);
    return signal > 0 && signal != SIGCHLD;
  }

 private:
  sigset_t watched_{};
  sigset_t before_{};
};

// The driver exits with 1 whenever a kernel refuses a shape, so only its closing line tells that from a
// crash.
DriverEnding ending_of(int status, const std::filesystem::path& log) {
  if (WIFSIGNALED(status)) return {.ending = Ending::crashed, .detail = strsignal(WTERMSIG(status))};
  const int code = WEXITSTATUS(status);
  if (code > 1 || (code == 1 && count_lines_with(log, {"BENCHMARK COMPLETE"}) == 0)) {
    return {.ending = Ending::crashed, .detail = fmt::format("exit status {}", code)};
  }
  return {.workers_lost = count_lines_with(log, {"worker exited code", "batch timeout", "batch error",
                                                 "MISSING (crash)", "Exception in thread"})};
}

}  // namespace

Result<void> check_driver(const DriverSettings& settings) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(settings.ck_root / kScript, ignored)) return {};
  return fail(ErrorCode::bad_input, "ck_root",
              fmt::format("{} has no {}. Give --ck-root the root of a recent Composable Kernel checkout.",
                          settings.ck_root.string(), kScript));
}

Result<DriverEnding> run_driver(const DriverSettings& settings, const DriverJob& job,
                                const std::function<void()>& on_tick) {
  const std::chrono::duration<double> allowed(settings.timeout_s.value_or(
      kBuildAllowanceS +
      static_cast<double>(job.problem_count * bridge::kKernels * settings.kernel_timeout_s)));
  const auto start = std::chrono::steady_clock::now();
  const SignalWatch signals;
  const auto child = spawn(command_of(settings, job), settings.ck_root, job.log);
  if (!child) return fail(child.error());

  std::optional<DriverEnding> stopped;
  while (!stopped) {
    // It is left unreaped, which keeps its group's id ours until the workers are ended.
    siginfo_t info{};
    if (waitid(P_PID, static_cast<id_t>(*child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0)
      break;
    if (std::chrono::steady_clock::now() - start > allowed) {
      stopped = {.ending = Ending::timed_out, .detail = fmt::format("after {:g} s", allowed.count())};
    } else if (signals.wait()) {
      stopped = {.ending = Ending::interrupted, .detail = "by a signal"};
    } else {
      on_tick();
    }
  }
  kill(-*child, SIGKILL);
  int status = 0;
  waitpid(*child, &status, 0);
  return stopped ? *stopped : ending_of(status, job.log);
}

}  // namespace rooftile::cli
