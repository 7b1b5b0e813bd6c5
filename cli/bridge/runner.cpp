#include "cli/bridge/runner.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <optional>
#include <utility>

#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/output_files.hpp"
#include "host/files.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;
using namespace bridge;

constexpr Sizes kSmokeSizes{.m = 256, .n = 256, .k = 256};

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

std::string ending_text(const DriverEnding& ended) {
  if (ended.ending == Ending::complete)
    return ended.workers_lost > 0 ? "finished, but lost a worker" : "finished";
  if (ended.ending == Ending::cut_off) return "left its results unfinished";
  if (ended.ending == Ending::crashed) return fmt::format("crashed ({})", ended.detail);
  return (ended.ending == Ending::timed_out ? "timed out " : "was interrupted ") + ended.detail;
}

void note_progress(const DriverJob& job, std::int64_t seconds, std::optional<std::int64_t>& reached) {
  const std::int64_t interval = isatty(STDERR_FILENO) != 0 ? 10 : 60;
  if (seconds % interval != 0) return;
  if (const auto latest = latest_problem(job.results)) reached = latest;
  print_note(!reached ? fmt::format("{}: no result yet, after {} s.", job.group.name(), seconds)
                      : fmt::format("{}: at shape {} of {}, after {} s.", job.group.name(), *reached + 1,
                                    job.problem_count, seconds));
}

}  // namespace

SweepRunner::SweepRunner(const fs::path& folder, Arch arch, DriverSettings settings, Shard shard)
    : folder_(fs::absolute(folder)), arch_(arch), settings_(std::move(settings)), shard_(shard) {}

Result<void> SweepRunner::smoke_test(Group group) const {
  const DriverJob job = prepare(group, "smoke" + shard_.tag(), {&kSmokeSizes, 1});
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

Result<Ending> SweepRunner::run_group(Group group, std::span<const Sizes> problems,
                                      const std::vector<std::int64_t>& open) const {
  const std::string stem = free_stem(group, open.size() == problems.size());
  std::vector<Sizes> sizes;
  sizes.reserve(open.size());
  for (const std::int64_t index : open) sizes.push_back(problems[static_cast<std::size_t>(index)]);
  DriverJob job = prepare(group, stem, sizes);
  job.results = folder_ / (stem + ".csv");
  const fs::path record = folder_ / (stem + std::string(kRecordEnding));
  write_own_file(record, record_json({.problems = open}));
  print_note(fmt::format("{}: running {} of its {}.", group.name(), with_commas(job.problem_count),
                         count_of(std::ssize(problems), "shape")));

  std::int64_t ticks = 0;
  std::optional<std::int64_t> reached;
  auto ended = run_driver(settings_, job, [&] { note_progress(job, ++ticks, reached); });
  if (!ended) {
    fs::remove(record);
    return fail(ended.error());
  }
  const ResultRows rows = rows_so_far(job.results);
  if (ended->ending == Ending::complete && rows.cut_off) *ended = {.ending = Ending::cut_off};
  write_own_file(record, record_json({.problems = open,
                                      .ending = ended->ending,
                                      .workers_lost = ended->workers_lost,
                                      .trials = std::ssize(rows.trials)}));
  const bool clean = ended->ending == Ending::complete && ended->workers_lost == 0;
  print_note(fmt::format("{}: the driver {}, with {}.{}", group.name(), ending_text(*ended),
                         count_of(std::ssize(rows.trials), "result"),
                         clean ? "" : " See " + job.log.string()));
  return ended->ending;
}

std::string SweepRunner::free_stem(Group group, bool whole) const {
  const std::string first = fmt::format("results_{}{}", group.name(), shard_.tag());
  // The plain name is for the whole group, as a run by hand would have it.
  for (int part = whole || shard_.count > 1 ? 1 : 2;; ++part) {
    std::string stem = part == 1 ? first : fmt::format("{}.part{}", first, part);
    if (!is_taken(folder_ / (stem + ".csv")) && !is_taken(folder_ / (stem + std::string(kRecordEnding))))
      return stem;
  }
}

DriverJob SweepRunner::prepare(Group group, const std::string& stem, std::span<const Sizes> sizes) const {
  DriverJob job{.arch = arch_,
                .group = group,
                .problem_count = std::ssize(sizes),
                .config = folder_ / config_file(arch_, group.type)};
  for (int start = 1;; ++start) {
    const std::string name = start == 1 ? stem : fmt::format("{}.{}", stem, start);
    job.problems = folder_ / "runs" / fmt::format("problems_{}.json", name.substr(name.find('_') + 1));
    job.results = folder_ / "runs" / (name + ".csv");
    job.log = folder_ / "runs" / (name + ".log");
    if (!is_taken(job.problems) && !is_taken(job.results) && !is_taken(job.log)) break;
  }
  write_own_file(job.problems, problems_json(sizes));
  if (!is_taken(job.config)) write_own_file(job.config, config_json(arch_, group.type));
  return job;
}

}  // namespace rooftile::cli
