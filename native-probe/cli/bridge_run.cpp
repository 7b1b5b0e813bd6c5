// rooftile bridge run
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <map>
#include <optional>
#include <set>

#include "core/base/escapes.hpp"
#include "native-probe/cli/bridge_driver.hpp"
#include "native-probe/cli/bridge_options.hpp"
#include "native-probe/cli/input.hpp"
#include "native-probe/cli/options.hpp"
#include "native-probe/cli/output.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;
using namespace bridge;

constexpr Flag kShard{"--shard"};
constexpr Flag kSkipSmoke{"--skip-smoke"};
constexpr Sizes kSmokeSizes{.m = 256, .n = 256, .k = 256};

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

ResultRows rows_so_far(const fs::path& results) {
  const std::vector<std::string> paths{results};
  return input_files(paths)
      .and_then([](const std::vector<InputFile>& files) { return read_results(files.at(0)); })
      .value_or(ResultRows{.cut_off = true});
}

// From the header and the last rows alone, so that a line of progress costs the same all through a sweep.
std::optional<std::int64_t> latest_problem(const fs::path& results) {
  constexpr std::streamoff kTailBytes = 1 << 16;
  std::ifstream file(results, std::ios::binary);
  std::string text;
  std::getline(file, text);
  const std::streamoff rows_start = file.tellg();
  const std::streamoff size = file.seekg(0, std::ios::end).tellg();
  file.seekg(std::max(rows_start, size - kTailBytes));
  if (size - kTailBytes > rows_start) file.ignore(kTailBytes, '\n');
  text.append("\n").append(std::istreambuf_iterator<char>(file), {});
  const auto rows = read_results(memory_file("", std::move(text)));
  return rows && !rows->trials.empty() ? std::optional(rows->trials.back().problem_idx) : std::nullopt;
}

class SweepRunner {
 public:
  SweepRunner(const fs::path& folder, Arch arch, DriverSettings settings, Shard shard)
      : folder_(fs::absolute(folder)), arch_(arch), settings_(std::move(settings)), shard_(shard) {}

  // One small shape that every kernel accepts, so that a broken set-up fails in minutes and not overnight.
  [[nodiscard]] Result<void> smoke_test(Group group) const {
    const std::string stem = "smoke" + shard_.tag();
    DriverJob job = prepare(group, stem, {&kSmokeSizes, 1});
    job.results = folder_ / "runs" / (stem + ".csv");
    fs::remove(job.results);
    print_note(fmt::format("Smoke test: {} as {}. The driver builds its kernels first.", kSmokeSizes.text(),
                           group.name()));
    const auto ended = run_driver(settings_, job, [] {});
    if (!ended) return fail(ended.error());
    const auto trials = rows_so_far(job.results).trials;
    const auto verified = std::ranges::count(trials, true, &Trial::verified);
    if (ended->ending != Ending::complete || verified == 0) {
      const std::string cause = ended->ending != Ending::complete ? ending_text(*ended)
                                : trials.empty()                  ? "ran no kernel"
                                                                  : "verified none of the kernels that ran";
      return fail(ErrorCode::failed, "",
                  fmt::format("The smoke test failed, so no group was run: the driver {}. If only {} is at "
                              "fault, --skip-smoke runs the others. See {}",
                              cause, group.name(), job.log.string()));
    }
    print_note(fmt::format("Smoke test: {} of {} kernels verified.", verified, kKernels));
    return {};
  }

