// One step of a serving engine, and the operations that one GPU runs for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/workload/transformer.hpp"
#include "rooftile/ops/attention/layer.hpp"
#include "rooftile/ops/collective.hpp"
#include "rooftile/ops/elementwise.hpp"

namespace rooftile {

// A model, and how its GPUs run it.
struct ServedModel {
  std::shared_ptr<const Transformer> model;
  ForwardPass pass;  // Its tokens, sequences and phase are each step's to set.
  int copies = 0;    // As in Problem.

  // With more GPUs for the experts than for attention, each group of `tensor_parallel` has its own batch.
  [[nodiscard]] std::int64_t replicas() const;
};

struct Step {
  Phase phase = Phase::prefill;
  std::vector<Sequences> batch;   // Never empty. In decode every `q_len` is 1.
  std::int64_t later_tokens = 0;  // What each sequence has yet to generate, for which its cache needs room.

  [[nodiscard]] std::int64_t sequences() const;
  [[nodiscard]] std::int64_t tokens() const;
  [[nodiscard]] std::int64_t mean_context() const;
  [[nodiscard]] std::int64_t longest_context() const;
};

// "prefill of 16 prompts of 1,024 tokens", "decode of 16 sequences at 1,152 tokens"
std::string step_text(const Step& step);

enum class OpKind : std::uint8_t { gemm, moe, attention, communication, elementwise, engine };
constexpr auto enum_names(OpKind /*tag*/) {
  return name_list("gemm", "moe", "attention", "communication", "elementwise", "engine");
}

// The engine's own time between kernels: see engine_overhead.hpp.
struct EngineTime {
  double seconds = 0;
};

// Work that has no model, and so no time.
struct Unmodelled {};

struct StepOp {
  std::string name;  // A linear layer's own, or such as "input_layernorm", "attention" and "all_reduce".
  OpKind kind = OpKind::elementwise;
  std::optional<std::size_t> block;  // Its place in the model's blocks; absent before and after them.
  std::int64_t count = 1;            // Of the whole step.
  // An `ExpertGemm` stands for its whole layer, from top-k to the sum.
  std::variant<Problem, ExpertGemm, AttentionLayer, Collective, Elementwise, EngineTime, Unmodelled> work;
  bool is_approximate = false;  // `work` only resembles the real kernel, which no timing covers.
};

ForwardPass pass_of(const ServedModel& served, const Step& step);

// As `linear_layers` gives them, with the experts at the tokens of all replicas.
Result<std::vector<LinearLayer>> step_layers(const ServedModel& served, const Step& step);

// In the engine's order: the embedding, each distinct block once, and then the head and sampling. The model's
// `order` says how the blocks follow one another. The last is the engine's own time.
Result<std::vector<StepOp>> step_ops(const ServedModel& served, const Step& step, const Gpu& gpu);

}  // namespace rooftile
