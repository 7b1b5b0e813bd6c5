#include "core/matching/slots.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace rooftile {
namespace {

KernelJob elementwise_job(std::string_view name) {
  if (name.ends_with("norm")) return KernelJob::rms_norm;
  if (name.ends_with("activation")) return KernelJob::activation;
  if (name == "rotary") return KernelJob::rotary;
  return name == "sampling" ? KernelJob::sampling : KernelJob::elementwise;
}

double tensor_bytes(std::int64_t rows, std::int64_t width, DType type) {
  return static_cast<double>(rows) * static_cast<double>(width) * bytes_of(type);
}

KernelWork gemm_work(const Problem& problem) {
  const auto batch = static_cast<double>(problem.batch);
  return {.operations = 2 * batch * static_cast<double>(problem.m) * static_cast<double>(problem.n) *
                        static_cast<double>(problem.k),
          .bytes = batch * (problem.a().bytes(problem.m, problem.k) +
                            (static_cast<double>(problem.groups) * problem.b().bytes(problem.n, problem.k)) +
                            tensor_bytes(problem.m, problem.n, problem.out_dtype))};
}

GemmCall gemm_call(const Problem& problem) {
  return {.m = problem.m,
          .n = problem.n,
          .k = problem.k,
          .batch = problem.batch,
          .dtype = problem.dtype,
          .b_dtype = problem.b_dtype == problem.dtype ? std::nullopt : std::optional(problem.b_dtype),
          .scales = stated_scales(problem.scales),
          .out_dtype = problem.out_dtype};
}

// With the mean lengths.
AttentionCall attention_call(const AttentionLayer& layer) {
  const Step step{.batch = layer.batch};
  return {.batch = step.sequences(),
          .q_len = std::llround(layer.tokens() / static_cast<double>(step.sequences())),
          .kv_len = step.mean_context(),
          .heads = layer.heads,
          .kv_heads = layer.kv_heads,
          .head_dim = layer.head_dim,
          .v_head_dim = layer.v_head_dim,
          .window = layer.window,
          .causal = layer.causal,
          .dtype = layer.dtype};
}

class SlotList {
 public:
  SlotList(const ServedModel& served, const PassBatch& batch, StepTimer* timer)
      : model_(served.model.get()),
        timer_(timer),
        phase_(batch.phase),
        known_(batch.known),
        activations_(activation_dtype(*model_, served.pass)) {}

  PassSlots list(std::span<const StepOp> ops) && {
    std::vector<std::vector<std::size_t>> blocks(model_->blocks.size());
    std::vector<std::size_t> closing;
    bool has_blocks = false;
    for (const StepOp& op : ops) {
      has_blocks = has_blocks || op.block;
      into_ = op.block ? &blocks[*op.block] : has_blocks ? &closing : &slots_.order;
      // The head and what follows it see one token of each sequence.
      if (!op.block && op.kind == OpKind::gemm) needs_ = BatchKnown::sequences;
      std::visit([&](const auto& work) { this->add_op(op, work); }, op.work);
    }
    for (const std::size_t block : model_->order) {
      const std::vector<std::size_t>& own = blocks[block];
      const auto attention = std::ranges::find(own, KernelJob::attention,
                                               [&](std::size_t slot) { return slots_.distinct[slot].job; });
      if (attention != own.end())
        slots_.layers.push_back(slots_.order.size() + static_cast<std::size_t>(attention - own.begin()));
      slots_.order.insert(slots_.order.end(), own.begin(), own.end());
    }
    slots_.order.insert(slots_.order.end(), closing.begin(), closing.end());
    return std::move(slots_);
  }

 private:
  // Gives its place. What the batch does not settle is taken out.
  std::size_t keep(Slot slot, const StepOp& op, BatchKnown needs) {
    if (known_ < needs) {
      slot.match = {.operation = slot.match.operation};
      slot.shape = {};
    } else if (timer_ != nullptr) {
      if (const auto time = timer_->time(op); time && time->limiter)
        slot.predicted = {time->seconds, time->low_s, time->high_s, *time->limiter, time->evidence};
    }
    slot.match.in_prefill = phase_ == Phase::prefill;
    slots_.distinct.push_back(std::move(slot));
    return slots_.distinct.size() - 1;
  }

  void add(Slot slot, const StepOp& op) { into_->push_back(keep(std::move(slot), op, needs_)); }

  void add_stream(KernelJob job, std::string name, const Elementwise& work) {
    add({.job = job,
         .match = {.operation = std::move(name),
                   .work = KernelWork{.bytes = work.read_bytes + work.written_bytes}}},
        {.work = work});
  }

  void add_quantising(const std::string& name, const Problem& problem, std::int64_t rows) {
    if (!problem.quantises_a) return;
    add_stream(KernelJob::quantisation, name + ".quantise",
               {tensor_bytes(rows, problem.k, activations_), problem.a().bytes(rows, problem.k)});
  }

