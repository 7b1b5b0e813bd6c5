#include "core/commands/report_parts.hpp"

#include <algorithm>
#include <set>

#include "core/commands/summaries.hpp"
#include "rooftile/base/version.hpp"

namespace rooftile {
namespace {

void add_prediction(Json& json, const Prediction& prediction) {
  const Breakdown& terms = prediction.breakdown;
  json["predicted_us"] = us(prediction.seconds);
  json["predicted_cycles"] = prediction.cycles;
  json["low_us"] = us(prediction.low_s);
  json["high_us"] = us(prediction.high_s);
  json["validated"] = prediction.validated;
  json["basis"] = prediction.basis;
  json["limiter"] = name_of(prediction.limiter);
  json["breakdown"] = {{"matrix_us", us(terms.matrix_s)},
                       {"shared_memory_us", us(terms.shared_memory_s)},
                       {"l2_us", us(terms.l2_s)},
                       {"dram_us", us(terms.dram_s)},
                       {"latency_us", us(terms.latency_s)},
                       {"spills_us", us(terms.spills_s)},
                       {"main_loop_us", us(terms.main_loop_s)},
                       {"epilogue_us", us(terms.epilogue_s)},
                       {"wave_loss_us", us(terms.wave_loss_s)},
                       {"launch_us", us(terms.launch_s)},
                       {"correction_us", us(terms.correction_s)}};
  json["dram_bytes"] = or_null(prediction.dram_bytes);
  const auto& cycles = prediction.block_cycles;
  json["block_cycles"] =
      cycles ? Json{{"compute", cycles->compute}, {"l1", cycles->l1}, {"l2", cycles->l2}} : Json();
}

Json waves_json(const Waves& waves) {
  return {{"tiles_m", waves.tiles_m},
          {"tiles_n", waves.tiles_n},
          {"blocks", waves.blocks},
          {"usable_sms", waves.usable_sms},
          {"blocks_per_sm", waves.blocks_per_sm},
          {"count", waves.count},
          {"filled_fraction", waves.filled_fraction},
          {"useful_fraction", waves.useful_fraction}};
}

}  // namespace

Json opening() { return {{"schema_version", kSchemaVersion}, {"rooftile_version", kVersion}}; }

Json device_json(const Gpu& gpu) {
  return {{"id", gpu.id},
          {"name", gpu.name},
          {"vendor", name_of(gpu.arch.vendor)},
          {"arch", gpu.arch.name},
          {"sms", gpu.sms},
          {"clock_mhz", gpu.clock_hz / 1e6},
          {"dram_gbps", gpu.dram_bytes_per_s / 1e9},
          {"dram_bytes", gpu.dram_bytes},
          {"l2_bytes", gpu.l2_bytes},
          {"shared_bytes_per_block", gpu.shared_bytes_per_block}};
}

Json problem_json(const Problem& problem) {
  return {{"m", problem.m},
          {"n", problem.n},
          {"k", problem.k},
          {"batch", problem.batch},
          {"groups", problem.groups},
          {"dtype", name_of(problem.dtype)},
          {"b_dtype", name_of(problem.b_dtype)},
          {"acc_dtype", name_of(problem.acc_dtype)},
          {"out_dtype", name_of(problem.out_dtype)},
          {"layout", name_of(problem.layout)},
          {"scales", name_of(problem.scales)},
          {"accumulate", problem.accumulate}};
}

Json opening(const Estimator& estimator) {
  Json json = opening();
  json["model_version"] = estimator.model_version;
  json["device"] = device_json(estimator.gpu);
  json["warnings"] = estimator.warnings;
  return json;
}

void add_warnings(Json& json, std::span<const std::string> warnings) {
  Json& list = json["warnings"];
  std::set<std::string> listed;
  for (const Json& warning : list) listed.insert(warning.get<std::string>());
  for (const std::string& warning : warnings) {
    if (listed.insert(warning).second) list.push_back(warning);
  }
}

Json config_json(const Config& config, Family family) {
  const bool known = family != Family::library;
  Json json;
  for (const Parameter parameter : all_of<Parameter>()) {
    const auto field = field_of(parameter);
    Json& value = json[name_of(parameter)];
    if (known) value = field != nullptr ? Json(config.*field) : Json(parameter_text(config, parameter));
  }
  json["text"] = shown_text(config, family);
  return json;
}

Json split_k_gain_json(const std::optional<SplitKGain>& gain) {
  return gain ? Json{{"speedup", gain->speedup}, {"text", gain->text}} : Json();
}

Json ranked_json(const RankedConfig& ranked, Family family) {
  const bool known = family != Family::library;
  const auto if_known = [&](Json value) { return known ? std::move(value) : Json(); };
  const Fit& fit = ranked.fit;
  Json json = config_json(ranked.config, family);
  json["rank"] = ranked.rank > 0 ? Json(ranked.rank) : Json();
  json["why"] = ranked.why;
  json["needs"] = ranked.needs;
  add_prediction(json, ranked.prediction);
  json["waves"] = if_known(waves_json(ranked.prediction.waves));
  json["fit"] = name_of(fit.verdict);
  json["fit_reason"] = known ? fit.reason : "";
  json["shared_bytes"] = if_known(fit.shared_bytes);
  json["shared_limit_bytes"] = fit.shared_limit_bytes;
  json["tensor_memory_columns"] = if_known(fit.tensor_memory_columns);
  json["threads"] = if_known(fit.threads);
  json["registers"] = if_known(fit.registers);
  json["register_limit"] = if_known(fit.register_limit);
  json["spill_risk"] = name_of(fit.spill_risk);
  return json;
}

}  // namespace rooftile
