// The order, and what is fused, are vLLM's. SGLang launches the same kernels but for a few small ones.
#include "core/workload/step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/workload/engine_overhead.hpp"
#include "core/workload/step_attention.hpp"

namespace rooftile {
namespace {

constexpr double kFp32Bytes = 4;

class StepOpList {
 public:
  StepOpList(const ServedModel& served, const Step& step, const Gpu& gpu)
      : served_(&served),
        model_(served.model.get()),
        step_(&step),
        gpu_(&gpu),
        pass_(pass_of(served, step)),
        element_bytes_(bytes_of(activation_dtype(*model_, pass_))) {}

  std::vector<StepOp> list(std::span<const LinearLayer> layers) && {
    if (model_->embedding_width > 0) {
      add_elementwise("embedding", model_->embedding_width, model_->embedding_width);
      add_all_reduce();  // Each GPU holds a part of the vocabulary.
    }
    for (std::size_t place = 0; place < model_->blocks.size(); ++place) {
      const auto own = std::ranges::equal_range(layers, place, {}, &LinearLayer::block);
      add_block(place, {own.begin(), own.end()});
    }
    block_.reset();
    add_norm("norm");
    if (model_->head) add_head(layers.back());
    add_engine_time();
    return std::move(ops_);
  }

 private:
  void add(StepOp op) {
    op.block = block_;
    op.count = block_ ? model_->blocks[*block_].count : 1;
    ops_.push_back(std::move(op));
  }

  // Of `width` activations for each token.
  [[nodiscard]] double bytes_for(std::int64_t width) const {
    return static_cast<double>(pass_.tokens) * static_cast<double>(width) * element_bytes_;
  }

  void add_elementwise(std::string name, std::int64_t read_width, std::int64_t written_width) {
    add({.name = std::move(name), .work = Elementwise{bytes_for(read_width), bytes_for(written_width)}});
  }

  // One kernel adds the last block's output to the residual, stores the sum, and normalises it.
  void add_norm(std::string name) {
    add_elementwise(std::move(name), 2 * model_->hidden, 2 * model_->hidden);
  }

  void add_collective(std::string name, CollectiveKind kind, std::int64_t gpus, double bytes) {
    if (gpus == 1) return;
    // The conversion must stay in range, and the collective's own limit is far lower.
    const auto whole_bytes = static_cast<std::int64_t>(std::min(bytes, 0x1p62));
    add({.name = std::move(name),
         .kind = OpKind::communication,
         .work = Collective{kind, gpus, whole_bytes}});
  }

  void add_all_reduce() {
    add_collective("all_reduce", CollectiveKind::all_reduce, pass_.tensor_parallel,
                   bytes_for(model_->hidden));
  }

  void add_gemm(const LinearLayer& layer) {
    add({.name = layer.name, .kind = OpKind::gemm, .work = layer.problem});
  }

  void add_block(std::size_t place, std::span<const LinearLayer> layers) {
    block_ = place;
    const Block& block = model_->blocks[place];
    const auto outs = std::ranges::find(layers, LayerRole::mixer_out, &LinearLayer::role);
    if (outs == layers.end()) {
      add_norm("post_attention_layernorm");
      add_mlp(layers);
    } else {
      add_norm("input_layernorm");
      add_mixer_inputs(block, {layers.begin(), outs});
      for (StepOp& op : mixer_ops(*model_, block, pass_, *step_, *gpu_)) add(std::move(op));
      add_mlp({outs, layers.end()});
    }
    // Expert parallelism among these GPUs needs no more: each has every token, and adds its own part.
    add_all_reduce();
  }

  void add_mixer_inputs(const Block& block, std::span<const LinearLayer> layers) {
    const Attention own = attention_in(block.attention.value_or(Attention{}), pass_);
    bool is_normed = false;
    bool is_rotated = own.kv_rank == 0;
    for (const LinearLayer& layer : layers) {
      const Problem& problem = layer.problem;
      if (!is_rotated && layer.name.starts_with("kv_b_proj")) {
        add_elementwise("kv_a_layernorm", own.kv_rank, own.kv_rank);
        add_elementwise("rotary", (own.heads + 1) * own.rotary_dim, (own.heads + 1) * own.rotary_dim);
        is_rotated = true;
      } else if (block.attention && !is_normed && problem.k != model_->hidden && problem.batch == 1) {
        add_elementwise("q_a_layernorm", problem.k, problem.k);
        is_normed = true;
      }
      add_gemm(layer);
    }
    if (!block.attention) return;
    const std::int64_t queries = own.heads * own.head_dim;
    const std::int64_t keys = own.kv_heads * own.head_dim;
    if (own.kv_rank > 0) {
      // The rotary part joins each head's key in prefill, and each head's query in decode.
      add_elementwise("concat", queries, queries);
      return;
    }
    if (own.qk_norm) {
      add_elementwise("q_norm", queries, queries);
      add_elementwise("k_norm", keys, keys);
    }
    if (own.kind == AttentionKind::causal || own.kind == AttentionKind::sparse)
      add_elementwise("rotary", queries + keys, queries + keys);
  }

