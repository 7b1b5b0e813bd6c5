// rooftile bands
#include <fmt/format.h>

#include "cli/input.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/text_table.hpp"
#include "core/commands/bands/request.hpp"

namespace rooftile::cli {
namespace {

using bands::Price;

std::string time_text(double ns) { return ns > 0 ? format_duration(ns / 1e9) : "-"; }

TextTable& add_cost(TextTable& table, std::int64_t count, bool parallel, const bands::Cost& cost) {
  return table.right("bands", count)
      .left("runs", parallel ? "parallel" : "serial")
      .right("time", time_text(cost.total_ns()))
      .right("work", time_text(cost.work_ns))
      .right("copies", time_text(cost.copy_ns()))
      .right("waking", time_text(cost.wake_ns));
}

std::string layers_text(const BandReport& report) {
  TextTable table;
  for (std::size_t index = 0; index < report.plan.size(); ++index) {
    const bands::Shape& shape = report.job.shapes[index];
    const bands::Layer& layer = shape.layer;
    const bands::Step& step = report.plan[index];
    table.row()
        .right("layer", static_cast<std::int64_t>(index) + 1)
        .left("name", layer.name)
        .left("kernel", fmt::format("{0}x{0}{1}", layer.kernel,
                                    layer.stride > 1 ? fmt::format("/{}", layer.stride) : ""))
        .left("output", fmt::format("{}x{}x{}", layer.out_channels, shape.out_height, shape.out_width));
    add_cost(table, report.count_bands(step), step.parallel, step.cost)
        .right("repartition", time_text(report.repartition_ns(index)));
  }
  return table.text();
}

std::string rivals_text(const BandReport& report) {
  TextTable table;
  for (const bands::Rival& rival : report.rivals) {
    const std::string_view passed_over = rival.allowed ? "" : "under the grain";
    add_cost(table.row(), rival.bands, rival.parallel, rival.cost)
        .left("note", rival.chosen ? "chosen" : passed_over);
  }
  return fmt::format("\n{}, after the same layers before it:\n{}",
                     bands::layer_title(report.explained, report.job.shapes[report.explained].layer.name),
                     table.text());
}

std::string prices_text(const BandReport& report) {
  TextTable table;
  for (const Price price : all_of<Price>()) {
    if (price == Price::grain_ns && report.model != BandModel::reference) continue;
    const double ns = report.job.prices[price];
    table.row()
        .left("price", option_of(name_of(price)))
        .right("ns", ns < 1000 ? fmt::format("{:.3g}", ns) : fmt::format("{:.0f}", ns))
        .left("source", report.sources[price].source);
  }
  return table.text();
}

std::string bands_text(const BandReport& report, bool explains) {
  std::string text = fmt::format("{}.\n", bands_answer(report));
  if (report.reference_plan_ns)
    text += fmt::format("The reference planner's plan would take {}.\n",
                        format_duration(*report.reference_plan_ns / 1e9));
  text += "\n" + layers_text(report);
  if (const double gather_ns = report.plan.back().cost.gather_ns; gather_ns > 0)
    text += fmt::format("The last layer's copies include {} to gather the result.\n", time_text(gather_ns));
  if (explains) text += rivals_text(report);
  text += "\n" + prices_text(report);
  if (!report.device)
    text += "For this machine's prices: rooftile probe --backend cpu -o cpu.json, then --device cpu.json\n";
  return text;
}

Result<void> run_bands(const BandsArgs& args, const Arguments& arguments) {
  const auto files = input_files(arguments.subjects);
  if (!files) return fail(files.error());
  if (!files->empty() && files->front().in_folder)
    return fail(ErrorCode::bad_input, "",
                fmt::format("{} is a folder. Name one network's file.", arguments.subject()));
  const auto plan = [&](const Profile* profile) {
    return query_bands(files->empty() ? nullptr : files->data(), profile, args)
        .map([&](const BandReport& report) {
          print_warnings(report.warnings);
          print(arguments.json.empty() ? bands_text(report, args.layer.value.has_value())
                                       : bands_json(report, JsonLayout::indented));
        });
  };
  if (!args.device) return plan(nullptr);
  return load_profile(args.device.text).and_then([&](const Profile& profile) { return plan(&profile); });
}

}  // namespace

Command bands_command() {
  return {
      .name = "bands",
      .summary = "Plan the row bands of a convolution network across workers",
      .subject = {.name = "FILE", .help = "The network, as JSON; - reads standard input", .required = false},
      .groups = options_of<BandsArgs>({{.title = "Plan", .options = {json_option()}}}),
      .examples = R"(  rooftile bands --preset resnet-18 --workers 6
  rooftile bands network.json --device cpu.json --layer 3
  echo '{"workers": 4, "channels": 32, "height": 64, "width": 64,
         "layers": [{"out_channels": 32, "kernel": 3, "stride": 1, "padding": 1}]}' | rooftile bands -)",
      .run = with_request<BandsArgs, run_bands>};
}

}  // namespace rooftile::cli
