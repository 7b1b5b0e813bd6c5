#include "core/commands/report_parts.hpp"

#include <set>

#include "core/ops/gemm/args.hpp"
#include "core/ops/moe/parallelism.hpp"
#include "rooftile/base/version.hpp"

namespace rooftile {
namespace {

std::vector<std::string> all_warnings(const ReportOpening& opening) {
  std::vector<std::string> all = opening.estimator.warnings;
  std::set<std::string> listed(all.begin(), all.end());
  for (const std::string& warning : opening.warnings) {
    if (listed.insert(warning).second) all.push_back(warning);
  }
  return all;
}

std::optional<int> group_size_of(const Scaling& scales) {
  return scales.any() ? std::optional<int>(scales.b.group_k) : std::nullopt;
}

constexpr json::Table<ShownConfig> kLibraryConfigJson{
    "LibraryConfig", {{json::kNulls, kConfigParametersJson}, {"text", [](auto& config) {
                                                                return shown_text(config, config.family);
                                                              }}}};

}  // namespace

constexpr json::Table<Versions> kVersionsJson{"Versioned",
                                              {{"schema_version", [](auto&) { return kSchemaVersion; }},
                                               {"rooftile_version", [](auto&) { return kVersion; }}}};

constexpr json::Table<ReportOpening> kOpeningJson{
    "AboutDevice",
    {{json::kInline, kVersionsJson},
     {"model_version", [](auto& opening) { return opening.estimator.model_version; }},
     {"device", [](auto& opening) -> auto& { return opening.estimator.gpu; }, kGpuJson},
     {"warnings", [](auto& opening) { return all_warnings(opening); }}}};

constexpr json::Table<Gpu> kGpuJson{
    "Device",
    {{"id", [](auto& gpu) { return gpu.id; }},
     {"name", [](auto& gpu) { return gpu.name; }},
     {"vendor", [](auto& gpu) { return gpu.arch.vendor; }},
     {"arch", [](auto& gpu) { return gpu.arch.name; }},
     {"sms", [](auto& gpu) { return gpu.sms; }},
     {"clock_mhz", [](auto& gpu) { return gpu.clock_hz / 1e6; }},
     {"dram_gbps", [](auto& gpu) { return gpu.dram_bytes_per_s / 1e9; }},
     {"dram_bytes", [](auto& gpu) { return gpu.dram_bytes; }},
     {"l2_bytes", [](auto& gpu) { return gpu.l2_bytes; }},
     {"shared_bytes_per_block", [](auto& gpu) { return gpu.shared_bytes_per_block; }}}};

constexpr json::Table<Problem> kProblemJson{
    "Problem",
    {{"m", [](auto& problem) { return problem.m; }},
     {"n", [](auto& problem) { return problem.n; }},
     {"k", [](auto& problem) { return problem.k; }},
     {"batch", [](auto& problem) { return problem.batch; }},
     {"groups", [](auto& problem) { return problem.groups; }},
     {"dtype", [](auto& problem) { return problem.dtype; }},
     {"b_dtype", [](auto& problem) { return problem.b_dtype; }},
     {"acc_dtype", [](auto& problem) { return problem.acc_dtype; }},
     {"out_dtype", [](auto& problem) { return problem.out_dtype; }},
     {"layout", [](auto& problem) { return problem.layout; }},
     {"scales", [](auto& problem) { return name_of(problem.scales); }},
     {"group_size", [](auto& problem) { return group_size_of(problem.scales); }},
     {"zero_points", [](auto& problem) { return problem.scales.b.zero_point_bits > 0; }},
     {"scheme", [](auto& problem) { return scheme_of(types_of(problem)); }},
     {"accumulate", [](auto& problem) { return problem.accumulate; }},
     {"quantises_a", [](auto& problem) { return problem.quantises_a; }},
     {"copies", [](auto& problem) { return problem.copies; }}}};

constexpr json::Table<MoeLayer> kMoeLayerJson{
    "MoeLayer",
    {{"tokens", [](auto& layer) { return layer.tokens; }},
     {"hidden", [](auto& layer) { return layer.hidden; }},
     {"intermediate", [](auto& layer) { return layer.intermediate; }},
     {"experts", [](auto& layer) { return layer.experts; }},
     {"top_k", [](auto& layer) { return layer.top_k; }},
     {"tp", [](auto& layer) { return engine_tp(layer); }},
     {"ep", [](auto& layer) { return layer.ep; }},
     {"local_experts", [](auto& layer) { return layer.local_experts(); }},
     {"local_intermediate", [](auto& layer) { return layer.local_intermediate(); }},
     {"dtype", [](auto& layer) { return layer.dtype; }},
     {"b_dtype", [](auto& layer) { return layer.b_dtype; }},
     {"scales", [](auto& layer) { return name_of(layer.scales); }},
     {"group_size", [](auto& layer) { return group_size_of(layer.scales); }},
     {"zero_points", [](auto& layer) { return layer.scales.b.zero_point_bits > 0; }},
     {"scheme", [](auto& layer) { return scheme_of(types_of(layer.up())); }},
     {"gated", [](auto& layer) { return layer.gated; }},
     {"routing", [](auto& layer) { return routing_text(layer.routing); }},
     {"part", [](auto& layer) { return layer.part; }},
     {"engine", [](auto& layer) { return layer.engine; }},
     {"copies", [](auto& layer) { return layer.copies; }}}};

constexpr json::Table<SplitKGain> kSplitKGainJson{
    "SplitKGain",
    {{"speedup", [](auto& gain) { return gain.speedup; }}, {"text", [](auto& gain) { return gain.text; }}}};

constexpr json::Table<ExportFile> kExportFileJson{"ExportFile",
                                                  {{"name", [](auto& file) { return file.name; }},
                                                   {"text", [](auto& file) -> auto& { return file.text; }}}};

constexpr json::Table<Config> kConfigParametersJson{
    "ConfigParameters",
    {{"block_m", [](auto& config) { return config.block_m; }},
     {"block_n", [](auto& config) { return config.block_n; }},
     {"block_k", [](auto& config) { return config.block_k; }},
     {"stages", [](auto& config) { return config.stages; }},
     {"warps", [](auto& config) { return config.warps; }},
     {"cluster_m", [](auto& config) { return config.cluster_m; }},
     {"cluster_n", [](auto& config) { return config.cluster_n; }},
     {"split_k", [](auto& config) { return config.split_k; }},
     {"group_m", [](auto& config) { return config.group_m; }},
     {"schedule", [](auto& config) { return parameter_text(config, Parameter::schedule); }},
     {"instruction", [](auto& config) { return parameter_text(config, Parameter::instruction); }}}};

constexpr json::Table<Config> kConfigJson{
    "Config",
    {{json::kInline, kConfigParametersJson}, {"text", [](auto& config) { return config_text(config); }}}};

constexpr json::Table<ShownConfig> kShownConfigJson{
    "ShownConfig",
    {{json::kEither, [](auto& config) { return has_known_tile(config.family); }, kConfigJson,
      kLibraryConfigJson}}};

std::string shown_text(const Config& config, Family family) {
  return has_known_tile(family) ? config_text(config) : "a tuned vendor library";
}

namespace {

constexpr json::Table<ExportGain> kExportGainJson{
    "ExportGain",
    {{"tokens", [](auto& gain) { return gain.tokens; }},
     {"config", [](auto& gain) { return gain.chosen.config; }, kConfigJson},
     {"predicted_us", [](auto& gain) { return us(gain.chosen.seconds); }},
     {"default_config", [](auto& gain) { return gain.default_config; }, kConfigJson},
     {"default_us", [](auto& gain) { return us(gain.default_s); }},
     {"speedup", [](auto& gain) { return gain.speedup(); }}}};

constexpr json::Table<FileGains> kFileGainsJson{
    "FileGains",
    {{"file", [](auto& gains) { return gains.file; }},
     {"entries", [](auto& gains) -> auto& { return gains.entries; }, kExportGainJson}}};

}  // namespace

constexpr json::Table<Export> kEngineFilesJson{
    "",
    {{"variable",
      [](auto& exported) { return json::null_unless(!exported.variable.empty(), exported.variable); }},
     {"gains", [](auto& exported) -> auto& { return exported.gains; }, kFileGainsJson}}};

}  // namespace rooftile
