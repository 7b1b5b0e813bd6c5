// The requests `profile`, which is all that the Devices view shows of one device, and `probe`.
#include <fmt/format.h>

#include "core/base/escapes.hpp"
#include "core/commands/report_parts.hpp"
#include "core/commands/request.hpp"
#include "core/commands/responders.hpp"
#include "core/device/curve.hpp"
#include "core/device/peaks.hpp"
#include "core/device/probed.hpp"
#include "core/device/profile_json.hpp"
#include "core/device/usual.hpp"

namespace rooftile {
namespace {

Json curves_json(const Profile& profile) {
  Json curves = Json::array();
  for (const CacheState cache : all_of<CacheState>()) {
    for (const Access access : all_of<Access>()) {
      Json points = Json::array();
      for (const CurvePoint& point : memory_curve(profile.measurements, access, cache)) {
        points.push_back({{"bytes", point.bytes}, {"bytes_per_s", point.bytes_per_s}});
      }
      curves.push_back(
          {{"access", name_of(access)}, {"cache", name_of(cache)}, {"points", std::move(points)}});
    }
  }
  return curves;
}

Json peaks_json(const Profile& profile) {
  Json peaks = Json::array();
  for (const Peak& peak : measured_peaks(profile)) {
    peaks.push_back({{"figure", name_of(peak.figure)},
                     {"label", peak.label},
                     {"unit", is_arithmetic_peak(peak.figure) ? "ops_per_s" : "bytes_per_s"},
                     {"measured", peak.measured},
                     {"lower_bound", peak.lower_bound},
                     {"datasheet", or_null(peak.datasheet)},
                     {"share", peak.datasheet ? Json(peak.measured / *peak.datasheet) : Json()},
                     {"usual_share", or_null(peak.usual_share)},
                     {"standing", name_of(peak.standing)}});
  }
  return peaks;
}

std::string profile_report(const Profile& profile, const std::string& command_line) {
  const Device effective = effective_device(profile);
  const auto gpu = describe_gpu(effective);
  Json json = opening();
  json["kind"] = profile.device.is_cpu() ? "cpu" : "gpu";
  json["cannot_rank"] = gpu ? Json() : Json(gpu.error().message);
  json["summary"] = health_summary(profile);
  json["warnings"] = measurement_warnings(profile.measurements);
  json["profile"] = profile_json(profile);
  json["peaks"] = peaks_json(profile);
  json["curves"] = curves_json(profile);
  Json& used = json["model_figures"] = Json::object();
  for (const FigureId id : all_of<FigureId>()) {
    if (effective.value(id) != profile.device.value(id)) used[name_of(id)] = *effective.value(id);
  }
  json["command"] = command_line;
  return dump_json(json, JsonLayout::compact);
}

}  // namespace

Result<std::string> answer_profile(const Json& request) {
  std::optional<Error> fault;
  JsonFields fields(request, fault);
  fields.text("command");
  const RequestedDevice device = read_requested_device(fields);
  fields.refuse_others();
  if (fault) return fail(*fault);
  // `devices` takes the device as its argument.
  Settings overrides = device.settings;
  const std::string name = std::exchange(overrides[Setting::device], "");
  return device.overridden().map([&](const Profile& profile) {
    return profile_report(
        profile, fmt::format("rooftile devices {}{}", shell_word(trim(name)), device_words(overrides)));
  });
}

// The core has no clock, threads or driver, so it can measure nothing.
Result<std::string> answer_probe(const Json& request) {
  constexpr std::string_view kReason = "WebAssembly cannot reach a GPU driver, or time a device reliably.";
  std::optional<Error> fault;
  JsonFields fields(request, fault);
  fields.text("command");
  fields.refuse_others();
  if (fault) return fail(*fault);
  Json json = opening();
  json["answer"] = fmt::format("{} Run the probe on the machine itself, and open the profile here.", kReason);
  for (const MeasurementKind kind : all_of<MeasurementKind>()) {
    json["measurements"].push_back(
        {{"kind", name_of(kind)}, {"status", name_of(MeasurementStatus::unsupported)}, {"reason", kReason}});
  }
  json["curves"] = curves_json({});
  json["command"] = "rooftile probe -o profile.json";
  return dump_json(json, JsonLayout::compact);
}

}  // namespace rooftile
