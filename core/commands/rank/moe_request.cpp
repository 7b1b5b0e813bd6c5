#include "core/commands/rank/moe_request.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/lists.hpp"
#include "core/ops/moe/checkpoint_text.hpp"
#include "core/ops/moe/kernel.hpp"
#include "core/search/moe_export.hpp"

namespace rooftile {
namespace {

constexpr auto kGemmOnlyFields =
    name_list("m", "n", "k", "shape", "acc_dtype", "out_dtype", "layout", "batch", "groups", "accumulate",
              "quantises_a", "form", "model", "split_k", "max_m");

}  // namespace

void AnyRankArgs::add_fields(FieldTable& table) {
  common.add_fields(table);
  table["tokens"].help =
      "Choose the fewest configs for these values of m: 1,16,64, or 1..4096, which doubles. For an MoE "
      "layer, one count is its batch";
  FieldTable own = fields_of(layer);
  std::erase_if(own.rows, [](const RequestField& field) { return field.name == "tokens"; });
  own.add("checkpoint",
          parsed_value(checkpoint, [](const FieldText& typed) { return parse_checkpoint(typed.text); }),
          "WORDS",
          "How the weights are stored, for an engine's file: as in gptq,act-order (default: the config's)");
  own.add("op", enum_value(op), "OP", "gemm or moe (default: the one whose sizes are given)");
  const auto kernel = std::ranges::find(table.rows, "family", &RequestField::name);
  table.rows.insert(kernel, own.rows.begin(), own.rows.end());
}

Op AnyRankArgs::implied_op() const {
  return op.value_or(layer.hidden || layer.intermediate || layer.experts || layer.top_k ? Op::moe : Op::gemm);
}

Result<void> AnyRankArgs::check_fields(Op of) const {
  AnyRankArgs copy = *this;
  copy.op = {};
  const FieldTable fields = fields_of(copy);
  for (const RequestField& field : fields.rows) {
    const bool foreign = of == Op::moe ? is_among(field.name, kGemmOnlyFields) : field.group == kMoeGroup;
    if (!foreign || field.stated_text().empty()) continue;
    return fail(ErrorCode::bad_input, std::string(field.name),
                of == Op::moe
                    ? fmt::format("{} is for a GEMM, and this is an MoE layer. Leave it out.", field.option())
                    : fmt::format("{} is for an MoE layer, and this is a GEMM. Leave it out, or give the "
                                  "layer's sizes or config.json in place of the shape.",
                                  field.option()));
  }
  return {};
}

void MoeRankArgs::add_fields(FieldTable& table) {
  AnyRankArgs::add_fields(table);
  std::erase_if(table.rows, [](const RequestField& field) {
    return field.name == "op" || is_among(field.name, kGemmOnlyFields);
  });
  table["tokens"].only_for("").help =
      "The batch's tokens; for a cover or an export, also a list such as 1..4096";
  table["max_loss"].only_for("moe_cover moe_export");
  table["target"].only_for("moe_export");
  table["several_files"].only_for("moe_export");
  table["config"].only_for("moe_why_not moe_sweep");
  table.add_key("max_tokens", integer_value(max_tokens, 1, kMaxDimension), "Where the sweep ends")
      .only_for("moe_sweep");
  table.ignored_keys.emplace_back("op");
}

Result<MoeQuery> read_moe_query(const Profile& profile, const AnyRankArgs& args) {
  const RankArgs& common = args.common;
  auto estimator = common.device.apply(profile).and_then(builtin_estimator);
  if (!estimator) return fail(estimator.error());
  AnyRankArgs echoed = args;
  echoed.op = {};
  const Tokens tokens = common.tokens.value_or({});
  MoeQuery query{.common = query_options(*std::move(estimator), common),
                 .checkpoint = args.checkpoint.value_or({}),
                 .has_one_count = tokens.size() == 1};
  query.common.max_m = args.max_tokens.value;
  query.common.command_line = "rooftile rank" + option_words(echoed);
  if (query.has_one_count) query.common.tokens.clear();

  MoeArgs layer = args.layer;
  layer.tokens = make_arg<std::int64_t>(tokens.empty() ? 1 : std::ranges::max(tokens));
  const auto engine = resolve_engine(layer.engine, query.common.target);
  if (!engine) return fail(engine.error());
  layer.engine = make_arg(*engine);
  const auto request = layer.request(common.gemm, query.common.estimator.gpu);
  if (!request) return fail(request.error());
  query.request = *request;
  query.request.pins = common.candidates.pins.value_or({});
  query.request.top = common.top.value_or(query.request.top);
  query.request.portfolio = common.portfolio.value_or(has_known_tile(request->family));
  query.common.request = {.family = request->family, .kernel = request->kernel};
  if (!has_known_tile(request->family)) return query;
  return keep_within_blocks(query.checkpoint, query.request)
      .and_then([&] { return for_kernel(query.request, query.common.names); })
      .map([&](const MoeRequest& own) {
        query.request = own;
        return query;
      });
}

Result<void> check_one_count(const MoeQuery& query) {
  if (query.has_one_count) return {};
  return fail(
      ErrorCode::bad_input, "tokens",
      fmt::format("{} Give the batch's one token count, such as 32.",
                  query.common.tokens.empty() ? "tokens is missing." : "tokens lists several counts."));
}

}  // namespace rooftile
