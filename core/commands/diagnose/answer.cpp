// The request `diagnose`.
#include <utility>

#include "core/commands/diagnose/digest.hpp"
#include "core/commands/diagnose/report.hpp"
#include "core/commands/request.hpp"

namespace rooftile {
namespace {

struct DiagnoseRequest {
  DiagnoseQuery query;
  FileArgs inputs;
  Arg<std::int64_t> baseline_files;

  void add_fields(FieldTable& table) {
    query.args.add_fields(table);
    inputs.add_fields(table);
    table.add_key("baseline_files", integer_value(baseline_files, 0, kMaxJsonInteger),
                  "How many of the last files are the baseline's");
    const auto read = [this](JsonFields& json, std::string_view key) {
      read_digest(json.object(key), query);
      return Result<void>();
    };
    table.add_key("digest", {.read_json = read, .schema = R"({"type": "object", "tsType": "object"})"},
                  "That of a report, in place of the files");
  }
};

Result<std::string> answer_diagnose(const DiagnoseRequest& request, const Host& host) {
  DiagnoseQuery query = request.query;
  const std::vector<InputFile> files = request.inputs.all(host);
  if (request.baseline_files.value_or(0) > std::ssize(files))
    return fail(ErrorCode::bad_input, "baseline_files", "baseline_files is more than the files given.");
  const auto split = files.end() - static_cast<std::ptrdiff_t>(request.baseline_files.value_or(0));
  query.files.assign(files.begin(), split);
  query.baseline_files.assign(split, files.end());
  if (query.args.device.source) {
    auto profile = find_overridden(query.args.device);
    if (!profile) return fail(profile.error());
    query.device = *std::move(profile);
  }
  return run_diagnosis(query).map([](const DiagnosisReport& report) {
    return diagnosis_json(report, JsonLayout::compact, SharingParts::with);
  });
}

}  // namespace

CommandFolder diagnose_folder() {
  return {{json_command<DiagnoseRequest, answer_diagnose>("diagnose", "DiagnoseSettings")},
          diagnose_reports()};
}

}  // namespace rooftile
