// The "diagnose" request.
#include <algorithm>
#include <span>
#include <utility>

#include "core/commands/diagnose/digest.hpp"
#include "core/commands/diagnose/report.hpp"
#include "core/commands/request.hpp"
#include "core/commands/responders.hpp"

namespace rooftile {

Result<std::string> answer_diagnose(const Json& request, std::span<const InputFile> streamed) {
  std::optional<Error> fault;
  JsonFields fields(request, fault);
  fields.text("command");
  const RequestedDevice device = read_requested_device(fields);
  DiagnoseQuery query{.files = requested_files(fields, streamed)};
  for (const DiagnoseSetting setting : all_of<DiagnoseSetting>()) {
    query.settings[setting] = fields.as_typed(name_of(setting));
  }
  // The host streams one list of files, whose last ones are the baseline's.
  const std::int64_t baseline_files = fields.has("baseline_files") ? fields.count("baseline_files") : 0;
  if (baseline_files > std::ssize(query.files))
    fields.complain("baseline_files", "is more than the files given.");
  if (fields.has("digest")) read_digest(fields.object("digest"), query);
  fields.refuse_others();
  if (fault) return fail(*fault);

  const auto split = query.files.end() - static_cast<std::ptrdiff_t>(baseline_files);
  query.baseline_files.assign(split, query.files.end());
  query.files.erase(split, query.files.end());
  if (device.given()) {
    auto profile = device.overridden();
    if (!profile) return fail(profile.error());
    query.device = *std::move(profile);
  }
  return run_diagnosis(query).map([](const DiagnosisReport& report) {
    return diagnosis_json(report, JsonLayout::compact, SharingParts::with);
  });
}

}  // namespace rooftile
