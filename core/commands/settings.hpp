// What a user asks for, as it was typed. The command line, JSON requests and the rows of a table all fill in
// these and share one reader, so they have the same defaults and the same errors.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/names.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {

// A name is the JSON key and the table's column; with hyphens, it is the option.
enum class Setting : std::uint8_t {
  m,
  n,
  k,
  device,
  sms,
  clock_mhz,
  dram_gbps,
  dtype,
  b_dtype,
  acc_dtype,
  out_dtype,
  layout,
  batch,
  groups,
  scales,
  accumulate,
  family,
  model,
  triton_release,
  form,
  divisible_by_16,
  reserved_shared_bytes,
  split_k,
  pins,
  top,
  portfolio,
  config,
  max_m,
  tokens,
  max_loss,
  target,
  names,
  column_major,
};
constexpr auto enum_names(Setting /*tag*/) {
  return name_list("m", "n", "k", "device", "sms", "clock_mhz", "dram_gbps", "dtype", "b_dtype", "acc_dtype",
                   "out_dtype", "layout", "batch", "groups", "scales", "accumulate", "family", "model",
                   "triton_release", "form", "divisible_by_16", "reserved_shared_bytes", "split_k", "pins",
                   "top", "portfolio", "config", "max_m", "tokens", "max_loss", "target", "names",
                   "column_major");
}

// An empty one was not given.
using Settings = EnumArray<Setting, std::string>;

// Those that change a device's figures, and the same after the device itself.
inline constexpr std::array kOverrideSettings{Setting::sms, Setting::clock_mhz, Setting::dram_gbps};
inline constexpr std::array kDeviceSettings{Setting::device, Setting::sms, Setting::clock_mhz,
                                            Setting::dram_gbps};

// "--b-dtype" for "b_dtype". The keys of any request are spelt so, but for three settings.
std::string option_of(std::string_view key);
std::string option_of(Setting setting);
template <NamedEnum Key>
std::string option_of(Key key) {
  return option_of(name_of(key));
}

// Whether its option takes no value.
constexpr bool is_switch(Setting setting) {
  return setting == Setting::accumulate || setting == Setting::split_k || setting == Setting::portfolio ||
         setting == Setting::column_major;
}

// Sets m, n and k from "4096x4096x4096".
Result<void> set_shape(Settings& settings, std::string_view shape);

// An option and its value, each after a space: " --tp 8". Empty if the value is.
std::string option_words(std::string_view option, std::string_view value);

// The device and its overrides as options, each after a space: " --device h100-sxm --sms 114".
std::string device_words(const Settings& settings);

// The `rooftile rank` command that asks the same, quoted for a shell.
std::string rank_command_line(const Settings& settings);

// Typed values. It keeps the first fault, so that a reader can be written straight through and check once.
class SettingsReader {
 public:
  explicit SettingsReader(const Settings& settings, NumberStyle style = {})
      : settings_(&settings), style_(style) {}

  // Each is null if the setting is absent or at fault. `parse` takes the text and returns a Result.
  template <class Parse>
  auto read(Setting setting, Parse parse) {
    std::optional<typename decltype(parse(std::string_view{}))::value_type> value;
    const std::string_view text = trim((*settings_)[setting]);
    if (text.empty()) return value;
    if (auto parsed = parse(text)) {
      value = *std::move(parsed);
    } else {
      complain(setting, parsed.error().message, parsed.error().code);
    }
    return value;
  }

  template <NamedEnum Enum>
  std::optional<Enum> name(Setting setting) {
    return read(setting,
                [&](std::string_view text) { return parse_name<Enum>(text, std::string(name_of(setting))); });
  }

  std::optional<std::int64_t> integer(Setting setting);
  std::optional<std::int64_t> integer(Setting setting, std::int64_t least, std::int64_t most);
  std::optional<double> real(Setting setting);
  std::optional<bool> boolean(Setting setting);

  void complain(Setting setting, std::string message, ErrorCode code = ErrorCode::bad_input);

  // `value`, unless something was at fault.
  template <class T>
  [[nodiscard]] Result<T> finish(T value) const {
    if (fault_) return fail(*fault_);
    return value;
  }

 private:
  const Settings* settings_;
  NumberStyle style_;
  std::optional<Error> fault_;
};

}  // namespace rooftile
