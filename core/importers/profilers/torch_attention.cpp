#include "core/importers/profilers/torch_attention.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/io/numbers.hpp"

namespace rooftile {
namespace {

// How the queries, keys and values, which are the first three inputs, are shaped.
enum class HeadLayout : std::uint8_t {
  heads_first,   // [batch, heads, tokens, dim]
  tokens_first,  // [batch, tokens, heads, dim]
  packed,        // [all tokens, heads, dim], then the sequences' offsets and their greatest lengths.
};

struct AttentionOperator {
  std::string_view name;
  HeadLayout layout;
  std::size_t causal;      // Places among the inputs.
  std::size_t window = 0;  // The keys that a query sees before its own; 0 if it has no such input.
};

constexpr auto kAttentionOperators = [] {
  using enum HeadLayout;
  return std::to_array<AttentionOperator>({
      {"aten::scaled_dot_product_attention", heads_first, 5},
      {"aten::_scaled_dot_product_flash_attention", heads_first, 4},
      {"aten::_scaled_dot_product_efficient_attention", heads_first, 6},
      {"aten::_scaled_dot_product_cudnn_attention", heads_first, 6},
      {"aten::_flash_attention_forward", tokens_first, 8, 11},
      {"aten::_efficient_attention_forward", tokens_first, 9},
      {"flash_attn::_flash_attn_forward", tokens_first, 5, 6},
      {"flash_attn::_flash_attn_varlen_forward", packed, 9, 10},
      {"FlashAttnFunc", tokens_first, 5},
      {"aiter::mha_fwd", tokens_first, 5, 6},
      {"aiter::mha_varlen_fwd", packed, 12, 13},
      {"aiter::fmha_v3_fwd", tokens_first, 5, 6},
  });
}();

// As [batch, heads, tokens, dim]. `input` is 0 for the queries.
std::optional<std::array<std::int64_t, 4>> head_sizes(HeadLayout layout, JsonValue dims, JsonValue values,
                                                      std::size_t input) {
  std::vector<std::int64_t> sizes;
  for (const JsonValue size : dims.at(input)) sizes.push_back(size.integer().value_or(0));
  if (layout == HeadLayout::packed && sizes.size() == 3) {
    // The lengths are known only if every sequence is as long as the longest.
    const std::int64_t offsets = dims.at(3).at(0).integer().value_or(0);
    const std::int64_t longest = parse_integer(values.at(input == 0 ? 5 : 6).text(), "").value_or(0);
    if (offsets < 2 || sizes[0] % (offsets - 1) != 0 || sizes[0] / (offsets - 1) != longest)
      return std::nullopt;
    sizes = {offsets - 1, longest, sizes[1], sizes[2]};
  }
  const auto is_sound = [](std::int64_t size) { return size >= 1 && size <= kMaxDimension; };
  if (sizes.size() != 4 || !std::ranges::all_of(sizes, is_sound)) return std::nullopt;
  if (layout != HeadLayout::heads_first) std::swap(sizes[1], sizes[2]);
  return std::array{sizes[0], sizes[1], sizes[2], sizes[3]};
}

}  // namespace

bool is_attention_operator(std::string_view name) {
  return std::ranges::find(kAttentionOperators, name, &AttentionOperator::name) != kAttentionOperators.end();
}

std::optional<AttentionCall> operator_attention(std::string_view name, const OperatorInputs& inputs,
                                                JsonValue values) {
  const auto op = std::ranges::find(kAttentionOperators, name, &AttentionOperator::name);
  if (op == kAttentionOperators.end()) return std::nullopt;
  const auto q = head_sizes(op->layout, inputs.dims, values, 0);
  const auto k = head_sizes(op->layout, inputs.dims, values, 1);
  const auto v = head_sizes(op->layout, inputs.dims, values, 2);
  // This one packs sequences of any lengths into a batch of one, if it is given their offsets.
  const bool is_ragged = name == "aten::_efficient_attention_forward" && inputs.dims.at(4).at(0);
  if (!q || !k || !v || is_ragged) return std::nullopt;

  AttentionCall call{.batch = (*q)[0],
                     .q_len = (*q)[2],
                     .kv_len = (*k)[2],
                     .heads = (*q)[1],
                     .kv_heads = (*k)[1],
                     .head_dim = (*q)[3],
                     .v_head_dim = (*v)[3]};
  // A mask that is a tensor has no values in a trace, and is taken to hide nothing.
  if (const std::string_view flag = values.at(op->causal).text(); !flag.empty())
    call.causal = flag != "False" && flag != "0";
  const std::int64_t before =
      op->window > 0 ? parse_integer(values.at(op->window).text(), "").value_or(-1) : -1;
  if (before >= 0 && before < call.kv_len && call.causal == true) call.window = before + 1;
  // SDPA's mask starts at the first key, so no query sees a key beyond the queries' count.
  if (op->layout == HeadLayout::heads_first && call.causal == true)
    call.kv_len = std::min(call.kv_len, call.q_len);
  if (const auto dtype = operator_type(inputs.types, 0); dtype && inputs.types) call.dtype = *dtype;
  return call;
}

}  // namespace rooftile
