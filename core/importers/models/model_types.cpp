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

bool names_nvfp4(std::string_view scheme) { return contains(scheme, "nvfp4") || scheme == "modeloptfp4"; }

// From a folded name, such as fbgemm_fp8 or ModelOpt's W4A8_NVFP4_FP8: 4-bit weights, 8-bit activations.
std::optional<OperandTypes> named_types(std::string_view scheme, DType dtype) {
  const bool has_fp8 = contains(scheme, "fp8");
  if (contains(scheme, "fp4")) {
    const DType usual = names_nvfp4(scheme) && !contains(scheme, "a16") ? DType::fp4 : dtype;
    return OperandTypes{.a = has_fp8 ? DType::fp8 : usual, .b = DType::fp4};
  }
  if (contains(scheme, "w4a16")) return OperandTypes{.a = dtype, .b = DType::int4};
  if (contains(scheme, "w8a16")) return OperandTypes{.a = dtype, .b = has_fp8 ? DType::fp8 : DType::int8};
  if (contains(scheme, "w4a8awq") || contains(scheme, "w4afp8"))
    return OperandTypes{.a = DType::fp8, .b = DType::int4};
  if (has_fp8) return OperandTypes{.a = DType::fp8, .b = DType::fp8};
  if (contains(scheme, "w8a8") || scheme == "blockwiseint8")
    return OperandTypes{.a = DType::int8, .b = DType::int8};
  return std::nullopt;
}

// Without their scales.
std::optional<OperandTypes> read_element_types(const ModelConfig& config, std::string_view scheme,
                                               DType dtype) {
  if (const auto weights = scheme_type(config, "weights weight"))
    return OperandTypes{.a = scheme_type(config, "input_activations input_tensors").value_or(dtype),
                        .b = *weights};
  if (const auto named = named_types(scheme, dtype)) return named;
  const auto has_bits = [&](const std::string& bits) {
    return setting(config, "bits") == bits || setting(config, "w_bit") == bits ||
           setting(config, fmt::format("load_in_{}bit", bits)) == "true";
  };
  if (has_bits("4")) return OperandTypes{.a = dtype, .b = DType::int4};
  if (has_bits("8")) return OperandTypes{.a = dtype, .b = DType::int8};
  return std::nullopt;
}

// A setting of the weights, in compressed-tensors' and ModelOpt's section or in Quark's.
std::string weight_setting(const ModelConfig& config, std::string_view key) {
  const std::string text = config.text_between(kSection, fmt::format(".weights.{}", key));
  return text.empty() ? config.text_between(kSection, fmt::format(".weight.{}", key)) : text;
}

// GPTQ writes -1 for one scale a channel.
std::optional<std::int64_t> read_group_size(const ModelConfig& config) {
  for (const std::string& text : {weight_setting(config, "group_size"), setting(config, "group_size"),
                                  setting(config, "q_group_size")}) {
    if (const auto size = parse_integer(text, "")) return *size;
  }
  return std::nullopt;
}

// Of integer weights that are narrower than the activations.
StatedScales read_weight_groups(const ModelConfig& config, std::string_view scheme, DType weights) {
  constexpr std::int64_t kBitsAndBytesBlock = 64;
  std::optional<std::int64_t> size = read_group_size(config);
  if (setting(config, "load_in_4bit") == "true") size = kBitsAndBytesBlock;
  const std::string strategy = weight_setting(config, "strategy") + weight_setting(config, "qscheme");
  const bool usually_grouped = weights == DType::int4 || contains(scheme, "gptq") || contains(scheme, "awq");
  if ((!strategy.empty() && !contains(strategy, "group")) || (size ? *size < 1 : !usually_grouped)) return {};
  // AWQ has zero points unless it says otherwise.
  const bool asymmetric = weight_setting(config, "symmetric") == "false" ||
                          setting(config, "sym") == "false" || setting(config, "has_zero_point") == "true" ||
                          (scheme.starts_with("awq") && setting(config, "zero_point") != "false");
  return {.name = Scales::group, .group_size = size, .zero_points = asymmetric};
}

