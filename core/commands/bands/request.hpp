// The question and the report of `bands`, for the command line and the page alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/bands/network_json.hpp"
#include "core/bands/plan.hpp"
#include "core/bands/presets.hpp"
#include "core/commands/report_parts.hpp"
#include "core/device/device_args.hpp"
#include "core/io/input_file.hpp"

namespace rooftile {

enum class BandModel : std::uint8_t { standard, reference };
constexpr auto enum_names(BandModel /*tag*/) { return name_list("default", "reference"); }

struct BandsArgs {
  Arg<bands::Preset> preset;
  Arg<BandModel> model;
  Arg<DeviceSource> device;
  EnumArray<NetworkKey, Arg<std::int64_t>> sizes;
  EnumArray<bands::Price, Arg<double>> prices;
  Arg<std::int64_t> layer;  // The one to explain, from 1.

  void add_fields(FieldTable& table);
};

enum class PriceOrigin : std::uint8_t { standard, measured, given };
constexpr auto enum_names(PriceOrigin /*tag*/) { return name_list("default", "measured", "given"); }

struct PriceSource {
  PriceOrigin origin = PriceOrigin::standard;
  std::string source;
};

struct BandReport {
  BandModel model = BandModel::standard;
  NetworkFile file;  // Without the overrides.
  std::optional<Device> device;
  bands::Job job;
  EnumArray<bands::Price, PriceSource> sources;
  bands::Plan plan;

  // For the default model, and under its costs: one band throughout, and the reference's plan.
  std::optional<double> unsplit_ns;
  std::optional<double> reference_plan_ns;

  std::size_t explained = 0;  // The layer asked for, or else the slowest.
  std::vector<bands::Rival> rivals;
  bands::Timeline timeline{1};

  std::vector<std::string> warnings;
  std::string command_line;

  // A layout of the reference's may have bands without output. Only the reference pays for those, and counts
  // them.
  [[nodiscard]] std::int64_t count_bands(const bands::Step& step) const {
    return model == BandModel::reference ? static_cast<std::int64_t>(step.layout.size())
                                         : step.layout.busy_bands();
  }

  // The first cut of an unsplit input is no repartition.
  [[nodiscard]] double repartition_ns(std::size_t layer) const {
    return layer == 0 && !job.previous_depth ? 0 : plan[layer].cost.move_ns;
  }
};

// The network is `file`, or without one the preset. `profile` may be null.
Result<BandReport> query_bands(const InputFile* file, const Profile* profile, const BandsArgs& args);

// The plan in a sentence.
std::string bands_answer(const BandReport& report);

std::string bands_json(const BandReport& report, JsonLayout layout);

std::vector<CommandReport> bands_reports();

}  // namespace rooftile