  void add_op(const StepOp& op, Problem problem) {
    add_quantising(op.name, problem, problem.m);
    problem.quantises_a = false;
    add({.job = KernelJob::gemm,
         .match = {.operation = op.name, .work = gemm_work(problem)},
         .problem = problem,
         .shape = {gemm_call(problem), std::nullopt}},
        {.work = problem});
  }

  void add_op(const StepOp& op, const ExpertGemm& experts) {
    const auto only = [&](MoePart part) {
      ExpertGemm one = experts;
      one.layer.part = part;
      one.gemm = part == MoePart::down ? part : MoePart::up;
      return one;
    };
    const Problem up = problem_of(only(MoePart::up), activations_);
    const Problem down = problem_of(only(MoePart::down), activations_);
    const auto slot = [](std::string name, const Problem& problem, KernelWork work, std::size_t both) {
      return Slot{.job = KernelJob::expert_gemm,
                  .match = {.operation = std::move(name), .work = work, .experts = problem.groups},
                  .shape = {gemm_call(problem), std::nullopt},
                  .both = both};
    };
    const KernelWork first = gemm_work(up);
    const KernelWork second = gemm_work(down);
    const std::size_t both =
        keep(slot(op.name, up, {first.operations + second.operations, first.bytes + second.bytes}, 0),
             {.work = only(MoePart::gemms)}, needs_);
    const std::int64_t tokens = experts.layer.tokens;
    add_quantising(op.name + ".up", up, tokens);
    add(slot(op.name + ".up", up, first, both), {.work = only(MoePart::up)});
    add_stream(KernelJob::activation, op.name + ".activation",
               {tensor_bytes(up.m, up.n, activations_), tensor_bytes(down.m, down.k, activations_)});
    add_quantising(op.name + ".down", down, down.m);
    add(slot(op.name + ".down", down, second, both), {.work = only(MoePart::down)});
    add_stream(KernelJob::routing, op.name + ".sum",
               {tensor_bytes(down.m, down.n, activations_), tensor_bytes(tokens, down.n, activations_)});
  }

  void add_op(const StepOp& op, const AttentionLayer& layer) {
    const double cached = layer.tokens() * layer.cache_bytes_per_token();
    add_stream(KernelJob::kv_cache, "kv_cache",
               {cached * bytes_of(activations_) / bytes_of(layer.kv_dtype), cached});
    const MatchDoubt doubt = op.is_approximate                    ? MatchDoubt::stand_in
                             : known_ == BatchKnown::mean_lengths ? MatchDoubt::lengths
                                                                  : MatchDoubt::none;
    AttentionLayer kernel = layer;
    kernel.writes_cache = false;
    into_->push_back(keep(
        {.job = KernelJob::attention,
         .match = {.operation = op.name, .work = KernelWork{layer.flops(), layer.bytes()}, .doubt = doubt},
         .shape = {std::nullopt, attention_call(layer)}},
        {.work = kernel, .is_approximate = op.is_approximate}, BatchKnown::mean_lengths));
  }

  void add_op(const StepOp& op, const Collective& collective) {
    add({.job = KernelJob::communication,
         .match = {.operation = op.name, .exchanged_bytes = collective.bytes}},
        op);
  }

  void add_op(const StepOp& op, const Elementwise& work) {
    // An engine may first copy the queries and the keys out of their projection.
    if (op.name == "q_norm" || op.name == "k_norm") add_stream(KernelJob::copy, op.name + ".copy", work);
    add_stream(op.kind == OpKind::attention ? KernelJob::attention : elementwise_job(op.name), op.name, work);
  }

  void add_op(const StepOp& op, const Unmodelled& /*work*/) {
    add({.job = KernelJob::attention, .match = {.operation = op.name}}, op);
  }

  static void add_op(const StepOp& /*op*/, const EngineTime& /*work*/) {}

  const Transformer* model_;
  StepTimer* timer_;
  Phase phase_;
  BatchKnown known_;
  BatchKnown needs_ = BatchKnown::tokens;
  DType activations_;
  std::vector<std::size_t>* into_ = nullptr;
  PassSlots slots_;
};

}  // namespace

std::span<const std::size_t> PassSlots::segment(std::size_t index) const {
  const std::size_t first = index == 0 ? 0 : layers[index - 1];
  return std::span(order).subspan(first, (index < layers.size() ? layers[index] : order.size()) - first);
}

Result<PassSlots> list_slots(const ServedModel& served, const PassBatch& batch, StepTimer* timer) {
  return step_ops(served, batch.step(), timer != nullptr ? timer->gpu() : Gpu{})
      .map([&](const std::vector<StepOp>& ops) { return SlotList(served, batch, timer).list(ops); });
}

}  // namespace rooftile
