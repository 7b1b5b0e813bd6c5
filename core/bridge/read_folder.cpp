// A sweep's folder, with every run that was made in it.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

#include "core/bridge/sweep_files.hpp"
#include "core/io/json.hpp"
#include "core/io/json_fields.hpp"
#include "core/io/numbers.hpp"

namespace rooftile::bridge {
namespace {

constexpr std::size_t kMaxRecordBytes = std::size_t{16} << 20;
constexpr std::string_view kResultsOpening = "results_";

// Without its folders, which may name a user.
std::string_view base_name(const InputFile& file) {
  return std::string_view(file.name).substr(file.name.rfind('/') + 1);
}

template <class Read>
Result<void> read_json(const InputFile& file, Read read) {
  const Error too_long{.code = ErrorCode::limit_exceeded, .message = "It is over the limit of 16 MiB."};
  const auto json =
      file.open_text()
          .and_then([&](TextSource source) { return read_all(source, kMaxRecordBytes, too_long); })
          .and_then(parse_lenient_json);
  if (!json) return fail(file.blame(json.error()));
  std::optional<Error> fault;
  JsonFields fields(**json, fault);
  if (fields.count("schema_version") != kSchemaVersion)
    fields.complain("schema_version", "is newer than this release. Update Rooftile.");
  read(fields);
  if (fault) return fail(file.blame(*fault));
  return {};
}

Result<RunRecord> read_record(const InputFile& file, std::int64_t problems) {
  RunRecord record;
  const auto read = [&](JsonFields& fields) {
    record = {.ending = fields.name<Ending>("ending"),
              .workers_lost = fields.count("workers_lost"),
              .trials = fields.count("trials")};
    const std::string list = fields.text("problems");
    for (const auto word : std::views::split(list, ' ')) {
      const std::int64_t index = parse_integer({word.begin(), word.end()}, "problems").value_or(-1);
      if (index < 0 || index >= problems)
        return fields.complain("problems",
                               "names one that the index lacks, so it is of another sweep. Move it away.");
      record.problems.push_back(index);
    }
  };
  return read_json(file, read).map([&] { return record; });
}

// The two files of one start of the driver. Either may be missing.
struct RunFiles {
  const InputFile* results = nullptr;
  const InputFile* record = nullptr;
};

Result<Run> read_run(const RunFiles& files, Group group, std::span<const Sizes> problems,
                     std::string_view suffix) {
  auto rows = files.results != nullptr ? read_results(*files.results) : ResultRows{.cut_off = true};
  if (!rows) return fail(rows.error());
  // With no record it was made by hand, unless its name is that of a shard or a part, which lost its record.
  const bool is_piece = suffix.starts_with(".shard") || suffix.starts_with(".part");
  Run run{.group = group,
          .problems = std::vector<std::int64_t>(problems.size()),
          .ending = is_piece ? Ending::cut_off : Ending::complete};
  std::iota(run.problems.begin(), run.problems.end(), 0);
  if (files.record != nullptr) {
    auto record = read_record(*files.record, std::ssize(problems));
    if (!record) return fail(record.error());
    const bool redone_by_hand =
        suffix.empty() && record->ending != Ending::running && std::ssize(rows->trials) > record->trials;
    if (!redone_by_hand) {
      run = {.group = group,
             .problems = std::move(record->problems),
             .ending = record->ending,
             .workers_lost = record->workers_lost};
      rows->cut_off = rows->cut_off || std::ssize(rows->trials) < record->trials;
    }
  }
  if (rows->cut_off && run.ending == Ending::complete) run.ending = Ending::cut_off;

  run.trials = std::move(rows->trials);
  for (std::size_t i = 0; i < run.trials.size(); ++i) {
    std::int64_t& index = run.trials[i].problem_idx;
    const bool listed = index >= 0 && index < std::ssize(run.problems);
    const std::int64_t in_group = listed ? run.problems[static_cast<std::size_t>(index)] : 0;
    if (!listed || problems[static_cast<std::size_t>(in_group)] != rows->sizes[i]) {
      return fail(files.results->blame(
          {.message = fmt::format("Its problem {} is {}, which is not what the index has. It is of another "
                                  "sheet, or has lost its {} file. Move it away, or restore that.",
                                  index, rows->sizes[i].text(), kRecordEnding)}));
    }
    index = in_group;
  }
  return run;
}

// By the name that they share: "results_bf16_rcr.shard0of4".
Result<std::map<std::string_view, RunFiles>> pair_up(std::span<const InputFile> files) {
  std::map<std::string_view, RunFiles> runs;
  for (const InputFile& file : files) {
    const std::string_view name = base_name(file);
    const bool is_record = name.ends_with(kRecordEnding);
    if (!name.starts_with(kResultsOpening) || !(is_record || name.ends_with(".csv"))) continue;
    RunFiles& run = runs[name.substr(0, is_record ? name.size() - kRecordEnding.size() : name.rfind('.'))];
    const InputFile*& slot = is_record ? run.record : run.results;
    if (slot != nullptr)
      return fail(file.blame({.message = "Two files have this name. Give the folder of one sweep."}));
    slot = &file;
  }
  return runs;
}

}  // namespace

Result<Sweep> read_folder(std::span<const InputFile> files) {
  const auto index = std::ranges::find(files, kIndexFile, base_name);
  if (index == files.end()) {
    return fail(ErrorCode::bad_input, "",
                fmt::format("There is no {}. Give the whole folder that `rooftile bridge export` wrote.",
                            kIndexFile));
  }
  auto shapes = read_index(*index);
  if (!shapes) return fail(shapes.error());
  Sweep sweep{.shapes = *std::move(shapes), .source = Source::folder};
  if (const auto manifest = std::ranges::find(files, kManifestFile, base_name); manifest != files.end()) {
    const auto read =
        read_json(*manifest, [&](JsonFields& fields) { sweep.arch = fields.name<Arch>("arch"); });
    if (!read) return fail(read.error());
  } else {
    sweep.notes.push_back(fmt::format("There is no {}, so the architecture is taken to be {}.", kManifestFile,
                                      name_of(sweep.arch)));
  }

  const auto pairs = pair_up(files);
  if (!pairs) return fail(pairs.error());
  const Problems problems = problems_of(sweep.shapes);
  for (const auto& pair : *pairs) {
    const std::string_view name = pair.first.substr(kResultsOpening.size());
    const auto group = std::ranges::find_if(
        problems, [&](const auto& entry) { return name.starts_with(entry.first.name()); });
    if (group == problems.end()) {
      sweep.warnings.push_back(
          fmt::format("{} is of no group in the index, and is left out.", quote(pair.first)));
      continue;
    }
    auto run = read_run(pair.second, group->first, group->second, name.substr(group->first.name().size()));
    if (!run) return fail(run.error());
    sweep.runs.push_back(*std::move(run));
  }
  return sweep;
}

}  // namespace rooftile::bridge
