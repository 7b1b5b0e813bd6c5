#include "core/importers/models/weight_scheme.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "core/base/strings.hpp"
#include "core/base/text.hpp"
#include "core/importers/models/config_json.hpp"
#include "core/io/numbers.hpp"

namespace rooftile::models {
namespace {

constexpr std::int64_t kBitsAndBytesBlock = 64;

// Quark lists the stages of a quantisation. The last is what is stored.
const Json& last_stage(const Json& operand) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): callers pass a part of the config.
  return operand.is_array() && !operand.empty() ? operand.back() : operand;
}

// As compressed-tensors and ModelOpt (num_bits and type) or Quark (dtype) state it.
std::optional<DType> operand_type(const Json& operand) {
  const std::string bits = text_at(operand, "num_bits");
  std::string spelled = (text_at(operand, "type") == "float" ? "fp" : "int") + bits;
  if (bits.empty()) spelled = strip(text_at(operand, "dtype"), "u");
  const auto type = parse_dtype(spelled);
  return type ? std::optional(*type) : std::nullopt;
}

class SchemeReader {
 public:
  SchemeReader(const Json& own, const Json& whole, DType dtype)
      : own_(&own),
        whole_(&whole),
        weights_(&last_stage(json_at(own, "weights weight"))),
        // AutoRound's data_type is mx_fp or nv_fp, and its bits complete the name.
        name_(fold_name(setting("quant_method") + setting("quant_algo") + setting("data_type") +
                        setting("bits"))),
        dtype_(dtype) {}

  [[nodiscard]] std::optional<WeightScheme> read() const {
    const auto types = element_types();
    if (!types) return std::nullopt;
    WeightScheme scheme{.types = *types, .checkpoint = checkpoint()};
    const StatedScales stated = scales(*types);
    auto scaling = scaling_of(stated, types->a, types->b);
    if (!scaling) {
      scheme.warning =
          fmt::format("The config's groups of {} weights are not modelled, and are timed as groups of {}.",
                      stated.group_size.value_or(kScaleBlock), kScaleBlock);
      scaling = scaling_of({.name = stated.name}, types->a, types->b);
    }
    scheme.types.scales = scaling.value_or(Scales::none);
    if (stated.name != Scales::block) return scheme;
    scheme.blocks = blocks();
    scheme.checkpoint.block_n = scheme.blocks.n;
    scheme.checkpoint.block_k = scheme.blocks.k;
    if (scheme.blocks.n != kScaleBlock || scheme.blocks.k != kScaleBlock) {
      scheme.warning = fmt::format("The config's blocks of scales are {}x{}, but are timed as 128x128.",
                                   scheme.blocks.n, scheme.blocks.k);
    }
    return scheme;
  }

 private:
  [[nodiscard]] const Json& value(std::string_view keys) const {
    const Json& own = json_at(*own_, keys);
    return own.is_null() ? json_at(*whole_, keys) : own;
  }
  [[nodiscard]] std::string setting(std::string_view keys) const { return scalar_text(value(keys)); }
  [[nodiscard]] std::string strategy() const { return text_at(*weights_, "strategy qscheme"); }
  [[nodiscard]] bool names(std::string_view part) const { return contains(name_, part); }
  [[nodiscard]] bool names_nvfp4() const { return names("nvfp4") || name_ == "modeloptfp4"; }

  // From a name such as fbgemm_fp8, or ModelOpt's W4A8_NVFP4_FP8: 4-bit weights, 8-bit activations.
  [[nodiscard]] std::optional<OperandTypes> named_types() const {
    if (names("fp4")) {
      const DType usual =
          (names_nvfp4() && !names("a16")) || setting("act_bits") == "4" ? DType::fp4 : dtype_;
      return OperandTypes{.a = names("fp8") ? DType::fp8 : usual, .b = DType::fp4};
    }
    if (names("w4a16") || names("int4awq")) return OperandTypes{.a = dtype_, .b = DType::int4};
    if (names("w8a16")) return OperandTypes{.a = dtype_, .b = names("fp8") ? DType::fp8 : DType::int8};
    if (names("w4a8awq") || names("w4afp8")) return OperandTypes{.a = DType::fp8, .b = DType::int4};
    if (names("fp8")) return OperandTypes{.a = DType::fp8, .b = DType::fp8};
    if (names("w8a8") || name_ == "blockwiseint8") return OperandTypes{.a = DType::int8, .b = DType::int8};
    return std::nullopt;
  }

  // Without their scales.
  [[nodiscard]] std::optional<OperandTypes> element_types() const {
    if (!weights_->is_null()) {
      const auto b = operand_type(*weights_);
      if (!b || bits_of(*b) >= 16) return std::nullopt;
      const auto a = operand_type(last_stage(json_at(*own_, "input_activations input_tensors")));
      return OperandTypes{.a = a && bits_of(*a) < 16 ? *a : dtype_, .b = *b};
    }
    if (const auto named = named_types()) return named;
    for (const DType type : {DType::int4, DType::int8}) {
      const std::string bits = std::to_string(bits_of(type));
      if (setting("bits w_bit") == bits || setting(fmt::format("load_in_{}bit", bits)) == "true")
        return OperandTypes{.a = dtype_, .b = type};
    }
    return std::nullopt;
  }