StatedScales read_scales(const ModelConfig& config, std::string_view scheme, const OperandTypes& types) {
  if (types.b == DType::fp4) {
    const bool is_nvfp4 = names_nvfp4(scheme) || read_group_size(config) == kNvfp4Groups.group_k;
    return {.name = is_nvfp4 ? Scales::nvfp4 : Scales::mx};
  }
  if (is_integer(types.b) && bits_of(types.b) < bits_of(types.a))
    return read_weight_groups(config, scheme, types.b);
  if (types.b == DType::fp8 && (contains(scheme, "mxfp8") || read_group_size(config) == kMxGroups.group_k))
    return {.name = Scales::mx};
  const bool has_blocks = !setting(config, "weight_block_size").empty() ||
                          weight_setting(config, "strategy") == "block" ||
                          weight_setting(config, "qscheme") == "per_block" ||
                          contains(scheme, "blockscales") || contains(scheme, "fp8pbwo");
  return {.name = has_blocks && bits_of(types.b) == 8 ? Scales::block : Scales::none};
}

std::optional<OperandTypes> read_quantisation(const ModelConfig& config, const ShapeOptions& options,
                                              DType dtype, ShapeFile& file) {
  const std::string scheme = fold_name(setting(config, "quant_method") + setting(config, "quant_algo"));
  auto types = read_element_types(config, scheme, dtype);
  if (!types) return types;
  StatedScales scales = read_scales(config, scheme, *types);
  const bool has_fp4 = scales.name == Scales::nvfp4 ? options.support.nvfp4 : options.support.mxfp4;
  if ((types->a == DType::fp8 && !options.support.fp8) || (types->a == DType::fp4 && !has_fp4)) {
    file.notes.push_back(
        fmt::format("The GPU cannot multiply these {} activations, so the model runs weight-only, in {}.",
                    name_of(types->a), name_of(dtype)));
  }
  auto scaling = scaling_of(scales, types->a, types->b);
  if (!scaling) {
    file.warnings.push_back(
        fmt::format("The config's groups of {} weights are not modelled, and are timed as groups of {}.",
                    scales.group_size.value_or(kScaleBlock), kScaleBlock));
    scaling = scaling_of({.name = scales.name}, types->a, types->b);
  }
  types->scales = scaling.value_or(Scales::none);
  return types;
}

// An element type alone stands for the scheme that checkpoints most often have in it.
TypeName as_layer_type(const TypeName& asked) {
  if (asked.scheme || asked.b == DType::int8) return asked;
  if (asked.b == DType::int4) return type_name(Scheme::w4a16);
  return type_name(asked.b == DType::fp8 ? Scheme::fp8_block : Scheme::mxfp4);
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

WeightFormat read_weight_format(const ModelConfig& config) {
  const std::string method = fold_name(setting(config, "quant_method"));
  if (contains(method, "awq")) return WeightFormat::awq;
  if (contains(method, "gptq")) return WeightFormat::gptq;
  if (method == "compressedtensors") return WeightFormat::compressed_tensors;
  return method == "bitsandbytes" ? WeightFormat::bitsandbytes : WeightFormat::other;
}

MoeCheckpoint read_checkpoint(const ModelConfig& config) {
  const std::string strategy = weight_setting(config, "strategy") + weight_setting(config, "qscheme");
  const std::string order = weight_setting(config, "actorder");
  return {
      .format = read_weight_format(config),
      .per_channel = contains(strategy, "channel") || fold_name(setting(config, "quant_method")) == "w8a8fp8",
      .act_order = setting(config, "desc_act") == "true" || order == "group" || order == "true"};
}

DType read_dtype(const ModelConfig& config, const ShapeOptions& options, ShapeFile& file) {
  const bool asks_wide = options.dtype && bits_of(options.dtype->b) >= 16;
  const auto stated = parse_dtype(config.text("torch_dtype dtype", true));
  const bool is_stated = stated && bits_of(*stated) >= 16 && !is_integer(*stated);
  DType dtype = asks_wide ? options.dtype->b : DType::bf16;
  if (is_stated) dtype = *stated;
  if (dtype == DType::bf16 && !options.support.bf16) {
    if (is_stated) file.notes.emplace_back("The GPU has no bf16, so the model runs in fp16.");
    dtype = DType::fp16;
  }
  if (asks_wide && dtype != options.dtype->b) {
    file.warnings.push_back(fmt::format(
        "The config's own type is {}, so {} is not used. To change it, edit the config's torch_dtype.",
        name_of(dtype), name_of(*options.dtype)));
  }
  return dtype;
}

std::string types_text(const OperandTypes& types) {
  return fmt::format("{} activations by {} weights{}", name_of(types.a), name_of(types.b),
                     types.scales.any() ? ", with " + scales_text(types.scales) : "");
}

}  // namespace

