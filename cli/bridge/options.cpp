#include "cli/bridge/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "cli/input.hpp"
#include "core/io/json_fields.hpp"
#include "core/io/numbers.hpp"
#include "host/environment.hpp"

namespace rooftile::cli {
namespace {

constexpr const char* kDefaultSettings = "bridge.local.json";
constexpr std::size_t kMaxSettingsBytes = 1 << 16;

}  // namespace

std::string Shard::tag() const { return count == 1 ? "" : fmt::format(".shard{}of{}", index, count); }

Result<Shard> read_shard(const std::string& text) {
  if (text.empty()) return Shard{};
  const std::size_t slash = text.find('/');
  const std::int64_t index = parse_integer(text.substr(0, slash), "shard").value_or(-1);
  const std::int64_t count =
      slash == std::string::npos ? 0 : parse_integer(text.substr(slash + 1), "shard").value_or(0);
  if (count >= 1 && index >= 0 && index <= count) return Shard{.index = index % count, .count = count};
  return fail(ErrorCode::bad_input, "shard",
              fmt::format("The shard is {}. Write I/N, with I from 0 to N - 1 or from 1 to N.", quote(text)));
}

Option bridge_settings_option() {
  return {kBridgeSettings, "FILE",
          fmt::format("JSON with defaults for this machine (default {}, if it exists)", kDefaultSettings)};
}

Result<Arguments> with_bridge_settings(Arguments arguments) {
  const std::string path = arguments[kBridgeSettings].empty() ? kDefaultSettings : arguments[kBridgeSettings];
  std::error_code ignored;
  if (arguments[kBridgeSettings].empty() && !std::filesystem::exists(path, ignored)) return arguments;
  const auto json = parse_small_file(path, kMaxSettingsBytes,
                                     {.message = "It is too long for a settings file."}, parse_json);
  if (!json) return fail(json.error());

  std::optional<Error> fault;
  JsonFields fields(**json, fault);
  for (const Flag flag :
       {kCkRoot, kArch, kDriverDevices, kPython, kBuildWorkers, kKernelTimeout, kDriverTimeout}) {
    std::string key(flag.name.substr(2));
    std::ranges::replace(key, '-', '_');
    std::string value = fields.as_typed(key);
    // A list holds ids, and CK reads a bare number as a count.
    if (key == "devices" && fields.as_json(key).starts_with('[') && !value.empty() &&
        value.find(',') == std::string::npos)
      value += ',';
    if (const std::string home = environment_variable("HOME"); !home.empty() && value.starts_with("~/"))
      value.replace(0, 1, home);
    if (arguments[flag].empty()) arguments.flags[std::string(flag.name)] = value;
  }
  fields.refuse_others();
  if (fault) return fail(in_file(path, *fault));
  return arguments;
}

Result<bridge::Sweep> load_sweep(const std::filesystem::path& folder) {
  std::error_code cause;
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder, cause)) {
    // Not a file that another shard is still writing under a passing name.
    const auto ending = entry.path().extension();
    const bool is_output = entry.path().filename() == bridge::kMasterFile;
    if ((ending == ".csv" || ending == ".json") && !is_output) paths.push_back(entry.path());
  }
  if (cause) {
    return fail(ErrorCode::bad_input, "",
                fmt::format("Cannot read {}: {}. Give the folder that `rooftile bridge export` wrote.",
                            folder.string(), cause.message()));
  }
  return input_files(paths).and_then(
      [](const std::vector<InputFile>& files) { return bridge::read_folder(files); });
}

}  // namespace rooftile::cli
