#include "core/ops/moe/args.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "core/ops/engines.hpp"
#include "core/ops/moe/kernel.hpp"
#include "core/ops/moe/parallelism.hpp"

namespace rooftile {

FieldValue routing_value(Arg<Routing>& arg) {
  return parsed_value(arg, [](const FieldText& typed) { return parse_routing(typed.text); });
}

Result<Engine> resolve_engine(const Arg<Engine>& stated, std::optional<ExportTarget> target) {
  const Engine engine = engine_of(target).value_or(stated.value_or(Engine::vllm));
  if (stated.value_or(engine) == engine) return engine;
  return fail(ErrorCode::bad_input, "engine",
              fmt::format("The engine is {}, but the export is for {}. Leave the engine out.",
                          name_of(*stated), name_of(engine)));
}

void MoeArgs::add_fields(FieldTable& table) {
  table.group = kMoeGroup;
  table.add("tokens", integer_value(tokens), "N", "Tokens in the batch");
  table.add("hidden", integer_value(hidden), "N", "The model's hidden size");
  table.add("intermediate", integer_value(intermediate), "N",
            "An expert's intermediate size, before tp splits it");
  table.add("experts", integer_value(experts), "N", "The whole model's routed experts");
  table.add("top_k", integer_value(top_k), "N", "Experts that each token takes");
  table.add("tp", integer_value(tp), "N", "Tensor-parallel size, as the engines count it").by_default("1");
  table.add("ep", integer_value(ep), "N", "Expert-parallel size, among the GPUs of --tp").by_default("1");
  table.add_switch("gated", gated, "The first GEMM computes a gate too (default)")
      .negated("The activation has no gate")
      .by_default("true");
  table
      .add("routing", routing_value(routing), "KIND",
           "How tokens fall on experts: uniform (default), balanced, or power-law-A, as in power-law-1.2")
      .by_default("uniform");
  table.add("part", enum_value(part), "PART", "What is timed: layer (default), gemms, up or down")
      .by_default("layer");
  table.add("engine", enum_value(engine), "ENGINE",
            "Whose kernel, tuner and default rule: vllm (default) or sglang");
}

Result<MoeRequest> MoeArgs::request(const GemmArgs& gemm, const Gpu& gpu) const {
  const std::array<std::pair<const char*, const Arg<std::int64_t>*>, 5> sizes{
      {{"tokens", &tokens},
       {"hidden", &hidden},
       {"intermediate", &intermediate},
       {"experts", &experts},
       {"top_k", &top_k}}};
  for (const auto& [name, size] : sizes) {
    if (*size) continue;
    return fail(
        ErrorCode::bad_input, name,
        fmt::format("{} is missing. An MoE layer needs tokens, hidden, intermediate, experts and top_k.",
                    name));
  }
  const auto slices =
      is_row ? Result<std::int64_t>(tp.value_or(1)) : expert_slices(tp.value_or(1), ep.value_or(1));
  if (!slices) return fail(slices.error());
  const ProblemArgs& shared = gemm.problem;
  const auto types = resolve_types({.dtype = shared.dtype.value,
                                    .b_dtype = shared.b_dtype.value,
                                    .scales = shared.scales.value,
                                    .group_size = shared.group_size.value,
                                    .zero_points = shared.zero_points.value},
                                   gpu.default_dtype());
  if (!types) return fail(types.error());
  MoeRequest request{.layer = {.tokens = *tokens,
                               .hidden = *hidden,
                               .intermediate = *intermediate,
                               .experts = *experts,
                               .top_k = *top_k,
                               .tp = *slices,
                               .ep = ep.value_or(1),
                               .dtype = types->a,
                               .b_dtype = types->b,
                               .scales = types->scales,
                               .gated = gated.value_or(true),
                               .routing = routing.value_or({}),
                               .part = part.value_or(MoePart::layer),
                               .engine = engine.value_or(Engine::vllm),
                               .copies = static_cast<int>(shared.copies.value_or(0))},
                     .kernel = gemm.kernel.options()};
  const bool needs_library = gemm.kernel.leaves_family_open() && !has_triton_kernel(request.layer);
  request.family = gemm.kernel.family.value_or(needs_library ? Family::library : Family::triton);
  return validate(request).map([&] { return request; });
}

MoeArgs moe_args(const MoeLayer& layer) {
  return {.tokens = make_arg(layer.tokens),
          .hidden = make_arg(layer.hidden),
          .intermediate = make_arg(layer.intermediate),
          .experts = make_arg(layer.experts),
          .top_k = make_arg(layer.top_k),
          .tp = make_arg(engine_tp(layer)),
          .ep = make_arg(layer.ep),
          .gated = make_arg(layer.gated),
          .routing = {layer.routing, routing_text(layer.routing)},
          .part = make_arg(layer.part),
          .engine = layer.engine == Engine::vllm ? Arg<Engine>{} : make_arg(layer.engine)};
}

ProblemArgs type_args(const MoeLayer& layer) {
  const ProblemArgs all = problem_args(layer.up());
  return {.dtype = all.dtype,
          .b_dtype = all.b_dtype,
          .scales = all.scales,
          .group_size = all.group_size,
          .zero_points = all.zero_points,
          .copies = all.copies};
}

}  // namespace rooftile
