#include "rooftile/ops/moe/layer.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>
#include <vector>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/io/numbers.hpp"
#include "core/ops/moe/parallelism.hpp"
#include "core/ops/schemes.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kPowerLawPrefix = "power-law-";
constexpr double kMostExponent = 10;
constexpr std::int64_t kMostGpus = 65'536;

bool is_sound_exponent(double exponent) { return exponent >= 0 && exponent <= kMostExponent; }

tl::unexpected<Error> refuse_routing(std::string_view text) {
  return fail(ErrorCode::bad_input, "routing",
              fmt::format("Unknown routing {}. Use uniform, balanced, or a power law with an exponent from 0 "
                          "to {}, such as power-law-1.2.",
                          quote(text), kMostExponent));
}

Problem expert_gemm(const MoeLayer& layer, std::int64_t n, std::int64_t k) {
  Problem problem{.m = ceil_div(layer.routed_rows(), layer.ep),
                  .n = n,
                  .k = k,
                  .groups = layer.local_experts(),
                  .dtype = layer.dtype,
                  .b_dtype = layer.b_dtype,
                  .scales = layer.scales,
                  .copies = layer.copies};
  const DType math = problem.math_dtype();
  problem.acc_dtype = default_acc_dtype(math);
  problem.out_dtype = bits_of(math) > 16
                          ? default_out_dtype(math)
                          : layer_out_dtype({.a = layer.dtype, .b = layer.b_dtype}, DType::bf16);
  return problem;
}

// The numbers of GPUs, up to those of a large node, that divide `size`: "1, 2 or 4".
std::string dividing_counts(std::int64_t size) {
  constexpr std::int64_t kMostListed = 16;
  std::vector<std::string> counts;
  for (std::int64_t count = 1; count <= kMostListed; ++count) {
    if (size % count == 0) counts.push_back(std::to_string(count));
  }
  return join_choices(counts);
}

Result<void> validate_counts(const MoeLayer& layer) {
  struct Count {
    const char* name;
    std::int64_t value;
    std::int64_t most;
  };
  // The gate doubles the first GEMM's columns.
  const std::array<Count, 7> counts{{{"tokens", layer.tokens, kMaxDimension},
                                     {"hidden", layer.hidden, kMaxDimension},
                                     {"intermediate", layer.intermediate, kMaxDimension / 2},
                                     {"experts", layer.experts, kMaxExperts},
                                     {"top_k", layer.top_k, kMaxExperts},
                                     {"tp", layer.tp, kMostGpus},
                                     {"ep", layer.ep, kMostGpus}}};
  for (const auto& [name, value, most] : counts) {
    if (value >= 1 && value <= most) continue;
    return fail(value < 1 ? ErrorCode::bad_input : ErrorCode::limit_exceeded, name,
                fmt::format("{} is {}. Give a whole number from 1 to {}.", name, with_commas(value),
                            with_commas(most)));
  }
  if (layer.top_k > layer.experts) {
    return fail(ErrorCode::bad_input, "top_k",
                fmt::format("top_k is {}, but the layer has {}, and a token takes each at most once. Give a "
                            "top_k of at most {}, or the whole model's experts, before ep divides them.",
                            layer.top_k, count_of(layer.experts, "expert"), layer.experts));
  }
  if (layer.routed_rows() > kMaxDimension) {
    return fail(ErrorCode::limit_exceeded, "tokens",
                fmt::format("tokens times top_k is {} rows, over the limit of {}. Give at most {} tokens.",
                            with_commas(layer.routed_rows()), with_commas(kMaxDimension),
                            with_commas(kMaxDimension / layer.top_k)));
  }
  return {};
}

Result<void> validate_parallelism(const MoeLayer& layer) {
  if (layer.intermediate % layer.tp != 0) {
    return fail(ErrorCode::bad_input, "tp",
                fmt::format("tp leaves {} GPUs to each expert, which does not divide the intermediate size "
                            "of {}. Leave {} to each.",
                            layer.tp, with_commas(layer.intermediate), dividing_counts(layer.intermediate)));
  }
  if (layer.experts % layer.ep != 0) {
    return fail(ErrorCode::bad_input, "ep",
                fmt::format("ep is {}, which does not divide the {}. Use an ep of {}.", layer.ep,
                            count_of(layer.experts, "expert"), dividing_counts(layer.experts)));
  }
  return {};
}

}  // namespace

