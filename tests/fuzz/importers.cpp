// The files that other programs write, and the reports that are made of them.
#include <fmt/format.h>

#include <map>

#include "core/calibrate/evaluate.hpp"
#include "core/commands/answer.hpp"
#include "core/commands/bridge/report.hpp"
#include "core/commands/diagnose/digest.hpp"
#include "core/commands/diagnose/report.hpp"
#include "core/commands/diagnose/request.hpp"
#include "core/commands/rank/request.hpp"
#include "core/commands/score/score.hpp"
#include "core/commands/workload/input.hpp"
#include "core/device/catalogue.hpp"
#include "core/importers/recognise.hpp"
#include "core/importers/timings/timings.hpp"
#include "tests/fuzz/target.hpp"

namespace rooftile::fuzz {
namespace {

// Writing a report costs far more than reading a file, so one input in this many goes on to that.
constexpr std::size_t kReportEvery = 4;

bool gets_report(std::string_view input) {
  return input.size() % kReportEvery == 0 || !part_named(input, "--report").empty();
}

const Estimator& estimator_of(const Profile& device) {
  static std::map<const Profile*, Estimator> made;
  if (!made.contains(&device)) made.emplace(&device, value_of(builtin_estimator(device)));
  return made.at(&device);
}

void check_sweep(bridge::Sweep sweep, std::string_view input) {
  const bridge::Report report = bridge::make_report(std::move(sweep));
  std::string json;
  write_report_json(report, 3, {}, false, JsonLayout::compact, [&](std::string_view text) { json += text; });
  check_report(json, input);
  master_csv(report.sweep);
}

void check_sheet(const InputFile& sheet, std::string_view input) {
  const auto sweep = bridge::read_sheet(sheet, {.shapes = {.tokens = {3}}});
  if (!succeeded(sweep)) return;
  std::vector<InputFile> folder;
  for (auto& [name, text] : export_files(*sweep)) folder.push_back(memory_file(name, std::move(text)));
  bridge::Sweep again = value_of(bridge::read_folder(folder));
  require(problems_of(again.shapes) == problems_of(sweep->shapes), "An exported sweep reads back.");
  check_sweep(std::move(again), input);
}

}  // namespace

void fuzz_profilers(std::string_view input) {
  DiagnoseQuery query{.default_top = 2};
  if (const Profile* device = device_of(input)) query.device = *device;
  for (InputFile& file : files_of(input))
    (file.name.starts_with("before") ? query.baseline_files : query.files).push_back(std::move(file));
  const auto report = run_diagnosis(query);
  if (!succeeded(report) || !gets_report(input)) return;
  check_report(diagnosis_json(*report, JsonLayout::compact, SharingParts::with), input);

  const auto digest = value_of(parse_json(digest_json(*report)));
  std::optional<Error> fault;
  DiagnoseQuery shared{.device = query.device, .default_top = 0};
  read_digest(JsonFields(*digest, fault), shared);
  require(!fault, "A shared diagnosis opens.", fault ? fault->message : "");
  value_of(run_diagnosis(shared));
}

void fuzz_workloads(std::string_view input) {
  static const WorkloadQuery usual =
      value_of(read_workload_query(builtin_catalogue().front(), std::nullopt, {}));
  WorkloadQuery query = usual;
  query.shapes.tokens = {5};
  query.shapes.tensor_parallel = input.size() % 3 == 0 ? 2 : 1;
  query.shapes.column_major = query.shapes.unfused = input.size() % 5 == 0;
  const auto files = files_of(input);
  const auto workload = read_workload(files, query);
  if (!succeeded(workload)) return;
  require(!workload->shapes.empty(), "A workload has shapes.");
  for (const WorkShape& shape : workload->shapes)
    require(validate(shape.problem).has_value() && shape.calls > 0, "A shape is valid, and is called.");
  if (gets_report(input)) check_sheet(files.front(), input);
}

void fuzz_tables(std::string_view input) {
  const auto files = files_of(input);
  if (files.empty()) return;
  if (files.size() > 1) {
    if (auto sweep = bridge::read_folder(files); succeeded(sweep)) check_sweep(*std::move(sweep), input);
    return;
  }
  auto source = files.front().open_text();
  if (!succeeded(source)) return;
  recognise_kinds(source->opening());
  const Estimator& estimator = estimator_of(any_device(input));
  const auto timings = import_timings(*source, {}, estimator.gpu);
  if (succeeded(timings)) require(!timings->timings.empty(), "A file of timings has some.");
  if (!gets_report(input)) return;
  if (timings) succeeded(evaluate(estimator, timings->timings));
  source = files.front().open_text();
  succeeded(score_table(*source, {}, estimator));
}

// The first part is the request, and the others are its files.
void fuzz_requests(std::string_view input) {
  const auto files = files_of(input);
  if (files.empty()) return;
  check_report(answer_json_with_files(parts_of(input).front().text, std::span(files).subspan(1)), input);
}

}  // namespace rooftile::fuzz
