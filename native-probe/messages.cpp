#include "native-probe/messages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/device/profile_json.hpp"
#include "core/io/json_fields.hpp"

namespace rooftile::probe {
namespace {

// Measurements travel inside a profile, so that what arrives is sure to be fit for one. A subject has no
// value yet, and goes as the failure that has no reason.
std::string write_measurements(std::vector<Measurement> measurements) {
  for (Measurement& each : measurements) {
    if (each.status == MeasurementStatus::ok && !each.value) each.status = MeasurementStatus::no_timing;
  }
  return write_profile(
      {.device = {.id = "-", .name = "-", .arch = "-"}, .measurements = std::move(measurements)},
      JsonLayout::compact);
}

Result<std::vector<Measurement>> read_measurements(std::string_view json) {
  return read_profile(json).map([](Profile profile) {
    for (Measurement& each : profile.measurements) {
      if (each.status == MeasurementStatus::no_timing && each.reason.empty())
        each.status = MeasurementStatus::ok;
    }
    return std::move(profile.measurements);
  });
}

// A profile takes only names of one short line, whatever a driver says.
std::string as_name(std::string text) {
  constexpr std::size_t kMaxBytes = 120;
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter >= 0x7f; }, ' ');
  return text.empty() ? "unknown" : text.substr(0, kMaxBytes);
}

Json found_json(const FoundDevice& device) {
  Json reported = Json::object();
  for (const FigureId id : all_of<FigureId>()) {
    const double value = device.facts.reported[id].value_or(0);
    if (std::isfinite(value) && value > 0) reported[name_of(id)] = value;
  }
  return {{"name", as_name(device.facts.name)},
          {"arch", as_name(device.facts.arch)},
          {"reported", reported},
          // A UUID may be raw bytes, which a JSON string would not keep.
          {"identity", fmt::format("{:02x}", fmt::join(device.identity, ""))},
          {"driver", as_name(device.driver)},
          {"notes", device.notes}};
}

FoundDevice read_found(JsonFields& fields) {
  FoundDevice device{.facts = {.name = fields.text("name"), .arch = fields.text("arch")},
                     .identity = fields.optional_text("identity"),
                     .driver = fields.text("driver"),
                     .notes = fields.texts("notes")};
  JsonFields reported = fields.object("reported");
  for (const FigureId id : all_of<FigureId>()) {
    if (reported.has(name_of(id))) device.facts.reported[id] = reported.positive(name_of(id));
  }
  return device;
}

}  // namespace

std::string write_message(const ProbeMessage& message) {
  Json json{{"devices", Json::array()},
            {"measurements", write_measurements(message.measurements)},
            {"pool_bytes", message.pool_bytes},
            {"needs_new_process", message.needs_new_process}};
  for (const FoundDevice& device : message.devices) json["devices"].push_back(found_json(device));
  if (const auto& error = message.error)
    json["error"] = {{"code", name_of(error->code)}, {"message", error->message}};
  return dump_json(json, JsonLayout::compact);
}

Result<ProbeMessage> read_message(std::string_view line) {
  const auto document = parse_json(line);
  if (!document) return fail(document.error());
  std::optional<Error> flaw;
  JsonFields fields(**document, flaw);
  ProbeMessage message{.pool_bytes = fields.count("pool_bytes"),
                       .needs_new_process = fields.flag("needs_new_process")};
  for (JsonFields& item : fields.objects("devices")) message.devices.push_back(read_found(item));
  if (fields.has("error")) {
    JsonFields error = fields.object("error");
    message.error = Error{.code = error.name<ErrorCode>("code"), .message = error.text("message")};
  }
  auto measurements = read_measurements(fields.text("measurements"));
  if (flaw) return fail(*flaw);
  if (!measurements) return fail(measurements.error());
  message.measurements = std::move(*measurements);
  return message;
}

}  // namespace rooftile::probe