Result<Routing> parse_routing(std::string_view text) {
  const std::string folded = fold_name(text);
  if (folded == "uniform") return Routing{};
  if (folded == "balanced") return Routing{.kind = Routing::Kind::balanced};
  const std::string_view prefix = text.substr(0, kPowerLawPrefix.size());
  if (fold_name(prefix) != fold_name(kPowerLawPrefix)) return refuse_routing(text);
  const auto exponent = parse_real(text.substr(prefix.size()), "routing", {});
  if (!exponent || !is_sound_exponent(*exponent)) return refuse_routing(text);
  return Routing{.kind = Routing::Kind::power_law, .exponent = *exponent};
}

std::string routing_text(const Routing& routing) {
  if (routing.kind == Routing::Kind::power_law) return fmt::format("{}{}", kPowerLawPrefix, routing.exponent);
  return routing.kind == Routing::Kind::balanced ? "balanced" : "uniform";
}

Problem MoeLayer::up() const { return expert_gemm(*this, (gated ? 2 : 1) * local_intermediate(), hidden); }

Problem MoeLayer::down() const { return expert_gemm(*this, hidden, local_intermediate()); }

double MoeLayer::weight_bytes() const {
  const auto bytes = [](const Problem& gemm) { return gemm.b().bytes(gemm.n, gemm.k); };
  return static_cast<double>(local_experts()) * (bytes(up()) + bytes(down()));
}

std::string layer_text(const MoeLayer& layer) {
  return fmt::format("{}, {}", count_of(layer.tokens, "token"), experts_text(layer));
}

std::string experts_text(const MoeLayer& layer) {
  std::string text = fmt::format("top {} of {}, hidden {}, intermediate {}", layer.top_k,
                                 count_of(layer.experts, "expert"), layer.hidden, layer.intermediate);
  if (layer.tp > 1) text += fmt::format(", tp {}", engine_tp(layer));
  if (layer.ep > 1) text += fmt::format(", ep {}", layer.ep);
  return text;
}

Result<void> validate(const MoeLayer& layer) {
  if (auto counts = validate_counts(layer); !counts) return counts;
  if (auto split = validate_parallelism(layer); !split) return split;
  if (!is_sound_exponent(layer.routing.exponent)) return refuse_routing(routing_text(layer.routing));
  return validate(layer.up()).and_then([&] { return validate(layer.down()); }).map_error([](Error error) {
    if (error.field != "groups") return error;
    return Error{.code = error.code,
                 .field = "intermediate",
                 .message = "The experts would have over 2^62 weights. Check hidden and intermediate."};
  });
}

Result<void> check_shard(const MoeLayer& layer) {
  const std::int64_t block = layer.scales.b.group_rows;
  if (layer.local_intermediate() % block == 0) return {};
  if (layer.intermediate % block != 0) {
    return fail(ErrorCode::unsupported_type, "intermediate",
                fmt::format("Block scales need an intermediate size that is a multiple of {}, and it is {}. "
                            "Pad it to {}, or use fp8 without block scales.",
                            block, with_commas(layer.intermediate),
                            with_commas(round_up(layer.intermediate, block))));
  }
  const std::int64_t gpus = layer.tp * layer.ep;
  std::int64_t tp = layer.tp;
  while (tp > 0 &&
         (gpus % tp != 0 || layer.intermediate % (tp * block) != 0 || layer.experts % (gpus / tp) != 0))
    --tp;
  return fail(
      ErrorCode::unsupported_type, "tp",
      fmt::format(
          "With {} GPUs to each expert, each holds {} of the intermediate size of {}, which cuts through a "
          "block of {} weights that share a scale. Use --tp {} without --ep{}.",
          layer.tp, with_commas(layer.local_intermediate()), with_commas(layer.intermediate), block,
          dividing_counts(layer.intermediate / block),
          tp > 0 ? fmt::format(", or keep the {0} GPUs with --tp {0} --ep {1}", gpus, gpus / tp) : ""));
}

}  // namespace rooftile
