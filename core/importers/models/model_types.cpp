// `read_model_types` of model_config.hpp.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/importers/models/model_config.hpp"
#include "core/importers/shapes/words.hpp"
#include "core/io/numbers.hpp"

namespace rooftile::shapes {
namespace {

constexpr std::string_view kSection = "quantization_config.";

std::string setting(const ModelConfig& config, std::string_view name) {
  return config.text(fmt::format("{}{}", kSection, name), true);
}

// One operand's type, as compressed-tensors and ModelOpt (num_bits and type) or Quark (dtype) state it.
std::optional<DType> scheme_type(const ModelConfig& config, std::string_view names) {
  for (const std::string_view name : words_of(names)) {
    const auto part = [&](std::string_view key) {
      return config.text_between(kSection, fmt::format(".{}.{}", name, key));
    };
    const std::string spelled =
        part("num_bits").empty() ? part("dtype") : (part("type") == "int" ? "int" : "fp") + part("num_bits");
    if (const auto type = parse_dtype(spelled)) return *type;
  }
  return std::nullopt;
}

// From a folded name, such as fbgemm_fp8 or ModelOpt's W4A8_NVFP4_FP8: 4-bit weights, 8-bit activations.
std::optional<LayerTypes> named_types(std::string_view scheme, DType dtype) {
  const bool has_fp8 = contains(scheme, "fp8");
  if (contains(scheme, "fp4")) {
    const DType usual = contains(scheme, "nvfp4") && !contains(scheme, "w4a16") ? DType::fp4 : dtype;
    return LayerTypes{.activations = has_fp8 ? DType::fp8 : usual, .weights = DType::fp4};
  }
  if (contains(scheme, "w4a16")) return LayerTypes{.activations = dtype, .weights = DType::int4};
  if (contains(scheme, "w4a8awq") || contains(scheme, "w4afp8"))
    return LayerTypes{.activations = DType::fp8, .weights = DType::int4};
  if (has_fp8) return LayerTypes{.activations = DType::fp8, .weights = DType::fp8};
  if (contains(scheme, "w8a8")) return LayerTypes{.activations = DType::int8, .weights = DType::int8};
  return std::nullopt;
}

std::optional<LayerTypes> read_quantisation(const ModelConfig& config, const std::string& method,
                                            DType dtype) {
  const bool has_blocks = !setting(config, "weight_block_size").empty() ||
                          config.text_between(kSection, ".weights.strategy") == "block" ||
                          config.text_between(kSection, ".weight.qscheme") == "per_block";
  const std::string scheme = fold_name(method + setting(config, "quant_algo"));
  LayerTypes types{.activations = dtype, .weights = dtype};
  if (const auto weights = scheme_type(config, "weights weight")) {
    types = {.activations = scheme_type(config, "input_activations input_tensors").value_or(dtype),
             .weights = *weights};
  } else if (const auto named = named_types(scheme, dtype)) {
    types = *named;
  } else if (setting(config, "bits") == "4" || setting(config, "w_bit") == "4" ||
             setting(config, "load_in_4bit") == "true") {
    types.weights = DType::int4;
  } else if (setting(config, "bits") == "8" || setting(config, "load_in_8bit") == "true") {
    types.weights = DType::int8;
  } else {
    return std::nullopt;
  }
  if ((has_blocks || contains(scheme, "blockscales") || contains(scheme, "fp8pbwo")) &&
      bits_of(types.activations) == 8)
    types.scales = Scales::block;
  if (types.weights == DType::fp4 || contains(scheme, "mxfp8")) types.scales = Scales::mx;
  return types;
}

// Whether the config keeps a part unquantised in every layer: by one pattern, or by naming each.
bool is_spared(const ModelConfig& config, std::string_view part, std::string_view last_projection,
               std::int64_t layers) {
  std::int64_t named = 0;
  for (const std::string_view key :
       {"modules_to_not_convert", "ignore", "ignored_layers", "exclude_modules", "exclude"}) {
    for (const std::string& pattern : config.list(fmt::format("{}{}", kSection, key), true)) {
      if (!contains(pattern, part) || contains(pattern, "vis")) continue;
      const std::string rest = fold_name(text_after(pattern, part, ""));
      if (!rest.empty() && rest != "s" && !rest.ends_with(last_projection)) continue;
      named += pattern.find_first_of("0123456789") == std::string::npos ? layers : 1;
    }
  }
  return layers > 0 && named >= layers;
}

// A list, or in early releases of compressed-tensors "128x128". ModelOpt's schemes name no size but their
// own.
WeightBlocks read_blocks(const ModelConfig& config) {
  auto given = config.list(fmt::format("{}weight_block_size", kSection), true);
  if (given.empty()) given = config.list_between(kSection, ".weights.block_structure");
  if (given.empty()) given = config.list_between(kSection, ".weight.block_size");
  std::vector<std::int64_t> sides;
  for (const std::string& text : given) {
    for (const std::string_view side : words_of(text, "x"))
      sides.push_back(std::max<std::int64_t>(parse_integer(side, "").value_or(1), 1));
  }
  if (sides.empty()) return {.n = kScaleBlock, .k = kScaleBlock};
  return {.n = sides.front(), .k = sides.back()};
}

DType read_dtype(const ModelConfig& config, const ShapeOptions& options, ShapeFile& file) {
  const bool asks_wide = options.dtype && bits_of(*options.dtype) >= 16;
  const auto stated = parse_dtype(config.text("torch_dtype dtype", true));
  const bool is_stated = stated && bits_of(*stated) >= 16 && !is_integer(*stated);
  DType dtype = asks_wide ? *options.dtype : DType::bf16;
  if (is_stated) dtype = *stated;
  if (dtype == DType::bf16 && !options.has_bf16) {
    if (is_stated) file.notes.emplace_back("The GPU has no bf16, so the model runs in fp16.");
    dtype = DType::fp16;
  }
  if (asks_wide && dtype != *options.dtype) {
    file.warnings.push_back(fmt::format(
        "The config's own type is {}, so {} is not used. To change it, edit the config's torch_dtype.",
        name_of(dtype), name_of(*options.dtype)));
  }
  return dtype;
}

std::string types_text(const LayerTypes& types) {
  const std::string scales =
      types.scales == Scales::none ? "" : fmt::format(", with {} scales", name_of(types.scales));
  return fmt::format("{} activations by {} weights{}", name_of(types.activations), name_of(types.weights),
                     scales);
}

}  // namespace

void read_model_types(const ModelConfig& config, const ShapeOptions& options, Transformer& model,
                      ShapeFile& file) {
  model.dtype = read_dtype(config, options, file);
  const std::string method = setting(config, "quant_method");
  const bool asks_narrow = options.dtype && bits_of(*options.dtype) < 16;
  std::string_view source = "as the config says";
  model.quantised = read_quantisation(config, method, model.dtype);
  if (model.quantised) {
    model.quantises_attention = !is_spared(config, "self_attn", "oproj", model.attention.count);
    model.quantises_shared_experts = !is_spared(config, "shared_expert", "downproj", model.experts.count);
    if (model.quantised->scales == Scales::block) {
      model.blocks = read_blocks(config);
      if (model.blocks.n != kScaleBlock || model.blocks.k != kScaleBlock)
        file.warnings.push_back(
            fmt::format("The config's blocks of scales are {}x{}, but are timed as 128x128.", model.blocks.n,
                        model.blocks.k));
    }
    if (asks_narrow && *options.dtype != model.quantised->weights)
      file.warnings.push_back(fmt::format("The config says how the model is quantised, so {} is not used.",
                                          name_of(*options.dtype)));
  } else if (asks_narrow) {
    const DType type = *options.dtype;
    const Scales scales =
        type == DType::fp8 ? Scales::block : (type == DType::fp4 ? Scales::mx : Scales::none);
    model.quantised = {
        .activations = type == DType::int4 ? model.dtype : type, .weights = type, .scales = scales};
    if (scales == Scales::block && method.empty())
      model.blocks = {.n = kScaleBlock, .k = kScaleBlock, .requested = true};
    source = "as asked for, since the config names none that is known";
  } else if (!method.empty()) {
    file.warnings.push_back(
        fmt::format("The quantisation {} is not known. Name its type, such as fp8 or int4, as the dtype.",
                    quote(method)));
  }
  if (!model.quantised) {
    file.notes.push_back(fmt::format("Quantisation: none. Every layer is {}.", name_of(model.dtype)));
    return;
  }
  std::vector<std::string> spared{"the output head"};
  if (model.experts.count > 0) spared.emplace_back("the router");
  if (!model.quantises_attention) spared.emplace_back("attention");
  if (!model.quantises_shared_experts) spared.emplace_back("the shared experts");
  file.notes.push_back(fmt::format("Quantisation, {}: {}. Left in {}: {}.", source,
                                   types_text(*model.quantised), name_of(model.dtype),
                                   join_choices(spared, "and")));
}

}  // namespace rooftile::shapes