void read_model_types(const ModelConfig& config, const ShapeOptions& options, ModelSizes& model,
                      ShapeFile& file) {
  model.dtype = read_dtype(config, options, file);
  const std::string method = setting(config, "quant_method");
  const bool asks_narrow = options.dtype && bits_of(options.dtype->b) < 16;
  std::string_view source = "as the config says";
  model.quantised = read_quantisation(config, options, model.dtype, file);
  model.checkpoint = read_checkpoint(config);
  if (model.quantised) {
    model.quantises_attention = !is_spared(config, "self_attn", "oproj", model.attention.count);
    model.quantises_shared_experts = !is_spared(config, "shared_expert", "downproj", model.experts.count);
    if (model.quantised->scales.name() == Scales::block) {
      model.blocks = read_blocks(config);
      model.checkpoint.block_n = model.blocks.n;
      model.checkpoint.block_k = model.blocks.k;
      if (model.blocks.n != kScaleBlock || model.blocks.k != kScaleBlock)
        file.warnings.push_back(
            fmt::format("The config's blocks of scales are {}x{}, but are timed as 128x128.", model.blocks.n,
                        model.blocks.k));
    }
    if (asks_narrow && (options.dtype->scheme ? options.dtype->scheme != scheme_of(*model.quantised)
                                              : options.dtype->b != model.quantised->b))
      file.warnings.push_back(fmt::format("The config says how the model is quantised, so {} is not used.",
                                          name_of(*options.dtype)));
  } else if (asks_narrow) {
    // The request's own check has passed these types.
    model.quantised =
        resolve_types({.dtype = as_layer_type(*options.dtype)}, model.dtype).value_or(OperandTypes{});
    if (model.quantised->scales == Scales::block && method.empty())
      model.blocks = {.n = kScaleBlock, .k = kScaleBlock, .requested = true};
    if (method.empty()) model.checkpoint.format = WeightFormat::requested;
    source = "as asked for, since the config names none that is known";
  } else if (!method.empty()) {
    file.warnings.push_back(
        fmt::format("The quantisation {} is not known. Name its type, such as fp8 or w4a16, as the dtype.",
                    quote(method)));
  }
  if (!model.quantised) {
    if (method.empty()) model.checkpoint.format = WeightFormat::unstated;
    file.notes.push_back(fmt::format("Quantisation: none. Every layer is {}.", name_of(model.dtype)));
    return;
  }
  // DeepSeek-V4's quantization_config is that of its other layers.
  if (model.experts.count > 0 && config.text("expert_dtype", true) == "fp4" &&
      model.quantised->b != DType::fp4) {
    model.experts.types =
        resolve_types({.dtype = type_name(Scheme::mxfp4_w4a16)}, model.dtype).value_or(*model.quantised);
    file.notes.push_back(fmt::format("The routed experts are {}, by the config's expert_dtype.",
                                     types_text(*model.experts.types)));
  }
  std::vector<std::string> spared{"the output head"};
  if (model.experts.count > 0) spared.emplace_back("the router");
  if (!model.quantises_attention) spared.emplace_back("attention");
  if (!model.quantises_shared_experts) spared.emplace_back("the shared experts");
  file.notes.push_back(fmt::format("Quantisation, {}: {}. Left in {}: {}.", source,
                                   types_text(*model.quantised), name_of(model.dtype),
                                   join_choices(spared, "and")));
  if (bits_of(model.quantised->a) < 16 && options.quantises_a.value_or(true))
    file.notes.emplace_back(
        "The quantised dense layers' times include quantising their activations; --no-quantises-a leaves "
        "that "
        "out.");
}

}  // namespace rooftile::shapes
