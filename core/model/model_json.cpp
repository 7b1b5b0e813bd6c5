#include "core/model/model_json.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/io/json_fields.hpp"

namespace rooftile {
namespace {

// Lists of weights are strings of numbers: one JSON value each keeps the file short, and start-up quick.
std::vector<float> read_numbers(JsonFields& fields, std::string_view key) {
  const std::string text = fields.text(key);
  std::vector<float> numbers;
  const char* last = text.data() + text.size();
  for (const char* next = text.data(); next < last; ++next) {
    const auto parsed = fast_float::from_chars(next, last, numbers.emplace_back());
    if (parsed.ec != std::errc{} || !std::isfinite(numbers.back())) {
      fields.complain(key, "must be numbers with a space between.");
      break;
    }
    next = parsed.ptr;
  }
  return numbers;
}

int read_int(JsonFields& fields, std::string_view key) {
  const std::int64_t count = fields.count(key);
  if (count <= std::numeric_limits<int>::max()) return static_cast<int>(count);
  fields.complain(key, "must be below 2^31.");
  return 0;
}

float read_positive_float(JsonFields& fields, std::string_view key) {
  const double value = fields.positive(key);
  using Limits = std::numeric_limits<float>;
  if (value >= Limits::min() && value <= Limits::max()) return static_cast<float>(value);
  fields.complain(key, "must fit a 32-bit float.");
  return 1;
}

template <class Numbers>
std::string numbers_text(const Numbers& numbers) {
  return fmt::format("{}", fmt::join(numbers, " "));
}

Factors read_factors(ParameterTable table, JsonFields fields) {
  Factors factors;
  factors.reserve(table.size());
  for (const ParameterSpec& spec : table)
    factors.push_back(fields.has(spec.name) ? fields.positive(spec.name) : 1);
  fields.refuse_others();
  return factors;
}

Json factors_json(ParameterTable table, const Factors& factors) {
  Json json = Json::object();
  for (std::size_t row = 0; row < factors.size(); ++row) {
    if (factors[row] != 1) json[std::string(table[row].name)] = factors[row];
  }
  return json;
}

std::vector<std::size_t> read_inputs(JsonFields& fields, std::string_view key,
                                     std::span<const std::string_view> features) {
  std::vector<std::size_t> inputs;
  for (const std::string& name : fields.texts(key)) {
    const auto position = static_cast<std::size_t>(std::ranges::find(features, name) - features.begin());
    if (position == features.size() || std::ranges::count(inputs, position) > 0) {
      fields.complain(key, fmt::format("has \"{}\", which is unknown or repeated.", name));
      break;
    }
    inputs.push_back(position);
  }
  return inputs;
}

Json inputs_json(std::span<const std::size_t> inputs, std::span<const std::string_view> features) {
  Json names = Json::array();
  for (const std::size_t input : inputs) names.push_back(features[input]);
  return names;
}

Correction read_correction(JsonFields fields, std::size_t inputs) {
  Correction correction;
  correction.bound = read_positive_float(fields, "bound");
  for (const auto& [key, limits] : {std::pair("low", &correction.low), std::pair("high", &correction.high)}) {
    *limits = read_numbers(fields, key);
    if (limits->size() != inputs) fields.complain(key, "must have a number for each feature.");
  }
  for (JsonFields& entry : fields.objects("layers")) {
    const Layer& layer = correction.layers.emplace_back(
        Layer{.weights = read_numbers(entry, "weights"), .biases = read_numbers(entry, "biases")});
    const std::size_t width = layer.biases.size();
    if (width > kMaxUnits || width % kUnitGroup != 0 || layer.weights.size() != inputs * width)
      entry.complain("weights", "do not match the layers' widths.");
    inputs = width;
  }
  if (correction.layers.empty() || inputs != kHeads)
    fields.complain("layers", "must end in the four outputs.");
  return correction;
}

Json correction_json(const Correction& correction) {
  Json layers = Json::array();
  for (const Layer& layer : correction.layers)
    layers.push_back({{"weights", numbers_text(layer.weights)}, {"biases", numbers_text(layer.biases)}});
  return {{"bound", correction.bound},
          {"low", numbers_text(correction.low)},
          {"high", numbers_text(correction.high)},
          {"layers", layers}};
}

// In the file, these are "anchors", and a LibraryTileRange is a "repertoire".
TimedGpu read_timed_gpu(const Model& model, JsonFields& fields) {
  TimedGpu timed;
  timed.family = fields.text("family");
  timed.device_id = fields.text("device_id");
  timed.device_name = fields.text("device_name");
  const auto arch = parse_architecture(fields.text("arch"));
  if (!arch) fields.complain("arch", "is not a GPU's architecture.");
  timed.arch = arch.value_or(Architecture{});
  timed.fp16_flops_per_cycle = fields.positive("half_ops_per_cycle");
  timed.sms = read_int(fields, "sms");
  timed.clock_hz = fields.positive("clock_hz");
  timed.dram_bytes_per_s = fields.positive("dram_bytes_per_s");
  for (const std::string& name : fields.texts("dtypes")) {
    if (const auto type = find_name<DType>(name)) timed.dtypes.push_back(*type);
  }
  timed.credits = fields.texts("credits");
  timed.spread = fields.number("spread");
  timed.factors = read_factors(model.operation->parameters, fields.object("factors"));
  if (fields.has("repertoire")) {
    JsonFields limits = fields.object("repertoire");
    timed.library_tiles = LibraryTileRange{.min_side = read_int(limits, "least_side"),
                                           .max_side = read_int(limits, "most_side"),
                                           .max_splits = read_int(limits, "most_splits")};
  }
  if (fields.has("correction"))
    timed.correction = read_correction(fields.object("correction"),
                                       model.problem_inputs.size() + model.kernel_inputs.size());
  return timed;
}

Json timed_gpu_json(ParameterTable table, const TimedGpu& timed) {
  Json dtypes = Json::array();
  for (const DType type : timed.dtypes) dtypes.push_back(name_of(type));
  Json json{{"family", timed.family},
            {"device_id", timed.device_id},
            {"device_name", timed.device_name},
            {"arch", timed.arch.name},
            {"half_ops_per_cycle", timed.fp16_flops_per_cycle},
            {"sms", timed.sms},
            {"clock_hz", timed.clock_hz},
            {"dram_bytes_per_s", timed.dram_bytes_per_s},
            {"dtypes", dtypes},
            {"credits", timed.credits},
            {"spread", timed.spread},
            {"factors", factors_json(table, timed.factors)}};
  if (const auto& tiles = timed.library_tiles) {
    json["repertoire"] = {
        {"least_side", tiles->min_side}, {"most_side", tiles->max_side}, {"most_splits", tiles->max_splits}};
  }
  if (timed.correction) json["correction"] = correction_json(*timed.correction);
  return json;
}

std::map<std::string, Factors> read_level(ParameterTable table, JsonFields fields) {
  std::map<std::string, Factors> level;
  for (const std::string& key : fields.keys()) level[key] = read_factors(table, fields.object(key));
  return level;
}

Json level_json(ParameterTable table, const std::map<std::string, Factors>& level) {
  Json json = Json::object();
  for (const auto& [key, factors] : level) json[key] = factors_json(table, factors);
  return json;
}

}  // namespace

Result<Model> read_model(const Operation& operation, std::string_view text) {
  const auto json = parse_json(text);
  if (!json) return fail(json.error());
  std::optional<Error> fault;
  JsonFields fields(**json, fault);
  const ParameterTable table = operation.parameters;
  Model model{.operation = &operation,
              .version = fields.text("version"),
              .shared = read_factors(table, fields.object("shared")),
              .families = read_level(table, fields.object("families")),
              .vendors = read_level(table, fields.object("vendors")),
              .architectures = read_level(table, fields.object("architectures")),
              .problem_inputs = read_inputs(fields, "problem_features", operation.problem_features),
              .kernel_inputs = read_inputs(fields, "kernel_features", kernel_feature_names(operation))};
  for (JsonFields& timed : fields.objects("anchors"))
    model.timed_gpus.push_back(read_timed_gpu(model, timed));
  JsonFields spreads = fields.object("spreads");
  model.spreads = {.sibling = spreads.number("sibling"), .foreign = spreads.number("foreign")};
  if (fault) return fail(*fault);
  return model;
}

std::string write_model(const Model& model) {
  const Operation& operation = *model.operation;
  const ParameterTable table = operation.parameters;
  Json timed_gpus = Json::array();
  for (const TimedGpu& timed : model.timed_gpus) timed_gpus.push_back(timed_gpu_json(table, timed));
  Json json{{"schema_version", kSchemaVersion},
            {"version", ""},
            {"problem_features", inputs_json(model.problem_inputs, operation.problem_features)},
            {"kernel_features", inputs_json(model.kernel_inputs, kernel_feature_names(operation))},
            {"spreads", {{"sibling", model.spreads.sibling}, {"foreign", model.spreads.foreign}}},
            {"shared", factors_json(table, model.shared)},
            {"families", level_json(table, model.families)},
            {"vendors", level_json(table, model.vendors)},
            {"architectures", level_json(table, model.architectures)},
            {"anchors", timed_gpus}};
  json["version"] = model_version(json);
  return dump_json(json, JsonLayout::indented);
}

std::string model_version(Json file) {
  file["version"] = "";
  file.erase("problem_features");
  file.erase("kernel_features");
  std::uint32_t hash = 2166136261U;  // 32-bit FNV-1a.
  for (const char letter : dump_json(file, JsonLayout::compact))
    hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return fmt::format("{:08x}", hash);
}

}  // namespace rooftile