  void add_mlp(std::span<const LinearLayer> layers) {
    std::int64_t up_width = 0;
    for (const LinearLayer& layer : layers) {
      const bool is_shared = layer.role == LayerRole::shared_down;
      if (layer.role == LayerRole::mlp_up || layer.role == LayerRole::shared_up) up_width += layer.problem.n;
      if (layer.role == LayerRole::mlp_down || is_shared)
        add_elementwise(is_shared ? "shared_experts.activation" : "activation", std::exchange(up_width, 0),
                        layer.problem.k);
      if (!layer.experts) add_gemm(layer);
      if (layer.role == LayerRole::experts_up) add_experts(*layer.experts);
      if (is_shared) add_elementwise("shared_experts.add", 2 * layer.problem.n, layer.problem.n);
    }
  }

  // By default the engines gather all replicas' tokens, and reduce and scatter the results. Each moves what
  // an all-gather does.
  void add_experts(const ExpertGemm& experts) {
    const std::int64_t gpus = served_->replicas() > 1 ? pass_.expert_parallel : 1;
    const double bytes = bytes_for(experts.layer.hidden) * static_cast<double>(served_->replicas());
    add_collective("experts.dispatch", CollectiveKind::all_gather, gpus, bytes);
    add({.name = "experts", .kind = OpKind::moe, .work = experts});
    add_collective("experts.combine", CollectiveKind::all_gather, gpus, bytes);
  }

  void add_head(const LinearLayer& head) {
    add_gemm(head);
    const double logits = static_cast<double>(head.problem.m) * static_cast<double>(head.problem.n) *
                          static_cast<double>(pass_.tensor_parallel);
    add_collective("logits.all_gather", CollectiveKind::all_gather, pass_.tensor_parallel,
                   logits * element_bytes_);
    // Greedy: the logits are widened to fp32, and searched.
    add({.name = "sampling",
         .work = Elementwise{logits * (element_bytes_ + kFp32Bytes), logits * kFp32Bytes}});
  }

  void add_engine_time() {
    const double seconds = engine_overhead_s(pass_.tokens);
    add({.name = "engine", .kind = OpKind::engine, .work = EngineTime{seconds}});
  }

  const ServedModel* served_;
  const Transformer* model_;
  const Step* step_;
  const Gpu* gpu_;
  ForwardPass pass_;
  double element_bytes_;
  std::optional<std::size_t> block_;  // The one that is being listed.
  std::vector<StepOp> ops_;
};

}  // namespace

std::int64_t ServedModel::replicas() const {
  return model->has_experts() ? ceil_div(pass.expert_parallel, pass.tensor_parallel) : 1;
}

std::int64_t Step::sequences() const {
  std::int64_t sum = 0;
  for (const Sequences& some : batch) sum += some.count;
  return sum;
}

std::int64_t Step::tokens() const {
  std::int64_t sum = 0;
  for (const Sequences& some : batch) sum += some.count * some.q_len;
  return sum;
}

std::int64_t Step::mean_context() const {
  std::int64_t sum = 0;
  for (const Sequences& some : batch) sum += some.count * some.kv_len;
  return std::llround(static_cast<double>(sum) / static_cast<double>(sequences()));
}

std::int64_t Step::longest_context() const { return std::ranges::max(batch, {}, &Sequences::kv_len).kv_len; }

std::string step_text(const Step& step) {
  const bool is_even = step.batch.size() == 1;
  if (step.phase == Phase::prefill) {
    return fmt::format("prefill of {} of {}{}", count_of(step.sequences(), "prompt"),
                       count_of(is_even ? step.mean_context() : step.tokens(), "token"),
                       is_even ? "" : " in all");
  }
  return fmt::format("decode of {} at {}{}", count_of(step.sequences(), "sequence"),
                     count_of(step.mean_context(), "token"), is_even ? "" : " on average");
}

ForwardPass pass_of(const ServedModel& served, const Step& step) {
  ForwardPass pass = served.pass;
  pass.tokens = step.tokens();
  // An encoder's head scores every token.
  if (!served.model->is_encoder) pass.sequences = step.sequences();
  pass.phase = step.phase;
  return pass;
}

Result<std::vector<LinearLayer>> step_layers(const ServedModel& served, const Step& step) {
  auto layers = linear_layers(*served.model, pass_of(served, step));
  if (!layers) return layers;
  for (LinearLayer& layer : *layers) {
    if (layer.experts) {
      layer.experts->layer.tokens *= served.replicas();
      layer.experts->layer.copies = served.copies;
      if (const auto valid = validate(layer.experts->layer); !valid) return fail(valid.error());
      layer.problem = problem_of(*layer.experts, layer.problem.out_dtype);
    }
    layer.problem.copies = served.copies;
    if (const auto valid = validate(layer.problem); !valid) return fail(valid.error());
  }
  return layers;
}

Result<std::vector<StepOp>> step_ops(const ServedModel& served, const Step& step, const Gpu& gpu) {
  return step_layers(served, step).map([&](const std::vector<LinearLayer>& layers) {
    return StepOpList(served, step, gpu).list(layers);
  });
}

}  // namespace rooftile
