#include "core/commands/bands/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/bands/cost.hpp"
#include "core/bands/planner.hpp"
#include "core/base/choices.hpp"
#include "core/base/escapes.hpp"

namespace rooftile {
namespace {

using bands::Price;

Result<NetworkFile> choose_network(const InputFile* file, const Arg<bands::Preset>& preset) {
  if ((file == nullptr) == !preset) {
    return fail(ErrorCode::bad_input, "preset",
                fmt::format("Give {} a network's JSON file or a preset: {}.", preset ? "only one," : "either",
                            choices<bands::Preset>()));
  }
  if (file == nullptr) return network_file(bands::preset_network(*preset));
  auto source = file->open_text();
  return (source ? read_network(*source) : fail(source.error())).map_error([&](const Error& error) {
    return file->name.empty() ? error : file->blame(error);
  });
}

// An option beats the file. A preset's workers are only an example, so a device's cores beat those.
Result<bands::Network> settle_sizes(NetworkFile file, const std::optional<Device>& device,
                                    const BandsArgs& args) {
  auto& sizes = file.sizes;
  const auto cores = device ? device->value(FigureId::sms) : std::nullopt;
  if (cores && (!sizes[NetworkKey::workers] || args.preset))
    sizes[NetworkKey::workers] = static_cast<std::int64_t>(std::clamp<double>(*cores, 1, bands::kMaxWorkers));
  if (!sizes[NetworkKey::batch]) sizes[NetworkKey::batch] = 1;
  for (const NetworkKey key : all_of<NetworkKey>()) {
    const std::string name(name_of(key));
    if (args.sizes[key]) sizes[key] = *args.sizes[key];
    if (!sizes[key] && key != NetworkKey::previous_depth) {
      return fail(ErrorCode::bad_input, name,
                  fmt::format("The network does not give its {}. Give a whole number, 1 or more.", name));
    }
  }
  return bands::Network{.workers = *sizes[NetworkKey::workers],
                        .batch = *sizes[NetworkKey::batch],
                        .channels = *sizes[NetworkKey::channels],
                        .height = *sizes[NetworkKey::height],
                        .width = *sizes[NetworkKey::width],
                        .previous_depth = sizes[NetworkKey::previous_depth],
                        .layers = std::move(file.layers)};
}

// An option beats the file, the file the profile, and the profile the default.
Result<bands::Prices> settle_prices(const Profile* profile, const BandsArgs& args, BandReport& report) {
  const auto measured = profile != nullptr ? bands::measured_prices(*profile) : bands::MeasuredPrices{};
  if (!measured) return fail(measured.error());
  bands::Prices prices = bands::kDefaultPrices;
  for (const Price price : all_of<Price>()) {
    const auto take = [&](double ns, PriceOrigin origin, const std::string& source) {
      prices[price] = ns;
      report.sources[price] = {.origin = origin, .source = source};
    };
    if (args.prices[price]) {
      take(*args.prices[price], PriceOrigin::given, "An override.");
    } else if (const auto& ns = report.file.prices[price]) {
      take(*ns, PriceOrigin::given, "The network's own.");
    } else if (const auto& found = (*measured)[price]; found && found->ns <= kMaxPriceNs) {
      take(found->ns, PriceOrigin::measured, found->source);
    } else {
      take(prices[price], PriceOrigin::standard, "The reference model's default.");
      if (profile == nullptr || price == Price::grain_ns) continue;
      report.warnings.push_back(
          fmt::format("The profile has no measurement for {}, so it is the default. Probe again, or set it.",
                      name_of(price)));
    }
  }
  return prices;
}

Result<std::size_t> choose_layer(const bands::Plan& plan, const Arg<std::int64_t>& layer) {
  if (!layer) {
    const auto slowest =
        std::ranges::max_element(plan, {}, [](const auto& step) { return step.cost.total_ns(); });
    return static_cast<std::size_t>(slowest - plan.begin());
  }
  if (*layer >= 1 && *layer <= std::ssize(plan)) return static_cast<std::size_t>(*layer - 1);
  return fail(ErrorCode::bad_input, "layer",
              fmt::format("There is no layer {}. Give a number from 1 to {}.", *layer, plan.size()));
}

double unsplit_ns(const bands::Job& job) {
  bands::Plan plan;
  for (const bands::Shape& shape : job.shapes) plan.push_back({.layout = balanced_layout(shape, 1)});
  return total_ns(priced(job, std::move(plan)));
}

Result<void> make_plan(BandReport& report, const Arg<std::int64_t>& layer) {
  const bands::Job& job = report.job;
  const bool standard = report.model == BandModel::standard;
  const auto decisions = decide_reference(job);
  report.plan = reference_plan(job, decisions);
  if (standard) {
    report.reference_plan_ns = total_ns(priced(job, std::move(report.plan)));
    report.unsplit_ns = unsplit_ns(job);
    report.plan = best_plan(job, decisions);
  }
  return choose_layer(report.plan, layer).map([&](std::size_t index) {
    const bands::Decision& decision = decisions[index];
    report.explained = index;
    report.rivals = standard ? rivals_of(job, report.plan, index, decision)
                             : reference_rivals(job.shapes[index], decision);
    report.timeline =
        standard ? timeline_of(job, report.plan, index) : reference_timeline(job, index, decision);
  });
}

void warn(BandReport& report) {
  const auto cores = report.device ? report.device->value(FigureId::sms) : std::nullopt;
  if (cores && static_cast<double>(report.job.workers) > *cores) {
    report.warnings.push_back(
        fmt::format("The plan has {} workers, and the profile {:g} {}. It assumes a core for each worker.",
                    with_commas(report.job.workers), *cores, *cores == 1 ? "core" : "cores"));
  }
  if (report.model == BandModel::standard && report.sources[Price::grain_ns].origin == PriceOrigin::given) {
    report.warnings.emplace_back(
        "Only the reference planner has a grain. The default one shares out any layer that repays a wake "
        "round.");
  }
}

std::string bands_command_line(const InputFile* file, const BandsArgs& args) {
  std::string line = "rooftile bands";
  if (file != nullptr) line += " " + shell_path(file->name.empty() ? "network.json" : file->name);
  return line + option_words(args);
}

}  // namespace

void BandsArgs::add_fields(FieldTable& table) {
  const auto add_size = [&](NetworkKey key, std::string_view value_name, const char* help) {
    table.add(name_of(key), integer_value(sizes[key]), value_name, help);
  };
  const auto add_price = [&](Price price, const char* help) {
    const auto parse = [price](const FieldText& typed) { return parse_price(typed.text, price); };
    table.add(name_of(price), parsed_value(prices[price], parse, "number"), "NS", help);
  };
  table.group = "Network (these override the file)";
  table.add("preset", enum_value(preset), "NAME", "In place of a file: " + choices<bands::Preset>());
  add_size(NetworkKey::workers, "N", "Threads (default: the file's, or the device's cores)");
  add_size(NetworkKey::batch, "N", "Images");
  add_size(NetworkKey::channels, "N", "The input's channels");
  add_size(NetworkKey::height, "N", "Its rows");
  add_size(NetworkKey::width, "N", "Its columns");
  add_size(NetworkKey::previous_depth, "D", "Each image arrives in bands, halved D times");
  table.group = "Prices";
  table.add("device", device_value(device), "PROFILE", "A CPU's profile, from `rooftile probe --backend cpu`")
      .spelt("-d,--device");
  add_price(Price::multiply_add_ns, "One multiply-add on one worker");
  add_price(Price::byte_ns, "One byte copied");
  add_price(Price::scalar_ns, "One operation of an activation");
  add_price(Price::grain_ns, "The least work that the reference planner shares out");
  add_price(Price::wake_ns, "One wake round");
  table.group = "Plan";
  table.add("model", enum_value(model), "MODEL", "default, or reference for Stelliferous's planner");
  table.add("layer", integer_value(layer), "N", "Also show this layer's cost at each count of bands");
}

Result<BandReport> query_bands(const InputFile* file, const Profile* profile, const BandsArgs& args) {
  auto written = choose_network(file, args.preset);
  if (!written) return fail(written.error());
  BandReport report{.model = args.model.value_or(BandModel::standard),
                    .file = *std::move(written),
                    .command_line = bands_command_line(file, args)};
  if (profile != nullptr) report.device = profile->device;
  const auto prices = settle_prices(profile, args, report);
  if (!prices) return fail(prices.error());
  auto job = settle_sizes(report.file, report.device, args).and_then([&](const bands::Network& network) {
    return make_job(network, *prices);
  });
  if (!job) return fail(job.error());
  report.job = *std::move(job);
  warn(report);
  return make_plan(report, args.layer).map([&] { return std::move(report); });
}

}  // namespace rooftile
