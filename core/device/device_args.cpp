#include "core/device/device_args.hpp"

#include "core/base/strings.hpp"

namespace rooftile {

FieldValue device_value(Arg<DeviceSource>& arg, std::string_view file_name) {
  const auto take_profile = [&arg, file_name](std::string_view json) -> Result<void> {
    arg = {DeviceSource{.profile_json = std::string(json)}, std::string(file_name)};
    return {};
  };
  FieldValue value =
      parsed_value(arg, [](const FieldText& typed) { return DeviceSource{.name = std::string(typed.text)}; });
  value.schema = R"({"type": ["string", "object"], "tsType": "string | object",
      "description": "A catalogue id, or a profile as an object or as its text"})";
  value.read_json = [take_profile, read = value.read_text](JsonFields& json, std::string_view key) {
    const std::string text = json.has_object(key) ? json.as_json(key) : json.as_typed(key);
    return contains(text, "{") ? take_profile(text) : read({.text = trim(text)});
  };
  return value;
}

FieldValue dtype_value(Arg<DType>& arg) {
  FieldValue value =
      parsed_value(arg, [](const FieldText& typed) { return parse_dtype(typed.text, typed.name); });
  value.choices = kNames<DType>;
  return value;
}

void OverrideArgs::add_fields(FieldTable& table) {
  table.group = "Device";
  table.add("sms", integer_value(sms), "N", "Use this many SMs or compute units");
  table.add("clock_mhz", real_value(clock_mhz), "MHZ", "Use this clock");
  table.add("dram_gbps", real_value(dram_gbps), "GB/S", "Use this memory bandwidth");
}

Overrides OverrideArgs::overrides() const {
  Overrides overrides{.sms = sms.value};
  if (clock_mhz) overrides.clock_hz = *clock_mhz * 1e6;
  if (dram_gbps) overrides.dram_bytes_per_s = *dram_gbps * 1e9;
  return overrides;
}

void DeviceArgs::add_fields(FieldTable& table) {
  table.group = "Device";
  table
      .add("device", device_value(source), "DEVICE",
           "An id from `rooftile devices`, a profile file or a link (required)")
      .spelt("-d,--device");
  changes.add_fields(table);
}

}  // namespace rooftile
