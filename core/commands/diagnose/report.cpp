#include "core/commands/diagnose/report.hpp"

#include <algorithm>
#include <utility>

#include "core/commands/diagnose/digest.hpp"
#include "core/commands/diagnose/markdown.hpp"
#include "core/commands/diagnose/tables.hpp"
#include "core/commands/report_parts.hpp"
#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/overview.hpp"
#include "core/diagnose/wording.hpp"

namespace rooftile {
namespace {

template <NamedEnum Enum>
Json name_or_null(const std::optional<Enum>& value) {
  return value ? Json(name_of(*value)) : Json();
}

Json scaled(const std::optional<double>& value, double factor) {
  return value ? Json(*value * factor) : Json();
}

Json thresholds_json(const FlowchartThresholds& thresholds) {
  return {{"high", thresholds.high},
          {"low", thresholds.low},
          {"margin", thresholds.margin},
          {"near_roof", thresholds.near_roof},
          {"short_us", us(thresholds.short_kernel_s)},
          {"many_launches", thresholds.many_launches}};
}

Json gpu_json(const Diagnosis& diagnosis, std::size_t index) {
  const GpuDiagnosis& gpu = diagnosis.gpus[index];
  const Hardware& hardware = gpu.hardware;
  const auto if_traced = [&](double seconds) { return gpu.run.span_s > 0 ? Json(us(seconds)) : Json(); };
  return {{"key", gpu.run.captured.key},
          {"label", gpu_label(diagnosis, index)},
          {"vendor", name_or_null(hardware.vendor)},
          {"arch", hardware.arch ? Json(hardware.arch->name) : Json()},
          {"device", hardware.gpu ? device_json(*hardware.gpu) : Json()},
          {"note", hardware.note},
          {"verdict", name_of(gpu.verdict)},
          {"calls", gpu.tally.calls},
          {"total_us", gpu.kernel_s > 0 ? Json(us(gpu.kernel_s)) : Json()},
          {"unlisted_us", us(gpu.run.unlisted_s)},
          {"span_us", if_traced(gpu.run.span_s)},
          {"gaps_us", if_traced(gpu.run.gaps_s)},
          {"pauses_us", if_traced(gpu.run.pauses_s)}};
}

// Both axes are relative to the device's roofs, so kernels of any type and GPU share one picture.
Json roofline_json(const Findings& findings) {
  const Signals& signals = findings.signals;
  if (!(signals.compute > 0) || !(signals.memory > 0) || signals.in_conflict) return {};
  Json json{{"of_peak", *signals.compute}, {"intensity_over_ridge", *signals.compute / *signals.memory}};
  const auto& place = findings.roofline;
  json["tflops"] = scaled(place ? place->ops_per_s : std::nullopt, 1e-12);
  json["gbps"] = scaled(place ? place->bytes_per_s : std::nullopt, 1e-9);
  return json;
}

Json gain_json(const PredictedGain& gain) {
  return {{"ratio", gain.ratio}, {"low", gain.low}, {"high", gain.high}};
}

Json retiling_json(const Retiling& retiling) {
  const auto config = [&](const RankedConfig& ranked) {
    Json json = config_json(ranked.config, retiling.family);
    json["rank"] = ranked.rank;
    json["predicted_us"] = us(ranked.prediction.seconds);
    json["low_us"] = us(ranked.prediction.low_s);
    json["high_us"] = us(ranked.prediction.high_s);
    json["validated"] = ranked.prediction.validated;
    return json;
  };
  const auto& padded = retiling.padded;
  return {
      {"problem", problem_json(retiling.problem)},
      {"family", name_of(retiling.family)},
      {"closed_library", retiling.closed},
      {"candidates", retiling.candidates},
      {"why_not", retiling.asked},
      {"current", config(retiling.current)},
      {"best", config(retiling.best)},
      {"gain", gain_json(retiling.gain)},
      {"padded", padded ? Json{{"problem", problem_json(padded->problem)}, {"gain", gain_json(padded->gain)}}
                        : Json()}};
}

Json tile_json(const KernelReport& report) {
  if (!report.tile) return {};
  const NamedTile& tile = *report.tile;
  return {{"library", name_of(tile.library)},
          {"text", named_tile_text(tile)},
          {"block_m", tile.block_m},
          {"block_n", tile.block_n},
          {"block_k", or_null(tile.block_k)},
          {"stages", or_null(tile.stages)},
          {"note", report.tile_note},
          {"ranking", report.retiling ? retiling_json(*report.retiling) : Json()}};
}

Json shapes_json(const KernelDiagnosis& kernel) {
  Json shapes = Json::array();
  for (const RunKernel& part : kernel.parts) {
    if (!part.gemm) continue;
    shapes.push_back({{"m", part.gemm->m},
                      {"n", part.gemm->n},
                      {"k", part.gemm->k},
                      {"batch", part.gemm->batch},
                      {"dtype", name_or_null(part.gemm->dtype)},
                      {"calls", part.calls},
                      {"total_us", us(part.total_s)}});
  }
  return shapes;
}

void add_advice(Json& json, const Advice& advice) {
  json["prefer_first"] = advice.prefer_first;
  json["consider"] = advice.consider;
  json["deprioritize"] = advice.deprioritize;
  json["tiers"] = advice.tiers;
  json["has_recipe"] = advice.has_recipe;
  json["next_command"] = advice.next_command.empty() ? Json() : Json(advice.next_command);
}

void add_findings(Json& json, const KernelDiagnosis& kernel) {
  const Findings& findings = kernel.findings;
  const Counters& counters = kernel.parts.front().counters;
  json["settled_by"] = name_of(findings.decision.settled_by);
  json["compute"] = or_null(findings.signals.compute);
  json["memory"] = or_null(findings.signals.memory);
  json["from_roofline"] = findings.signals.from_roofline;
  json["occupancy_cap"] = name_or_null(findings.occupancy_cap);
  json["printed_verdict"] = name_or_null(counters.printed);
  Json& metrics = json["metrics"] = Json::object();
  for (const Metric metric : all_of<Metric>()) {
    if (const auto& value = counters.metrics[metric]) metrics[name_of(metric)] = *value;
  }
  json["roofline"] = roofline_json(findings);
}

Json kernel_json(const Diagnosis& diagnosis, const KernelDiagnosis& kernel, const KernelReport& report) {
  const RunKernel& all = kernel.all;
  const Hardware& hardware = diagnosis.gpus[all.gpu].hardware;
  Json json{{"name", all.name},
            {"short_name", short_kernel_name(all.name)},
            {"gpu", all.gpu},
            {"grid", all.geometry.blocks() > 0 ? Json(all.geometry.grid) : Json()},
            {"block", all.geometry.threads() > 0 ? Json(all.geometry.block) : Json()},
            {"calls", all.calls},
            {"total_us", us(all.total_s)},
            {"mean_us", us(mean_seconds(all))},
            {"gaps_us", us(all.gaps_s)},
            {"share", or_null(kernel.share)},
            {"headroom", kernel.headroom},
            {"headroom_assumed", kernel.headroom_assumed},
            {"saving_us", all.total_s ? Json(us(kernel.saving_s())) : Json()},
            {"speedup", or_null(kernel.speedup)},
            {"gain_text", write_gain(kernel)},
            {"verdict", name_of(kernel.verdict())},
            {"limiter", name_of(kernel.findings.limiter)},
            {"limiter_text", limiter_text(kernel.findings, hardware)},
            {"evidence", report.evidence}};
  add_advice(json, report.advice);
  add_findings(json, kernel);
  json["shapes"] = shapes_json(kernel);
  json["tile"] = tile_json(report);
  return json;
}

Json side_json(const std::optional<KernelSide>& side, const Diagnosis& diagnosis) {
  if (!side) return {};
  const KernelDiagnosis& longest = diagnosis.kernels[side->members.front()];
  return {{"name", side->name},
          {"gpu", longest.all.gpu},
          {"calls", side->calls},
          {"total_us", us(side->total_s)},
          {"mean_us", us(side->mean_s())},
          {"verdict", name_of(longest.verdict())},
          {"limiter", name_of(longest.findings.limiter)},
          {"compute", or_null(longest.findings.signals.compute)},
          {"memory", or_null(longest.findings.signals.memory)}};
}

Json comparison_json(const DiagnosisReport& report) {
  if (!report.comparison || !report.baseline) return {};
  Json kernels = Json::array();
  for (const KernelChange& change : report.comparison->changes) {
    if (kernels.size() == report.top) break;
    kernels.push_back({{"name", change.name()},
                       {"short_name", short_kernel_name(change.name())},
                       {"change", name_of(change.kind)},
                       {"change_text", change_text(change)},
                       {"speedup", or_null(change.speedup)},
                       {"change_us", us(change.change_s)},
                       {"before", side_json(change.before, *report.baseline)},
                       {"after", side_json(change.after, report.diagnosis)}});
  }
  return {{"answer", report.comparison->answer},
          {"verdict", name_of(report.baseline->verdict)},
          {"calls", report.baseline->tally.calls},
          {"total_us", us(report.baseline->kernel_s)},
          {"speedup", or_null(report.comparison->speedup)},
          {"kernels", std::move(kernels)}};
}

void add_run(Json& json, const Diagnosis& diagnosis) {
  json["verdict"] = name_of(diagnosis.verdict);
  json["answer"] = diagnosis.answer;
  json["summary"] = diagnosis.summary;
  json["warnings"] = diagnosis.warnings;
  json["formats"] = diagnosis.formats;
  json["kernel_count"] = diagnosis.tally.kernels;
  json["calls"] = diagnosis.tally.calls;
  json["total_us"] = us(diagnosis.kernel_s);
  Json& by_verdict = json["verdict_us"] = Json::object();
  for (const Bottleneck verdict : all_of<Bottleneck>())
    by_verdict[name_of(verdict)] = us(diagnosis.tally.seconds[verdict]);
  json["thresholds"] = thresholds_json(diagnosis.thresholds);
  Json& gpus = json["gpus"] = Json::array();
  for (std::size_t i = 0; i < diagnosis.gpus.size(); ++i) gpus.push_back(gpu_json(diagnosis, i));
  Json& plan = json["plan"] = Json::array();
  for (const PlanStep& step : diagnosis.plan) {
    plan.push_back({{"kernels", step.kernels},
                    {"share", step.share},
                    {"speedup", step.speedup},
                    {"speedup_if_doubled", step.speedup_if_doubled}});
  }
  Json& pages = json["tier_pages"] = Json::array();
  for (const TierPage& page : kTierPages) {
    pages.push_back({{"tier", pages.size() + 1}, {"title", page.title}, {"path", page.path}});
  }
}

}  // namespace

void write_diagnosis_json(const DiagnosisReport& report, JsonLayout layout, SharingParts sharing,
                          const TextSink& sink) {
  const Diagnosis& diagnosis = report.diagnosis;
  Json json = opening();
  add_run(json, diagnosis);
  json["kernels"] = Json::array();
  json["baseline"] = comparison_json(report);
  if (sharing == SharingParts::with) {
    json["markdown"] = diagnosis_markdown(report, kUsualSections);
    json["digest"] = digest_json(report);
  }
  const auto kernel = [&](std::size_t i) {
    Json one = kernel_json(diagnosis, diagnosis.kernels[i], report.kernels[i]);
    if (sharing == SharingParts::with && i >= kUsualSections) one["markdown"] = kernel_markdown(report, i);
    return one;
  };
  write_json(json, {.key = "kernels", .count = report.kernels.size(), .item = kernel}, layout, sink);
}

std::string diagnosis_json(const DiagnosisReport& report, JsonLayout layout, SharingParts sharing) {
  std::string json;
  write_diagnosis_json(report, layout, sharing, [&](std::string_view text) { json += text; });
  return json;
}

}  // namespace rooftile
