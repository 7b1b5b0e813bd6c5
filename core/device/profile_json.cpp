#include "core/device/profile_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/device/amount.hpp"
#include "core/io/json_fields.hpp"

namespace rooftile {
namespace {

// Names end up in terminals and in the comments of exported code, where a line break would become code.
void check_name(JsonFields& fields, std::string_view key, std::string_view name) {
  constexpr std::size_t kMaxNameBytes = 200;
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7f; };
  if (name.empty() || name.size() > kMaxNameBytes || std::ranges::any_of(name, is_control)) {
    fields.complain(key, fmt::format("must be one line of 1 to {} bytes.", kMaxNameBytes));
  }
}

std::string read_name(JsonFields& fields, std::string_view key) {
  std::string name = fields.text(key);
  check_name(fields, key, name);
  return name;
}

std::string read_optional_name(JsonFields& fields, std::string_view key) {
  std::string name = fields.optional_text(key);
  if (!name.empty()) check_name(fields, key, name);
  return name;
}

double read_value(JsonFields& fields) {
  const double value = fields.positive("value");
  if (value < kLeastAmount || value > kMostAmount) {
    fields.complain("value", fmt::format("is {:g}, which no device has. It must be from {:g} to {:g}.", value,
                                         kLeastAmount, kMostAmount));
  }
  return value;
}

Figure read_figure(JsonFields fields) {
  Figure figure;
  if (fields.has("absent")) {
    figure = Absent{.kind = fields.name<Absence>("absent"), .reason = fields.text("reason")};
    if (fields.has("value"))
      fields.complain("value", "is given for a figure that is absent. Keep one of the two.");
  } else {
    figure = Known{.value = read_value(fields),
                   .origin = fields.name<Origin>("origin"),
                   .source = fields.text("source")};
  }
  fields.refuse_others();
  return figure;
}

Device read_device(JsonFields fields) {
  Device device{.id = read_name(fields, "id"),
                .name = read_name(fields, "name"),
                .arch = read_name(fields, "arch"),
                .aliases = fields.texts("aliases"),
                .driver_name = read_optional_name(fields, "driver_name")};
  for (const std::string& alias : device.aliases) check_name(fields, "aliases", alias);
  JsonFields figures = fields.object("figures");
  for (const FigureId id : all_of<FigureId>()) {
    if (figures.has(name_of(id))) device.figures[id] = read_figure(figures.object(name_of(id)));
  }
  figures.refuse_others();
  fields.refuse_others();
  return device;
}

Measurement read_measurement(JsonFields& fields) {
  Measurement measurement{.kind = fields.name<MeasurementKind>("kind"),
                          .status = fields.name<MeasurementStatus>("status"),
                          .reason = fields.optional_text("reason")};
  if (measurement.status == MeasurementStatus::ok || fields.has("value")) {
    // An implausible one is shown, and never used.
    measurement.value =
        measurement.status == MeasurementStatus::ok ? read_value(fields) : fields.positive("value");
    if (measurement.status != MeasurementStatus::ok && measurement.status != MeasurementStatus::implausible) {
      fields.complain("value", "is given for a measurement that was not made. Remove it.");
    }
  }
  if (measurement.kind == MeasurementKind::memory) {
    measurement.memory = {.access = fields.name<Access>("access"),
                          .cache = fields.name<CacheState>("cache"),
                          .working_set_bytes = fields.count("working_set_bytes")};
    fields.positive("working_set_bytes");
    if (fields.has("space")) measurement.memory->space = fields.name<MemorySpace>("space");
  }
  if (fields.has("dtype")) measurement.dtype = fields.name<DType>("dtype");
  if (fields.has("acc_dtype")) measurement.acc_dtype = fields.name<DType>("acc_dtype");
  measurement.instruction = read_optional_name(fields, "instruction");
  measurement.launch_shape = read_optional_name(fields, "launch_shape");
  if (fields.has("samples") || fields.has("spread")) {
    measurement.samples = {.count = fields.count("samples"), .relative_spread = fields.number("spread")};
    if (measurement.samples->relative_spread < 0) fields.complain("spread", "must not be negative.");
  }
  measurement.lower_bound = fields.flag("lower_bound");
  fields.refuse_others();
  return measurement;
}

ProbeRun read_probe_run(JsonFields fields) {
  ProbeRun run{.backend = fields.name<BackendKind>("backend"),
               .driver = read_optional_name(fields, "driver"),
               .version = fields.count("version"),
               .quick = fields.flag("quick"),
               .notes = fields.texts("notes")};
  fields.refuse_others();
  return run;
}

Calibration read_calibration(JsonFields& fields) {
  Calibration calibration{.model_version = read_name(fields, "model_version"),
                          .family = read_name(fields, "family"),
                          .timings = fields.count("timings")};
  JsonFields constants = fields.object("constants");
  for (const std::string& key : constants.keys()) calibration.constants[key] = constants.number(key);
  fields.refuse_others();
  return calibration;
}

// A count is written as 132, not 132.0.
Json plain_number(double value) {
  const bool whole = value == std::floor(value) && std::abs(value) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json device_json(const Device& device) {
  Json figures = Json::object();
  for (const FigureId id : all_of<FigureId>()) {
    if (const auto* known = std::get_if<Known>(&device.figures[id])) {
      figures[name_of(id)] = {{"value", plain_number(known->value)},
                              {"origin", name_of(known->origin)},
                              {"source", known->source}};
    } else if (const auto& absent = std::get<Absent>(device.figures[id]); absent != Absent{}) {
      figures[name_of(id)] = {{"absent", name_of(absent.kind)}, {"reason", absent.reason}};
    }
  }
  return {{"id", device.id},
          {"name", device.name},
          {"arch", device.arch},
          {"aliases", device.aliases},
          {"driver_name", device.driver_name},
          {"figures", figures}};
}

Json measurement_json(const Measurement& measurement) {
  Json json{{"kind", name_of(measurement.kind)}, {"status", name_of(measurement.status)}};
  if (measurement.value) json["value"] = *measurement.value;
  if (!measurement.reason.empty()) json["reason"] = measurement.reason;
  if (measurement.dtype) json["dtype"] = name_of(*measurement.dtype);
  if (const auto& memory = measurement.memory) {
    json["access"] = name_of(memory->access);
    json["cache"] = name_of(memory->cache);
    json["working_set_bytes"] = memory->working_set_bytes;
    if (memory->space != MemorySpace::global) json["space"] = name_of(memory->space);
  }
  if (measurement.acc_dtype) json["acc_dtype"] = name_of(*measurement.acc_dtype);
  if (!measurement.instruction.empty()) json["instruction"] = measurement.instruction;
  if (!measurement.launch_shape.empty()) json["launch_shape"] = measurement.launch_shape;
  if (const auto& samples = measurement.samples) {
    json["samples"] = samples->count;
    json["spread"] = samples->relative_spread;
  }
  if (measurement.lower_bound) json["lower_bound"] = true;
  return json;
}

}  // namespace

Error profile_too_long() {
  return {.code = ErrorCode::limit_exceeded, .message = "This is over the limit of 1 MiB for a profile."};
}

Result<Profile> read_profile(std::string_view json) {
  if (json.size() > kMaxProfileBytes) return fail(profile_too_long());
  const auto document = parse_json(json);
  if (!document) return fail(document.error());

  std::optional<Error> fault;
  JsonFields fields(**document, fault);
  if (const std::int64_t version = fields.count("schema_version"); version != kSchemaVersion) {
    fields.complain(
        "schema_version",
        fmt::format("is {}, but this release reads version {}. Update Rooftile.", version, kSchemaVersion));
  }
  Profile profile{.device = read_device(fields.object("device"))};
  for (JsonFields& item : fields.objects("measurements"))
    profile.measurements.push_back(read_measurement(item));
  for (JsonFields& item : fields.objects("calibrations"))
    profile.calibrations.push_back(read_calibration(item));
  if (fields.has("probe")) profile.probe = read_probe_run(fields.object("probe"));
  fields.refuse_others();
  if (fault) return fail(*fault);
  return profile;
}

Json profile_json(const Profile& profile) {
  Json json{{"schema_version", kSchemaVersion},
            {"device", device_json(profile.device)},
            {"measurements", Json::array()},
            {"calibrations", Json::array()}};
  for (const Measurement& measurement : profile.measurements) {
    json["measurements"].push_back(measurement_json(measurement));
  }
  for (const Calibration& calibration : profile.calibrations) {
    json["calibrations"].push_back({{"model_version", calibration.model_version},
                                    {"family", calibration.family},
                                    {"timings", calibration.timings},
                                    {"constants", calibration.constants}});
  }
  if (const auto& run = profile.probe) {
    json["probe"] = {{"backend", name_of(run->backend)},
                     {"driver", run->driver},
                     {"version", run->version},
                     {"quick", run->quick},
                     {"notes", run->notes}};
  }
  return json;
}

std::string write_profile(const Profile& profile, JsonLayout layout) {
  return dump_json(profile_json(profile), layout);
}

}  // namespace rooftile
