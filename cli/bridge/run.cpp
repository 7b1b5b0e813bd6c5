// rooftile bridge run
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "cli/bridge/options.hpp"
#include "cli/bridge/runner.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/output_files.hpp"
#include "core/base/escapes.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;
using namespace bridge;

constexpr Flag kShard{"--shard"};
constexpr Flag kSkipSmoke{"--skip-smoke"};

Result<DriverSettings> read_driver_settings(const Arguments& arguments) {
  if (arguments[kCkRoot].empty()) {
    return fail(ErrorCode::bad_input, "ck_root",
                "Name your Composable Kernel checkout with --ck-root, or as ck_root in bridge.local.json.");
  }
  const std::string devices = arguments[kDriverDevices];
  if (devices.find_first_not_of("0123456789,") != std::string::npos) {
    return fail(
        ErrorCode::bad_input, "devices",
        fmt::format("--devices is {}. Give a count, such as 4, or ids with a comma, such as 0,2 or 5,",
                    quote(devices)));
  }
  const auto read = [&](Flag flag, std::int64_t usual) {
    return read_count(arguments, flag, {.usual = usual, .least = 1, .most = 100'000'000});
  };
  const auto workers = read(kBuildWorkers, 8);
  const auto kernel_timeout = read(kKernelTimeout, 30);
  const auto timeout = read(kDriverTimeout, 1);
  for (const auto& count : {workers, kernel_timeout, timeout}) {
    if (!count) return fail(count.error());
  }
  std::string python = arguments[kPython].empty() ? "python3" : arguments[kPython];
  if (python.find('/') != std::string::npos) python = fs::absolute(python);
  DriverSettings settings{.ck_root = fs::absolute(arguments[kCkRoot]),
                          .python = python,
                          .devices = devices,
                          .workers = *workers,
                          .kernel_timeout_s = *kernel_timeout};
  if (!arguments[kDriverTimeout].empty()) settings.timeout_s = static_cast<double>(*timeout);
  return check_driver(settings).map([&] { return settings; });
}

Result<void> check_arch(const std::string& asked, Arch exported) {
  if (asked.empty() || find_name<Arch>(asked) == exported) return {};
  return fail(ErrorCode::bad_input, "arch",
              fmt::format("The folder's kernels are for {}, whose warp tiles {} may lack. Export the sheet "
                          "again with --arch {}.",
                          name_of(exported), quote(asked), shell_word(asked)));
}

// Held until we exit. A file system without locks goes unguarded.
Result<void> lock_shard(const fs::path& path) {
  const int file = open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  if (file < 0 || flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return {};
  return fail(
      ErrorCode::failed, "",
      "Another `bridge run` is at work on this folder and shard. Wait for it, or give each its own --shard.");
}

std::map<Group, std::vector<std::int64_t>> open_problems(const Sweep& sweep, Shard shard) {
  std::map<Group, std::vector<std::int64_t>> open;
  for (const Judgement& judgement : judge(sweep.shapes, sweep.runs)) {
    const Shape& shape = sweep.shapes[judgement.shape];
    if (!judgement.settled && shape.problem_idx % shard.count == shard.index)
      open[shape.group].push_back(shape.problem_idx);
  }
  for (auto& entry : open) std::ranges::sort(entry.second);
  return open;
}

Result<void> run_sweep(const Arguments& arguments, const DriverSettings& settings, Shard shard) {
  const fs::path folder = arguments.subject();
  auto sweep = load_sweep(folder);
  if (!sweep) return fail(sweep.error());
  if (arguments[kArch].empty() || fs::exists(folder / kManifestFile)) {
    if (const auto same = check_arch(arguments[kArch], sweep->arch); !same) return same;
  } else if (const auto arch = parse_name<Arch>(arguments[kArch], "arch")) {
    sweep->arch = *arch;
  } else {
    return fail(arch.error());
  }
  const auto open = open_problems(*sweep, shard);
  for (const auto& entry : open) {
    if (!warp_tile(sweep->arch, entry.first.type)) {
      return fail(ErrorCode::bad_input, "arch",
                  fmt::format("CK has no {} warp tile for {}. Export the sheet again.",
                              name_of(entry.first.type), name_of(sweep->arch)));
    }
  }
  auto ready = check_output_folder(folder / "runs").and_then([&] {
    fs::create_directory(folder / "runs");
    return lock_shard(folder / "runs" / ("lock" + shard.tag()));
  });
  if (!ready) return ready;

  const SweepRunner runner(folder, sweep->arch, settings, shard);
  if (!open.empty() && arguments[kSkipSmoke].empty()) {
    // As the largest group, so that a fault in a rare type or layout does not hold up the rest.
    const auto largest =
        std::ranges::max_element(open, {}, [](const auto& entry) { return entry.second.size(); });
    if (const auto passed = runner.smoke_test(largest->first); !passed) return passed;
  }
  const Problems problems = problems_of(sweep->shapes);
  for (const auto& [group, indices] : open) {
    const auto ending = runner.run_group(group, problems.at(group), indices);
    if (!ending) return fail(ending.error());
    if (*ending == Ending::interrupted) break;
  }

  sweep = load_sweep(folder);
  if (!sweep) return fail(sweep.error());
  std::int64_t left = 0;
  for (const auto& entry : open_problems(*sweep, shard)) left += std::ssize(entry.second);
  const std::string report = fmt::format("rooftile bridge report {}", shell_path(folder.string()));
  if (left > 0) {
    return fail(
        ErrorCode::failed, "",
        fmt::format("The sweep has {} left. The same command takes them up, and `{}` shows what there is.",
                    count_of(left, "shape"), report));
  }
  print(fmt::format("{} Next: {}\n", open.empty() ? "Nothing is left to run." : "Every shape was attempted.",
                    report));
  return {};
}

Result<void> run(const Arguments& typed) {
  const auto arguments = with_bridge_settings(typed);
  if (!arguments) return fail(arguments.error());
  const auto shard = read_shard(typed[kShard]);
  if (!shard) return fail(shard.error());
  return read_driver_settings(*arguments).and_then([&](const DriverSettings& settings) {
    return run_sweep(*arguments, settings, *shard);
  });
}

}  // namespace

Command bridge_run_command() {
  return {
      .name = "bridge run",
      .summary = "Run CK's driver on what is left of a sweep, with verification",
      .subject = {.name = "DIR", .help = "The folder that `bridge export` wrote"},
      .groups = {{.title = "Driver",
                  .options = {{kCkRoot, "DIR", "A Composable Kernel checkout (required)"},
                              {kArch, "GFX", "This machine's architecture, to check against the export's"},
                              {kDriverDevices, "LIST",
                               "A count of GPUs, or their ids with a comma: 0,2 or 5, (default all)"},
                              {kPython, "PROGRAM", "The driver's Python (default python3)"},
                              {kBuildWorkers, "N", "Kernels to build at once (default 8)"},
                              {kKernelTimeout, "SECONDS", "For one kernel on one shape (default 30)"},
                              {kDriverTimeout, "SECONDS",
                               "For a whole group (default: an hour, plus its kernels' time-outs)"},
                              bridge_settings_option()}},
                 {.title = "Sweep",
                  .options = {{kShard, "I/N", "Take every Nth shape; I counts from 0 or from 1"},
                              {kSkipSmoke, "", "Do not try one small shape first"}}}},
      .examples = R"(  rooftile bridge run sweep --ck-root ~/composable_kernel
  rooftile bridge run sweep --shard "$SLURM_ARRAY_TASK_ID/8")",
      .run = run};
}

}  // namespace rooftile::cli
