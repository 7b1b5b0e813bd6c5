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

Factors read_factors(JsonFields fields) {
  Factors factors = unit_factors();
  for (const Constant constant : all_of<Constant>()) {
    if (fields.has(name_of(constant))) factors[constant] = fields.positive(name_of(constant));
  }
  fields.refuse_others();
  return factors;
}

Json factors_json(const Factors& factors) {
  Json json = Json::object();
  for (const Constant constant : all_of<Constant>()) {
    if (factors[constant] != 1) json[std::string(name_of(constant))] = factors[constant];
  }
  return json;
}

Correction read_correction(JsonFields fields) {
  Correction correction;
  correction.bound = read_positive_float(fields, "bound");
  for (const auto& [key, limits] : {std::pair("low", &correction.low), std::pair("high", &correction.high)}) {
    const std::vector<float> numbers = read_numbers(fields, key);
    if (numbers.size() != kFeatures) fields.complain(key, "must have a number for each feature.");
    std::copy_n(numbers.begin(), std::min(numbers.size(), kFeatures), limits->begin());
  }
  std::size_t inputs = kFeatures;
  for (JsonFields& entry : fields.objects("layers")) {
    const Layer& layer = correction.layers.emplace_back(
        Layer{.weights = read_numbers(entry, "weights"), .biases = read_numbers(entry, "biases")});
    const std::size_t width = layer.biases.size();
    if (width > kMaxUnits || width % kUnitGroup != 0 || layer.weights.size() != inputs * width)
      entry.complain("weights", "do not match the layers' widths.");
    inputs = width;
  }
  if (inputs != kHeads) fields.complain("layers", "must end in the four outputs.");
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

Anchor read_anchor(JsonFields& fields) {
  Anchor anchor;
  anchor.family = fields.name<Family>("family");
  anchor.device_id = fields.text("device_id");
  anchor.device_name = fields.text("device_name");
  const auto arch = parse_architecture(fields.text("arch"));
  if (!arch) fields.complain("arch", "is not a GPU's architecture.");
  anchor.arch = arch.value_or(Architecture{});
  anchor.half_ops_per_cycle = fields.positive("half_ops_per_cycle");
  anchor.sms = read_int(fields, "sms");
  anchor.clock_hz = fields.positive("clock_hz");
  anchor.dram_bytes_per_s = fields.positive("dram_bytes_per_s");
  for (const std::string& name : fields.texts("dtypes")) {
    if (const auto type = find_name<DType>(name)) anchor.dtypes.push_back(*type);
  }
  anchor.credits = fields.texts("credits");
  anchor.spread = fields.number("spread");
  anchor.factors = read_factors(fields.object("factors"));
  if (fields.has("repertoire")) {
    JsonFields limits = fields.object("repertoire");
    anchor.repertoire = {.least_side = read_int(limits, "least_side"),
                         .most_side = read_int(limits, "most_side"),
                         .most_splits = read_int(limits, "most_splits")};
  }
  if (fields.has("correction")) anchor.correction = read_correction(fields.object("correction"));
  return anchor;
}

Json anchor_json(const Anchor& anchor) {
  Json dtypes = Json::array();
  for (const DType type : anchor.dtypes) dtypes.push_back(name_of(type));
  Json json{{"family", name_of(anchor.family)},
            {"device_id", anchor.device_id},
            {"device_name", anchor.device_name},
            {"arch", anchor.arch.name},
            {"half_ops_per_cycle", anchor.half_ops_per_cycle},
            {"sms", anchor.sms},
            {"clock_hz", anchor.clock_hz},
            {"dram_bytes_per_s", anchor.dram_bytes_per_s},
            {"dtypes", dtypes},
            {"credits", anchor.credits},
            {"spread", anchor.spread},
            {"factors", factors_json(anchor.factors)}};
  if (const Repertoire& limits = anchor.repertoire; anchor.family == Family::library) {
    json["repertoire"] = {{"least_side", limits.least_side},
                          {"most_side", limits.most_side},
                          {"most_splits", limits.most_splits}};
  }
  if (anchor.correction) json["correction"] = correction_json(*anchor.correction);
  return json;
}

template <NamedEnum Key>
std::map<Key, Factors> read_level(JsonFields fields) {
  std::map<Key, Factors> level;
  for (const Key key : all_of<Key>()) {
    if (fields.has(name_of(key))) level[key] = read_factors(fields.object(name_of(key)));
  }
  fields.refuse_others();
  return level;
}

template <class Key>
Json level_json(const std::map<Key, Factors>& level) {
  Json json = Json::object();
  for (const auto& [key, factors] : level) {
    if constexpr (NamedEnum<Key>) {
      json[std::string(name_of(key))] = factors_json(factors);
    } else {
      json[key] = factors_json(factors);
    }
  }
  return json;
}

// 32-bit FNV-1a.
std::string hash_text(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return fmt::format("{:08x}", hash);
}

}  // namespace

Result<Model> read_model(std::string_view text) {
  const auto json = parse_json(text);
  if (!json) return fail(json.error());
  std::optional<Error> fault;
  JsonFields fields(**json, fault);
  Model model;
  model.version = fields.text("version");
  model.shared = read_factors(fields.object("shared"));
  model.families = read_level<Family>(fields.object("families"));
  model.vendors = read_level<Vendor>(fields.object("vendors"));
  JsonFields architectures = fields.object("architectures");
  for (const std::string& name : architectures.keys())
    model.architectures[name] = read_factors(architectures.object(name));
  for (JsonFields& anchor : fields.objects("anchors")) model.anchors.push_back(read_anchor(anchor));
  JsonFields spreads = fields.object("spreads");
  model.spreads = {.sibling = spreads.number("sibling"), .foreign = spreads.number("foreign")};
  if (fault) return fail(*fault);
  return model;
}

std::string write_model(const Model& model) {
  Json anchors = Json::array();
  for (const Anchor& anchor : model.anchors) anchors.push_back(anchor_json(anchor));
  Json json{{"schema_version", kSchemaVersion},
            {"version", ""},
            {"spreads", {{"sibling", model.spreads.sibling}, {"foreign", model.spreads.foreign}}},
            {"shared", factors_json(model.shared)},
            {"families", level_json(model.families)},
            {"vendors", level_json(model.vendors)},
            {"architectures", level_json(model.architectures)},
            {"anchors", anchors}};
  json["version"] = hash_text(dump_json(json, JsonLayout::compact));
  return dump_json(json, JsonLayout::indented);
}

}  // namespace rooftile
