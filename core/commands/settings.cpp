#include "core/commands/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/base/escapes.hpp"

namespace rooftile {
namespace {

// Spelling these out would only lengthen a command.
constexpr std::array<std::pair<Setting, std::string_view>, 7> kPlainDefaults{{
    {Setting::layout, "rc"},
    {Setting::batch, "1"},
    {Setting::groups, "1"},
    {Setting::scales, "none"},
    {Setting::model, "physical"},
    {Setting::form, "plain"},
    {Setting::reserved_shared_bytes, "0"},
}};

}  // namespace

std::string option_of(std::string_view key) {
  std::string option = fmt::format("--{}", key);
  std::ranges::replace(option, '_', '-');
  return option;
}

std::string option_of(Setting setting) {
  if (setting == Setting::pins) return "--pin";
  if (setting == Setting::config) return "--why-not";
  if (setting == Setting::target) return "--export";
  return option_of(name_of(setting));
}

Result<void> set_shape(Settings& settings, std::string_view shape) {
  std::vector<std::string> sizes(1);
  for (std::string_view rest = shape; !rest.empty();) {
    const std::size_t length = rest.starts_with("×") ? std::string_view("×").size() : 1;
    if (length > 1 || rest[0] == 'x' || rest[0] == 'X' || rest[0] == '*') {
      sizes.emplace_back();
    } else {
      sizes.back() += rest[0];
    }
    rest.remove_prefix(length);
  }
  if (sizes.size() != 3) {
    return fail(ErrorCode::bad_input, "shape",
                fmt::format("The shape {} is not three sizes. Write MxNxK, such as 4096x4096x4096{}.",
                            quote(shape), sizes.size() == 4 ? ", and give a batch with --batch" : ""));
  }
  settings[Setting::m] = sizes[0];
  settings[Setting::n] = sizes[1];
  settings[Setting::k] = sizes[2];
  return {};
}

std::string option_words(std::string_view option, std::string_view value) {
  value = trim(value);
  return value.empty() ? "" : fmt::format(" {} {}", option, shell_word(value));
}

std::string device_words(const Settings& settings) {
  std::string words;
  for (const Setting setting : kDeviceSettings) words += option_words(option_of(setting), settings[setting]);
  return words;
}

std::string rank_command_line(const Settings& settings) {
  SettingsReader read(settings);
  const auto size = [&](Setting setting) { return read.integer(setting).value_or(0); };
  std::string line =
      fmt::format("rooftile rank {}x{}x{}", size(Setting::m), size(Setting::n), size(Setting::k));
  for (const Setting setting : all_of<Setting>()) {
    const std::string_view text = trim(settings[setting]);
    const bool is_default =
        std::ranges::find(kPlainDefaults, std::pair(setting, text)) != kPlainDefaults.end();
    const bool is_option =
        setting > Setting::k && setting != Setting::max_m && setting != Setting::column_major;
    if (text.empty() || is_default || !is_option) continue;
    if (!is_switch(setting)) {
      line += option_words(option_of(setting), text);
    } else if (read.boolean(setting).value_or(false)) {
      line += " " + option_of(setting);
    } else if (setting == Setting::portfolio) {
      line += " --no-portfolio";
    }
  }
  return line;
}

std::optional<std::int64_t> SettingsReader::integer(Setting setting) {
  return read(setting, [&](std::string_view text) { return parse_integer(text, name_of(setting), style_); });
}

std::optional<std::int64_t> SettingsReader::integer(Setting setting, std::int64_t least, std::int64_t most) {
  const auto value = integer(setting);
  if (!value || (*value >= least && *value <= most)) return value;
  complain(setting, fmt::format("{} is {}. Give a whole number from {} to {}.", name_of(setting),
                                with_commas(*value), with_commas(least), with_commas(most)));
  return std::nullopt;
}

std::optional<double> SettingsReader::real(Setting setting) {
  return read(setting, [&](std::string_view text) { return parse_real(text, name_of(setting), style_); });
}

std::optional<bool> SettingsReader::boolean(Setting setting) {
  return read(setting, [&](std::string_view text) { return parse_boolean(text, name_of(setting)); });
}

void SettingsReader::complain(Setting setting, std::string message, ErrorCode code) {
  if (!fault_)
    fault_ = Error{.code = code, .field = std::string(name_of(setting)), .message = std::move(message)};
}

}  // namespace rooftile
