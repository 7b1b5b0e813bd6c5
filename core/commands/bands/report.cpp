// The report of `bands`, as a sentence and as JSON.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/bands/reference_cost.hpp"
#include "core/base/text.hpp"
#include "core/commands/bands/request.hpp"
#include "core/commands/report_parts.hpp"

namespace rooftile {
namespace {

// For one layer, and for all of them.
constexpr std::size_t kMaxListedBands = 4096;
constexpr std::size_t kMaxListedInAll = 65'536;

// Without the noise of binary fractions, so that 26,598.4 prints as such.
double ns(double value) { return std::round(value * 1e6) / 1e6; }

std::optional<double> ns(const std::optional<double>& value) {
  return value ? std::optional(ns(*value)) : std::nullopt;
}

constexpr json::Table<bands::Cost> kBandCostJson{
    "BandCost",
    {{"estimated_ns", [](auto& cost) { return ns(cost.total_ns()); }},
     {"work_ns", [](auto& cost) { return ns(cost.work_ns); }},
     {"copy_ns", [](auto& cost) { return ns(cost.copy_ns()); }},
     {"wake_ns", [](auto& cost) { return ns(cost.wake_ns); }}}};

bands::Cost whole_cost(const bands::Plan& plan) {
  bands::Cost whole;
  for (const bands::Step& step : plan) {
    whole.work_ns += step.cost.work_ns;
    whole.overhead_ns += step.cost.copy_ns();
    whole.wake_ns += step.cost.wake_ns;
  }
  return whole;
}

// In columns, which are a fraction of the size of an object for each band.
struct BandRows {
  std::vector<std::int64_t> input_cuts{0};
  std::vector<std::int64_t> output_cuts{0};
  std::vector<std::int64_t> window_begins;
  std::vector<std::int64_t> window_ends;
};

constexpr json::Table<BandRows> kBandRowsJson{
    "BandRows",
    {{"input_cuts", [](auto& rows) { return rows.input_cuts; }},
     {"output_cuts", [](auto& rows) { return rows.output_cuts; }},
     {"window_begins", [](auto& rows) { return rows.window_begins; }},
     {"window_ends", [](auto& rows) { return rows.window_ends; }}}};

struct LayerView {
  const BandReport& report;
  std::size_t index;
  const bands::Shape& shape = report.job.shapes[index];
  const bands::Step& step = report.plan[index];

  [[nodiscard]] auto input() const { return std::array{shape.channels, shape.height, shape.width}; }
  [[nodiscard]] auto output() const {
    return std::array{shape.layer.out_channels, shape.out_height, shape.out_width};
  }