  // GPTQ writes -1 for one scale a channel.
  [[nodiscard]] std::optional<std::int64_t> group_size() const {
    const auto size = parse_integer(
        weights_->is_null() ? setting("group_size q_group_size") : text_at(*weights_, "group_size"), "");
    return size ? std::optional(*size) : std::nullopt;
  }

  // Of integer weights that are narrower than the activations.
  [[nodiscard]] StatedScales weight_groups(DType weights) const {
    const auto size = setting("load_in_4bit") == "true" ? kBitsAndBytesBlock : group_size();
    const bool usually_grouped = weights == DType::int4 || names("gptq") || names("awq");
    if ((!strategy().empty() && !contains(strategy(), "group")) || (size ? *size < 1 : !usually_grouped))
      return {};
    // AWQ has zero points unless it says otherwise.
    const bool asymmetric = text_at(*weights_, "symmetric") == "false" || setting("sym") == "false" ||
                            setting("has_zero_point") == "true" ||
                            (name_.starts_with("awq") && setting("zero_point") != "false");
    return {.name = Scales::group, .group_size = size, .zero_points = asymmetric};
  }

  [[nodiscard]] StatedScales scales(const OperandTypes& types) const {
    if (types.b == DType::fp4)
      return {.name = names_nvfp4() || group_size() == kNvfp4Groups.group_k ? Scales::nvfp4 : Scales::mx};
    if (is_integer(types.b) && bits_of(types.b) < bits_of(types.a)) return weight_groups(types.b);
    const bool has_mx_groups = !weights_->is_null() && group_size() == kMxGroups.group_k;
    if (types.b == DType::fp8 && (names("mxfp8") || has_mx_groups)) return {.name = Scales::mx};
    const bool has_blocks = !scalar_texts(value("weight_block_size")).empty() ||
                            contains(strategy(), "block") || names("blockscales") || names("fp8pbwo");
    return {.name = has_blocks && bits_of(types.b) == 8 ? Scales::block : Scales::none};
  }

  // A list, or in early releases of compressed-tensors "128x128". ModelOpt's schemes name no size but their
  // own.
  [[nodiscard]] WeightBlocks blocks() const {
    const Json& own = json_at(*weights_, "block_structure block_size");
    std::vector<std::int64_t> sides;
    for (const std::string& text : scalar_texts(own.is_null() ? value("weight_block_size") : own)) {
      for (const std::string_view side : words_of(text, "x"))
        sides.push_back(std::max<std::int64_t>(parse_integer(side, "").value_or(1), 1));
    }
    if (sides.empty()) return {.n = kScaleBlock, .k = kScaleBlock};
    return {.n = sides.front(), .k = sides.back()};
  }

  [[nodiscard]] MoeCheckpoint checkpoint() const {
    const std::string order = text_at(*weights_, "actorder");
    return {.format = read_weight_format(*whole_),
            .per_channel = contains(strategy(), "channel") || name_ == "w8a8fp8" || names("perchannel"),
            .act_order = setting("desc_act") == "true" || order == "group" || order == "true"};
  }

  const Json* own_;
  const Json* whole_;
  const Json* weights_;
  std::string name_;  // Folded.
  DType dtype_;
};

// An element type alone stands for the scheme that checkpoints most often have in it.
TypeName as_layer_type(const TypeName& asked) {
  if (asked.scheme || asked.b == DType::int8) return asked;
  if (asked.b == DType::int4) return type_name(Scheme::w4a16);
  return type_name(asked.b == DType::fp8 ? Scheme::fp8_block : Scheme::mxfp4);
}

}  // namespace

std::optional<WeightScheme> read_weight_scheme(const Json& own, const Json& whole, DType dtype) {
  return SchemeReader(own, whole, dtype).read();
}

WeightFormat read_weight_format(const Json& whole) {
  const std::string method = fold_name(text_at(whole, "quant_method"));
  if (contains(method, "awq")) return WeightFormat::awq;
  if (contains(method, "gptq")) return WeightFormat::gptq;
  if (method == "compressedtensors") return WeightFormat::compressed_tensors;
  return method == "bitsandbytes" ? WeightFormat::bitsandbytes : WeightFormat::other;
}

WeightScheme requested_scheme(const TypeName& asked, DType dtype) {
  // The request's own check has passed these types.
  WeightScheme scheme{.types = resolve_types({.dtype = as_layer_type(asked)}, dtype).value_or(OperandTypes{}),
                      .checkpoint = {.format = WeightFormat::requested}};
  if (scheme.types.scales == Scales::block)
    scheme.blocks = {.n = kScaleBlock, .k = kScaleBlock, .requested = true};
  return scheme;
}

}  // namespace rooftile::models
