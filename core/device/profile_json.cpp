#include "core/device/profile_json.hpp"

#include <fmt/format.h>

#include <algorithm>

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

constexpr json::Table<Figure> kKnownFigureJson{
    "",
    {{"value", [](auto& figure) { return json::PlainNumber{std::get<Known>(figure).value}; }},
     {"origin", [](auto& figure) { return std::get<Known>(figure).origin; }},
     {"source", [](auto& figure) { return std::get<Known>(figure).source; }}}};

constexpr json::Table<Figure> kAbsentFigureJson{
    "",
    {{"absent", [](auto& figure) { return std::get<Absent>(figure).kind; }},
     {"reason", [](auto& figure) { return std::get<Absent>(figure).reason; }}}};

constexpr json::Table<Figure> kFigureJson{
    "Figure",
    {{json::kEither, [](auto& figure) { return std::holds_alternative<Known>(figure); }, kKnownFigureJson,
      kAbsentFigureJson}}};

auto given_figures(const Device& device) {
  return json::by_name<FigureId>(
      [&](FigureId id) { return json::omit_unless(device.figures[id] != Figure{}, device.figures[id]); });
}

constexpr json::Table<Device> kProfileDeviceJson{
    "",
    {{"id", [](auto& device) { return device.id; }},
     {"name", [](auto& device) { return device.name; }},
     {"arch", [](auto& device) { return device.arch; }},
     {"aliases", [](auto& device) { return device.aliases; }},
     {"driver_name", [](auto& device) { return device.driver_name; }},
     {"figures", [](auto& device) { return given_figures(device); }, kFigureJson}}};

constexpr json::Table<MemoryPattern> kMemoryPatternJson{
    "",
    {{"access", [](auto& memory) { return memory.access; }},
     {"cache", [](auto& memory) { return memory.cache; }},
     {"working_set_bytes", [](auto& memory) { return memory.working_set_bytes; }},
     {"space",
      [](auto& memory) { return json::omit_unless(memory.space != MemorySpace::global, memory.space); }}}};

constexpr json::Table<SampleSummary> kSampleSummaryJson{
    "", {{"samples", [](auto& samples) { return samples.count; }}, {"spread", [](auto& samples) {
                                                                      return samples.relative_spread;
                                                                    }}}};

constexpr json::Table<Calibration> kCalibrationJson{
    "",
    {{"model_version", [](auto& calibration) { return calibration.model_version; }},
     {"family", [](auto& calibration) { return calibration.family; }},
     {"timings", [](auto& calibration) { return calibration.timings; }},
     {"constants", [](auto& calibration) -> auto& { return calibration.constants; }}}};

constexpr json::Table<ProbeRun> kProbeRunJson{"",
                                              {{"backend", [](auto& run) { return run.backend; }},
                                               {"driver", [](auto& run) { return run.driver; }},
                                               {"version", [](auto& run) { return run.version; }},
                                               {"quick", [](auto& run) { return run.quick; }},
                                               {"notes", [](auto& run) { return run.notes; }}}};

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

constexpr json::Table<Measurement> kMeasurementJson{
    "Measurement",
    {{"kind", [](auto& made) { return made.kind; }},
     {"status", [](auto& made) { return made.status; }},
     {"value", [](auto& made) { return json::omit_null(made.value); }},
     {"reason", [](auto& made) { return json::omit_empty(made.reason); }},
     {"dtype", [](auto& made) { return json::omit_null(made.dtype); }},
     {json::kInline, [](auto& made) { return json::omit_null(made.memory); }, kMemoryPatternJson},
     {"acc_dtype", [](auto& made) { return json::omit_null(made.acc_dtype); }},
     {"instruction", [](auto& made) { return json::omit_empty(made.instruction); }},
     {"launch_shape", [](auto& made) { return json::omit_empty(made.launch_shape); }},
     {json::kInline, [](auto& made) { return json::omit_null(made.samples); }, kSampleSummaryJson},
     {"lower_bound", [](auto& made) { return json::omit_unless(made.lower_bound, true); }}}};

constexpr json::Table<Profile> kProfileJson{
    "Profile",
    {{"schema_version", [](auto&) { return kSchemaVersion; }},
     {"device", [](auto& profile) -> auto& { return profile.device; }, kProfileDeviceJson},
     {"measurements", [](auto& profile) -> auto& { return profile.measurements; }, kMeasurementJson},
     {"calibrations", [](auto& profile) -> auto& { return profile.calibrations; }, kCalibrationJson},
     {"probe", [](auto& profile) { return json::omit_null(profile.probe); }, kProbeRunJson}}};

std::string write_profile(const Profile& profile, JsonLayout layout) {
  return kProfileJson.text(profile, layout);
}

}  // namespace rooftile
