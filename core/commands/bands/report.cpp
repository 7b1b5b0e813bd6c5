// The report of `bands`, as a sentence and as JSON.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/bands/reference_cost.hpp"
#include "core/commands/bands/request.hpp"
#include "core/commands/report_parts.hpp"

namespace rooftile {
namespace {

// For one layer, and for all of them.
constexpr std::size_t kMaxListedBands = 4096;
constexpr std::size_t kMaxListedInAll = 65'536;

// Without the noise of binary fractions, so that 26,598.4 prints as such.
double ns(double value) { return std::round(value * 1e6) / 1e6; }

void add_cost(Json& json, const bands::Cost& cost) {
  json["estimated_ns"] = ns(cost.total_ns());
  json["work_ns"] = ns(cost.work_ns);
  json["copy_ns"] = ns(cost.copy_ns());
  json["wake_ns"] = ns(cost.wake_ns);
}

// In columns, which are a fraction of the size of an object for each band.
Json rows_json(const BandReport& report, std::size_t layer) {
  const bands::Shape& shape = report.job.shapes[layer];
  const bands::Layout& layout = report.plan[layer].layout;
  const std::size_t listed = std::min({layout.size(), kMaxListedBands, kMaxListedInAll / report.plan.size()});
  std::vector<std::int64_t> input_cuts{0};
  std::vector<std::int64_t> output_cuts{0};
  std::vector<std::int64_t> window_begins;
  std::vector<std::int64_t> window_ends;
  for (std::size_t index = 0; index < listed; ++index) {
    bands::Band band = band_of(shape, layout, index);
    if (report.model == BandModel::reference) band = align_window(shape, band);
    input_cuts.push_back(band.core.end);
    output_cuts.push_back(band.output.end);
    window_begins.push_back(band.window.begin);
    window_ends.push_back(band.window.end);
  }
  Json json;
  json["input_cuts"] = input_cuts;
  json["output_cuts"] = output_cuts;
  json["window_begins"] = window_begins;
  json["window_ends"] = window_ends;
  return json;
}

Json layer_json(const BandReport& report, std::size_t layer) {
  const bands::Shape& shape = report.job.shapes[layer];
  const bands::Step& step = report.plan[layer];
  Json json{{"layer", layer + 1},
            {"name", shape.layer.name},
            {"input", {shape.channels, shape.height, shape.width}},
            {"output", {shape.layer.out_channels, shape.out_height, shape.out_width}},
            {"bands", report.count_bands(step)},
            {"parallel", step.parallel}};
  add_cost(json, step.cost);
  json["repartition_ns"] = ns(report.repartition_ns(layer));
  json["rows"] = rows_json(report, layer);
  return json;
}

Json explained_json(const BandReport& report) {
  Json rivals = Json::array();
  for (const bands::Rival& rival : report.rivals) {
    rivals.push_back({{"bands", rival.bands},
                      {"parallel", rival.parallel},
                      {"allowed", rival.allowed},
                      {"chosen", rival.chosen}});
    add_cost(rivals.back(), rival.cost);
  }
  Json segments = Json::array();
  for (const bands::Segment& segment : report.timeline.segments()) {
    segments.push_back({{"worker", segment.worker},
                        {"activity", name_of(segment.activity)},
                        {"start_ns", ns(segment.start_ns)},
                        {"end_ns", ns(segment.end_ns)}});
  }
  return {{"layer", report.explained + 1},
          {"rivals", std::move(rivals)},
          {"timeline", std::move(segments)},
          {"timeline_complete", !report.timeline.is_full()}};
}

Json prices_json(const BandReport& report) {
  Json prices;
  for (const bands::Price price : all_of<bands::Price>()) {
    prices[name_of(price)] = {{"value", report.job.prices[price]},
                              {"origin", name_of(report.sources[price].origin)},
                              {"source", report.sources[price].source}};
  }
  return prices;
}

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
  const bands::Job& job = report.job;
  bands::Cost whole;
  Json layers = Json::array();
  for (const bands::Step& step : report.plan) {
    whole.work_ns += step.cost.work_ns;
    whole.overhead_ns += step.cost.copy_ns();
    whole.wake_ns += step.cost.wake_ns;
    layers.push_back(layer_json(report, layers.size()));
  }
  Json json = opening();
  json["model"] = name_of(report.model);
  json["device"] = report.device ? Json{{"id", report.device->id}, {"name", report.device->name}} : Json();
  json["workers"] = job.workers;
  json["batch"] = job.shapes.front().batch;
  json["previous_depth"] = or_null(job.previous_depth);
  json["answer"] = bands_answer(report);
  add_cost(json, whole);
  json["split_ns"] = ns(report.plan.front().cost.move_ns - report.repartition_ns(0));
  json["gather_ns"] = ns(report.plan.back().cost.gather_ns);
  json["unsplit_ns"] = report.unsplit_ns ? Json(ns(*report.unsplit_ns)) : Json();
  json["reference_plan_ns"] = report.reference_plan_ns ? Json(ns(*report.reference_plan_ns)) : Json();
  json["prices"] = prices_json(report);
  json["layers"] = std::move(layers);
  json["explained"] = explained_json(report);
  json["network"] = network_json(report.file);
  json["warnings"] = report.warnings;
  json["command"] = report.command_line;
  return dump_json(json, layout);
}

}  // namespace rooftile
