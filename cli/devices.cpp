// rooftile devices
#include <fmt/format.h>

#include <cmath>

#include "cli/input.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/text_table.hpp"
#include "core/base/escapes.hpp"
#include "core/commands/devices/report.hpp"
#include "core/device/catalogue.hpp"
#include "core/device/probed.hpp"
#include "core/device/profile_json.hpp"

namespace rooftile::cli {
namespace {

std::string rounded(double value) { return with_commas(std::llround(value)); }

std::string peak_text(const Gpu& gpu, DType type) {
  return gpu.supports(type) ? rounded(peak_ops_per_s(gpu, type) / 1e12) : "-";
}

std::string families_text(const Gpu& gpu) {
  std::string text;
  for (const Family family : families_of(gpu)) {
    if (has_known_tile(family)) text += fmt::format("{}{}", text.empty() ? "" : " ", name_of(family));
  }
  return text;
}

std::string catalogue_text(std::span<const Gpu> gpus) {
  TextTable table;
  for (const Gpu& gpu : gpus) {
    table.row()
        .left("id", gpu.id)
        .left("name", gpu.name)
        .left("arch", gpu.arch.name)
        .right("SMs", gpu.sms)
        .right("MHz", rounded(gpu.clock_hz / 1e6))
        .right("GB/s", rounded(gpu.dram_bytes_per_s / 1e9))
        .right("fp16", peak_text(gpu, DType::fp16))
        .right("fp8", peak_text(gpu, DType::fp8))
        .left("families", families_text(gpu));
  }
  return table.text() +
         "\nfp16 and fp8 are dense TFLOP/s. `rooftile devices ID` gives every figure with its source.\n";
}

// In the unit that datasheets use, which the figure's name implies.
std::string value_text(std::string_view name, double value) {
  if (name.ends_with("_ops_per_s")) return fmt::format("{:.5g} TOP/s", value / 1e12);
  if (name.ends_with("_bytes_per_s")) return fmt::format("{:.6g} GB/s", value / 1e9);
  if (name.ends_with("_hz")) return fmt::format("{:.5g} MHz", value / 1e6);
  return value == std::floor(value) && value < 0x1p53 ? rounded(value) : fmt::format("{:.4g}", value);
}

std::string profile_text(const Profile& profile) {
  const Device& device = profile.device;
  TextTable table;
  for (const FigureId id : all_of<FigureId>()) {
    table.row().left("figure", name_of(id));
    if (const auto* known = std::get_if<Known>(&device.figures[id])) {
      table.right("value", value_text(name_of(id), known->value))
          .left("origin", name_of(known->origin))
          .left("source", known->source);
    } else {
      const auto& absent = std::get<Absent>(device.figures[id]);
      table.right("value", "-").left("origin", name_of(absent.kind)).left("source", absent.reason);
    }
  }
  std::string text = fmt::format("{} ({}), {}\n", device.name, device.id, device.arch);
  if (!device.aliases.empty())
    text += fmt::format("Also answers to {}.\n", join_choices(device.aliases, "and"));
  for (const Calibration& calibration : profile.calibrations) {
    text += fmt::format("Calibrated for {} on {}, with model {}.\n", calibration.family,
                        count_of(calibration.timings, "timing"), calibration.model_version);
  }
  if (profile.probe) {
    for (const std::string& note : profile.probe->notes) text += escape_control_chars(note, true) + "\n";
  }
  return text + "\n" + table.text();
}

Result<void> run_devices(const OverrideArgs& changes, const Arguments& arguments) {
  const bool json = !arguments.json.empty();
  if (!arguments.subject().empty()) {
    return load_overridden({.source = device_arg(arguments.subject()), .changes = changes})
        .map([&](const Profile& profile) {
          print_warnings(measurement_warnings(profile.measurements));
          print(json ? write_profile(profile) : profile_text(profile));
        });
  }
  if (changes.overrides() != Overrides{}) {
    return fail(ErrorCode::bad_input, "device",
                "An override needs a device, as in `rooftile devices h100-sxm --sms 114`.");
  }
  return describe_gpus(builtin_catalogue()).map([&](const std::vector<Gpu>& gpus) {
    print(json ? devices_json(gpus, JsonLayout::indented) : catalogue_text(gpus));
  });
}

}  // namespace

Command devices_command() {
  return {.name = "devices",
          .summary = "List the GPUs, or show one's figures with their sources",
          .subject = {.name = "DEVICE",
                      .help = "An id, a profile file or a link; without one, the whole catalogue",
                      .required = false},
          .groups = options_of<OverrideArgs>({{.title = "Output", .options = {json_option()}}}),
          .examples = R"(  rooftile devices
  rooftile devices mi300x
  rooftile devices h100-sxm --sms 114 --json > my-card.json    # a profile to edit, for --device)",
          .run = with_request<OverrideArgs, run_devices>};
}

}  // namespace rooftile::cli