  [[nodiscard]] BandRows rows() const {
    const std::size_t listed =
        std::min({step.layout.size(), kMaxListedBands, kMaxListedInAll / report.plan.size()});
    BandRows columns;
    for (std::size_t i = 0; i < listed; ++i) {
      bands::Band band = band_of(shape, step.layout, i);
      if (report.model == BandModel::reference) band = align_window(shape, band);
      columns.input_cuts.push_back(band.core.end);
      columns.output_cuts.push_back(band.output.end);
      columns.window_begins.push_back(band.window.begin);
      columns.window_ends.push_back(band.window.end);
    }
    return columns;
  }
};

constexpr json::Table<LayerView> kPlannedLayerJson{
    "PlannedLayer",
    {{"layer", [](auto& layer) { return layer.index + 1; }},
     {"name", [](auto& layer) { return layer.shape.layer.name; }},
     {"input", [](auto& layer) { return layer.input(); }},
     {"output", [](auto& layer) { return layer.output(); }},
     {"bands", [](auto& layer) { return layer.report.count_bands(layer.step); }},
     {"parallel", [](auto& layer) { return layer.step.parallel; }},
     {json::kInline, [](auto& layer) { return layer.step.cost; }, kBandCostJson},
     {"repartition_ns", [](auto& layer) { return ns(layer.report.repartition_ns(layer.index)); }},
     {"rows", [](auto& layer) { return layer.rows(); }, kBandRowsJson}}};

auto planned_layers(const BandReport& report) {
  return json::NonEmpty{json::List{report.plan.size(), [&](std::size_t i) { return LayerView{report, i}; }}};
}

constexpr json::Table<bands::Rival> kBandRivalJson{
    "BandRival",
    {{"bands", [](auto& rival) { return rival.bands; }},
     {"parallel", [](auto& rival) { return rival.parallel; }},
     {"allowed", [](auto& rival) { return rival.allowed; }},
     {"chosen", [](auto& rival) { return rival.chosen; }},
     {json::kInline, [](auto& rival) { return rival.cost; }, kBandCostJson}}};

constexpr json::Table<bands::Segment> kWorkerSegmentJson{
    "WorkerSegment",
    {{"worker", [](auto& segment) { return segment.worker; }},
     {"activity", [](auto& segment) { return segment.activity; }},
     {"start_ns", [](auto& segment) { return ns(segment.start_ns); }},
     {"end_ns", [](auto& segment) { return ns(segment.end_ns); }}}};

constexpr json::Table<BandReport> kExplainedLayerJson{
    "",
    {{"layer", [](auto& report) { return report.explained + 1; }},
     {"rivals", [](auto& report) -> auto& { return report.rivals; }, kBandRivalJson},
     {"timeline", [](auto& report) -> auto& { return report.timeline.segments(); }, kWorkerSegmentJson},
     {"timeline_complete", [](auto& report) { return !report.timeline.is_full(); }}}};

struct PriceView : PriceSource {
  double value;
};

constexpr json::Table<PriceView> kBandPriceJson{"BandPrice",
                                                {{"value", [](auto& price) { return price.value; }},
                                                 {"origin", [](auto& price) { return price.origin; }},
                                                 {"source", [](auto& price) { return price.source; }}}};

auto sourced_prices(const BandReport& report) {
  return json::by_name<bands::Price>(
      [&](bands::Price price) { return PriceView{report.sources[price], report.job.prices[price]}; });
}

constexpr json::Table<Device> kBandsDeviceJson{
    "", {{"id", [](auto& device) { return device.id; }}, {"name", [](auto& device) { return device.name; }}}};

constexpr json::Table<BandReport> kBandsReportJson{
    "BandsReport",
    {{json::kInline, kVersionsJson},
     {"model", [](auto& report) { return report.model; }},
     {"device", [](auto& report) -> auto& { return report.device; }, kBandsDeviceJson},
     {"workers", [](auto& report) { return report.job.workers; }},
     {"batch", [](auto& report) { return report.job.shapes.front().batch; }},
     {"previous_depth", [](auto& report) { return report.job.previous_depth; }},
     {"answer", [](auto& report) { return bands_answer(report); }},
     {json::kInline, [](auto& report) { return whole_cost(report.plan); }, kBandCostJson},
     {"split_ns",
      [](auto& report) { return ns(report.plan.front().cost.move_ns - report.repartition_ns(0)); }},
     {"gather_ns", [](auto& report) { return ns(report.plan.back().cost.gather_ns); }},
     {"unsplit_ns", [](auto& report) { return ns(report.unsplit_ns); }},
     {"reference_plan_ns", [](auto& report) { return ns(report.reference_plan_ns); }},
     {"prices", [](auto& report) { return sourced_prices(report); }, kBandPriceJson},
     {"layers", [](auto& report) { return planned_layers(report); }, kPlannedLayerJson},
     {"explained", kExplainedLayerJson},
     {"network", [](auto& report) -> auto& { return report.file; }, kNetworkJson},
     {"warnings", [](auto& report) { return report.warnings; }},
     {"command", [](auto& report) { return report.command_line; }}}};

}  // namespace

std::string bands_answer(const BandReport& report) {
  const bands::Plan& plan = report.plan;
  const auto count = [&](const bands::Step& step) { return report.count_bands(step); };
  const std::int64_t fewest = count(*std::ranges::min_element(plan, {}, count));
  const std::int64_t most = count(*std::ranges::max_element(plan, {}, count));
  const auto parallel = std::ranges::count_if(plan, &bands::Step::parallel);

  std::string answer = count_of(most, "band");
  if (fewest < most) answer = fmt::format("{} to {}", with_commas(fewest), answer);
  if (plan.size() > 1) answer += fewest < most ? " a layer" : " throughout";
  answer += parallel > 0 ? fmt::format(" on {}", count_of(report.job.workers, "worker")) : ", on one worker";
  answer += fmt::format(": about {}", format_duration(total_ns(plan) / 1e9));
  if (parallel > 0 && report.unsplit_ns && total_ns(plan) > 0) {
    answer += fmt::format(", {:.1f} times as fast as unsplit", *report.unsplit_ns / total_ns(plan));
  }
  return answer;
}

std::string bands_json(const BandReport& report, JsonLayout layout) {
  return kBandsReportJson.text(report, layout);
}

std::vector<CommandReport> bands_reports() { return {{"bands", &kBandsReportJson}}; }

}  // namespace rooftile
