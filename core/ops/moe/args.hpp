// The fields of a request, or of a table's row, that state a mixture-of-experts layer.
#pragma once

#include <cstdint>
#include <optional>

#include "core/ops/gemm/args.hpp"
#include "rooftile/ops/gemm/export.hpp"
#include "rooftile/ops/moe/layer.hpp"

namespace rooftile {

enum class Op : std::uint8_t { gemm, moe };
constexpr auto enum_names(Op /*tag*/) { return name_list("gemm", "moe"); }

inline constexpr std::string_view kMoeGroup = "MoE layer";  // The title of its fields.

// What a layer has beside the types, the copies and the kernel, whose fields are the GEMM's.
struct MoeArgs {
  Arg<std::int64_t> tokens;
  Arg<std::int64_t> hidden;
  Arg<std::int64_t> intermediate;
  Arg<std::int64_t> experts;
  Arg<std::int64_t> top_k;
  Arg<std::int64_t> tp;
  Arg<std::int64_t> ep;
  Arg<bool> gated;
  Arg<Routing> routing;
  Arg<MoePart> part;
  Arg<Engine> engine;
  bool is_row = false;  // Of a table, whose tp is the layer's own and not the engine's.

  void add_fields(FieldTable& table);

  // With the defaults filled in, and validated. Of `gemm.problem` it reads only the types and the copies.
  [[nodiscard]] Result<MoeRequest> request(const GemmArgs& gemm, const Gpu& gpu) const;
};

FieldValue routing_value(Arg<Routing>& arg);

// That of the export's target, or else the stated one, or else vLLM. Fails if the first two differ.
Result<Engine> resolve_engine(const Arg<Engine>& stated, std::optional<ExportTarget> target);

// The other way: the layer's own fields, and those that it shares with a GEMM.
MoeArgs moe_args(const MoeLayer& layer);
ProblemArgs type_args(const MoeLayer& layer);

}  // namespace rooftile
