#include "core/commands/rank/report.hpp"

#include <nlohmann/json.hpp>

#include "core/commands/report_parts.hpp"

namespace rooftile {
namespace {

Json query_opening(const Query& query) {
  const KernelOptions& kernel = query.request.kernel;
  Json json = opening(query.estimator);
  json["problem"] = problem_json(query.request.problem);
  json["family"] = name_of(query.request.family);
  json["model"] = name_of(query.request.model);
  json["kernel"] = {{"triton_release", release_text(kernel.triton_release)},
                    {"form", name_of(kernel.form)},
                    {"divisible_by_16", or_null(kernel.divisible_by_16)},
                    {"reserved_shared_bytes", kernel.reserved_shared_bytes},
                    {"split_k", query.request.split_k}};
  json["command"] = query.command_line;
  return json;
}

Json cover_fields(const Query& query, const Cover& cover) {
  Json json{{"answer", cover_text(cover)},
            {"max_loss", cover.allowed_loss},
            {"proven_smallest", cover.proven_smallest},
            {"split_k_gain", split_k_gain_json(cover.split_k_gain)},
            {"configs", Json::array()},
            {"points", Json::array()}};
  for (std::size_t i = 0; i < cover.configs.size(); ++i) {
    Json config = config_json(cover.configs[i], query.request.family);
    config["serves"] = serves_text(cover, i);
    json["configs"].push_back(std::move(config));
  }
  for (const CoverPoint& point : cover.points) {
    json["points"].push_back({{"tokens", point.tokens},
                              {"config", point.config},
                              {"predicted_us", us(point.seconds)},
                              {"best_us", us(point.best_s)},
                              {"loss", point.loss()}});
  }
  return json;
}

Json accuracy_json(const Accuracy& accuracy) {
  const auto of_selection = [&](double Selection::* field) {
    return accuracy.selection ? Json(*accuracy.selection.*field) : Json();
  };
  return {{"top1", of_selection(&Selection::top1)},
          {"top5", of_selection(&Selection::top5)},
          {"worst", of_selection(&Selection::worst)},
          {"portfolio5", of_selection(&Selection::portfolio5)},
          {"median_error", accuracy.time_error.median},
          {"p90_error", accuracy.time_error.p90},
          {"in_range_fraction", accuracy.time_error.in_range_fraction}};
}

Json file_opening(const Estimator& estimator, const TimingFile& file) {
  Json json = opening(estimator);
  add_warnings(json, file.warnings);
  json["format"] = file.format;
  json["timings"] = file.timings.size();
  json["rows_skipped"] = file.rows_skipped;
  return json;
}

}  // namespace

std::string devices_json(std::span<const Gpu> gpus, JsonLayout layout) {
  Json devices = Json::array();
  for (const Gpu& gpu : gpus) {
    Json device = device_json(gpu);
    device["default_dtype"] = name_of(gpu.default_dtype());
    for (const DType type : all_of<DType>()) {
      if (!gpu.supports(type)) continue;
      device["dtypes"].push_back(name_of(type));
      device["peak_ops_per_s"][name_of(type)] = peak_ops_per_s(gpu, type);
    }
    for (const Family family : families_of(gpu)) device["families"].push_back(name_of(family));
    devices.push_back(std::move(device));
  }
  Json json = opening();
  json["devices"] = std::move(devices);
  return dump_json(json, layout);
}

std::string ranking_json(const Query& query, const Ranking& ranking, JsonLayout layout) {
  const Roofline& roofline = ranking.roofline;
  Json json = query_opening(query);
  add_warnings(json, ranking.warnings);
  json["answer"] = ranking.answer;
  json["split_k_gain"] = split_k_gain_json(ranking.split_k_gain);
  json["portfolio"] = query.request.is_portfolio();
  json["candidates_scored"] = ranking.candidates_scored;
  json["candidates_dropped"] = ranking.candidates_dropped;
  json["roofline"] = {{"operations", roofline.operations},
                      {"compulsory_bytes", roofline.compulsory_bytes},
                      {"peak_ops_per_s", roofline.peak_ops_per_s},
                      {"dram_bytes_per_s", roofline.dram_bytes_per_s},
                      {"compute_bound_us", us(roofline.compute_bound_s)},
                      {"dram_bound_us", us(roofline.dram_bound_s)}};
  Json& configs = json["configs"];
  for (const RankedConfig& ranked : ranking.configs)
    configs.push_back(ranked_json(ranked, query.request.family));
  return dump_json(json, layout);
}

std::string why_not_json(const Query& query, const WhyNot& answer, std::span<const RankedConfig> listed,
                         JsonLayout layout) {
  Json json = query_opening(query);
  json["answer"] = answer.asked.why;
  json["offered"] = answer.offered;
  json["config"] = ranked_json(answer.asked, query.request.family);
  Json& configs = json["configs"] = Json::array();
  for (const RankedConfig& ranked : listed) configs.push_back(ranked_json(ranked, query.request.family));
  return dump_json(json, layout);
}

std::string sweep_json(const Query& query, const Config& chosen, std::span<const SweepPoint> points,
                       JsonLayout layout) {
  Json json = query_opening(query);
  json["config"] = config_json(chosen, query.request.family);
  Json& list = json["points"] = Json::array();
  for (const SweepPoint& point : points) {
    list.push_back({{"m", point.m},
                    {"best_us", us(point.best_s)},
                    {"best_text", shown_text(point.best, query.request.family)},
                    {"chosen_us", point.chosen_s ? Json(us(*point.chosen_s)) : Json()},
                    {"chosen_waves", point.chosen_waves}});
  }
  return dump_json(json, layout);
}

std::string cover_json(const Query& query, const Cover& cover, JsonLayout layout) {
  Json json = query_opening(query);
  json.update(cover_fields(query, cover));
  return dump_json(json, layout);
}

std::string export_json(const Query& query, const Export& exported, JsonLayout layout) {
  Json json = query_opening(query);
  json["target"] =
      query.target ? name_of(*query.target) : name_of(query.table_format.value_or(TableFormat::csv));
  for (const ExportFile& file : exported.files)
    json["files"].push_back({{"name", file.name}, {"text", file.text}});
  json["notes"] = exported.notes;
  json["configs"] = Json::array();
  for (const Config& config : exported.configs)
    json["configs"].push_back(config_json(config, query.request.family));
  json["cover"] = exported.cover ? cover_fields(query, *exported.cover) : Json();
  return dump_json(json, layout);
}

std::string evaluation_json(const Estimator& estimator, const TimingFile& file, const Evaluation& evaluation,
                            JsonLayout layout) {
  Json json = file_opening(estimator, file);
  json["problems"] = evaluation.problems;
  json["physical"] = accuracy_json(evaluation.physical);
  json["closed_form"] = accuracy_json(evaluation.closed_form);
  json["density"] = {{"bins_per_decade", Density::kBinsPerDecade}, {"cells", Json::array()}};
  for (const Density::Cell& cell : evaluation.density.cells) {
    json["density"]["cells"].push_back({cell.measured_bin, cell.predicted_bin, cell.count});
  }
  const auto& fixed = evaluation.best_fixed;
  json["best_fixed"] =
      fixed ? Json{{"config", config_json(fixed->config, file.timings.front().family)}, {"top1", fixed->top1}}
            : Json();
  return dump_json(json, layout);
}

std::string calibration_json(const Estimator& estimator, const TimingFile& file,
                             const CalibrationReport& report, JsonLayout layout) {
  Json json = file_opening(estimator, file);
  Json& families = json["families"] = Json::array();
  for (const FamilyCalibration& family : report.families) {
    families.push_back({{"family", name_of(family.family)},
                        {"timings", family.timings},
                        {"problems", family.problems},
                        {"folds", family.folds},
                        {"before", accuracy_json(family.before)},
                        {"after", accuracy_json(family.after)},
                        {"adopted", family.adopted},
                        {"outcome", family.outcome}});
  }
  return dump_json(json, layout);
}

std::string error_json(const Error& error) {
  return dump_json({{"code", name_of(error.code)}, {"field", error.field}, {"message", error.message}},
                   JsonLayout::compact);
}

}  // namespace rooftile
