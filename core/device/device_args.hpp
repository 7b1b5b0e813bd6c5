// The fields of a request that name a device, change its figures, or name a type.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/io/field_table.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile {

// What the host finds by name, or a profile that came in a JSON request.
struct DeviceSource {
  std::string name;
  std::string profile_json;

  bool operator==(const DeviceSource&) const = default;
};

inline Arg<DeviceSource> device_arg(const std::string& name) { return {DeviceSource{.name = name}, name}; }

// The echoed command gives a request's own profile as `file_name`.
FieldValue device_value(Arg<DeviceSource>& arg, std::string_view file_name = "profile.json");

// It takes the spellings of other tools too.
FieldValue dtype_value(Arg<DType>& arg);

struct OverrideArgs {
  Arg<std::int64_t> sms;
  Arg<double> clock_mhz;
  Arg<double> dram_gbps;

  void add_fields(FieldTable& table);

  [[nodiscard]] Overrides overrides() const;
};

struct DeviceArgs {
  Arg<DeviceSource> source;
  OverrideArgs changes;

  void add_fields(FieldTable& table);

  // `stored` with the overrides.
  [[nodiscard]] Result<Profile> apply(const Profile& stored) const {
    return apply_overrides(stored, changes.overrides());
  }
};

}  // namespace rooftile