  // No earlier file is overwritten: what is left of a group becomes a further part.
  [[nodiscard]] Result<Ending> run_group(Group group, std::span<const Sizes> problems,
                                         const std::vector<std::int64_t>& open) const {
    const std::string stem = free_stem(group, open.size() == problems.size());
    std::vector<Sizes> sizes;
    sizes.reserve(open.size());
    for (const std::int64_t index : open) sizes.push_back(problems[static_cast<std::size_t>(index)]);
    const DriverJob job = prepare(group, stem, sizes);
    const fs::path record = folder_ / (stem + std::string(kRecordEnding));
    write_file(record, record_json({.problems = open}));
    print_note(fmt::format("{}: running {} of its {}.", group.name(), with_commas(job.problem_count),
                           count_of(std::ssize(problems), "shape")));

    std::int64_t ticks = 0;
    std::optional<std::int64_t> reached;
    auto ended = run_driver(settings_, job, [&] { show_progress(job, ++ticks, reached); });
    if (!ended) {
      fs::remove(record);
      return fail(ended.error());
    }
    const ResultRows rows = rows_so_far(job.results);
    if (ended->ending == Ending::complete && rows.cut_off) *ended = {.ending = Ending::cut_off};
    write_file(record, record_json({.problems = open,
                                    .ending = ended->ending,
                                    .workers_lost = ended->workers_lost,
                                    .trials = std::ssize(rows.trials)}));
    const bool clean = ended->ending == Ending::complete && ended->workers_lost == 0;
    print_note(fmt::format("{}: the driver {}, with {}.{}", group.name(), ending_text(*ended),
                           count_of(std::ssize(rows.trials), "result"),
                           clean ? "" : " See " + job.log.string()));
    return ended->ending;
  }

 private:
  static std::string ending_text(const DriverEnding& ended) {
    if (ended.ending == Ending::complete)
      return ended.workers_lost > 0 ? "finished, but lost a worker" : "finished";
    if (ended.ending == Ending::cut_off) return "left its results unfinished";
    if (ended.ending == Ending::crashed) return fmt::format("crashed ({})", ended.detail);
    return (ended.ending == Ending::timed_out ? "timed out " : "was interrupted ") + ended.detail;
  }

  static void show_progress(const DriverJob& job, std::int64_t seconds,
                            std::optional<std::int64_t>& reached) {
    const std::int64_t interval = isatty(STDERR_FILENO) != 0 ? 10 : 60;
    if (seconds % interval != 0) return;
    if (const auto latest = latest_problem(job.results)) reached = latest;
    print_note(!reached ? fmt::format("{}: no result yet, after {} s.", job.group.name(), seconds)
                        : fmt::format("{}: at shape {} of {}, after {} s.", job.group.name(), *reached + 1,
                                      job.problem_count, seconds));
  }

  [[nodiscard]] std::string free_stem(Group group, bool whole) const {
    const std::string first = fmt::format("results_{}{}", group.name(), shard_.tag());
    // The plain name is for the whole group, as a run by hand would have it.
    for (int part = whole || shard_.count > 1 ? 1 : 2;; ++part) {
      std::string stem = part == 1 ? first : fmt::format("{}.part{}", first, part);
      if (!fs::exists(folder_ / (stem + ".csv")) &&
          !fs::exists(folder_ / (stem + std::string(kRecordEnding))))
        return stem;
    }
  }

  [[nodiscard]] DriverJob prepare(Group group, const std::string& stem, std::span<const Sizes> sizes) const {
    DriverJob job{
        .arch = arch_,
        .group = group,
        .problem_count = std::ssize(sizes),
        .problems = folder_ / "runs" / fmt::format("problems_{}.json", stem.substr(stem.find('_') + 1)),
        .config = folder_ / config_file(arch_, group.type),
        .results = folder_ / (stem + ".csv"),
        .log = folder_ / "runs" / (stem + ".log")};
    write_file(job.problems, problems_json(sizes));
    if (!fs::exists(job.config)) write_file(job.config, config_json(arch_, group.type));
    return job;
  }

  fs::path folder_;
  Arch arch_;
  DriverSettings settings_;
  Shard shard_;
};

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
  auto ready = prepare_folder(folder / "runs")
                   .and_then([&] { return prepare_folder(folder / "configs"); })
                   .and_then([&] { return lock_shard(folder / "runs" / ("lock" + shard.tag())); });
  if (!ready) return ready;

  const auto open = open_problems(*sweep, shard);
  for (const auto& entry : open) {
    if (!warp_tile(sweep->arch, entry.first.type)) {
      return fail(ErrorCode::bad_input, "arch",
                  fmt::format("CK has no {} warp tile for {}. Export the sheet again.",
                              name_of(entry.first.type), name_of(sweep->arch)));
    }
  }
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
