// A transformer as its checkpoint stores it, and the part that one GPU of an inference server holds and runs.
// The split among GPUs and the fused projections are vLLM's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ops/schemes.hpp"
#include "core/workload/experts.hpp"
#include "core/workload/weight_blocks.hpp"
#include "rooftile/device/gpu.hpp"
#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile {

// Attention, or the recurrence, runs between a block's last `mixer_in` and its first `mixer_out`.
enum class LayerRole : std::uint8_t {
  mixer_in,
  latent_up,  // kv_b_proj. No pass has it: it is a `mixer_in`, and in decode a `mixer_out` too.
  mixer_out,
  mlp_up,  // The activation follows it.
  mlp_down,
  router,
  shared_up,
  shared_down,
  experts_up,
  experts_down,
  other,  // A projection that no activation follows, such as those around latent experts.
  head,
};

// What tensor parallelism divides.
enum class Split : std::uint8_t { none, n, k, batch };

// One linear layer of the checkpoint, whole: `batch` matrices of n by k.
struct Weight {
  std::string name;
  std::string fused_name;  // Neighbours that have the same one, and the same types, run as one GEMM.
  LayerRole role = LayerRole::other;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;  // Of routed experts, their number.
  Split split = Split::none;
  std::int64_t least_n = 1;  // A GPU holds at least a whole key head, so these may be copied.
  OperandTypes types;
  WeightBlocks blocks;

  auto operator<=>(const Weight&) const = default;
};

enum class AttentionKind : std::uint8_t {
  causal,
  sparse,         // A query reads at most `top_keys` keys, which an indexer picks, and its window.
  bidirectional,  // An encoder's. It has no cache.
  cross,          // Over an encoder's output, whose length the config does not give.
};

struct Attention {
  AttentionKind kind = AttentionKind::causal;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;  // Of a query or a key, with its rotary part.
  std::int64_t v_head_dim = 0;
  std::int64_t window = 0;    // 0 if a query sees the whole sequence.
  bool chunked = false;       // A query sees back to the start of its chunk of `window` tokens.
  bool latent = false;        // The values are a part of the keys.
  bool shares_cache = false;  // It reads an earlier layer's cache, and has none of its own.
  bool qk_norm = false;       // Queries and keys are normalised before they are rotated.
  // Multi-head latent attention caches one vector of both these widths for each token. 0 otherwise.
  std::int64_t kv_rank = 0;
  std::int64_t rotary_dim = 0;
  // Of sparse attention.
  std::int64_t top_keys = 0;     // 0 if it reads all the compressed keys.
  std::int64_t compression = 0;  // Tokens that are pooled into one key beyond the window; 0 if none are.
  std::int64_t index_heads = 0;  // 0 if the layer has no indexer of its own.
  std::int64_t index_dim = 0;

  auto operator<=>(const Attention&) const = default;
};

// A recurrence in the place of attention.
struct Recurrence {
  std::string name;              // "Mamba 2", "gated delta net"
  std::int64_t state_bytes = 0;  // Of one sequence in one layer, on all GPUs together.

  auto operator<=>(const Recurrence&) const = default;
};

// The rest of what the `experts_up` and `experts_down` weights need to be a MoE layer.
struct RoutedExperts {
  std::int64_t top_k = 0;
  MoeCheckpoint checkpoint;  // Whether its shared experts are fused is the pass's to say.

  auto operator<=>(const RoutedExperts&) const = default;
};

// A count that tensor parallelism must divide evenly.
struct ShardedCount {
  std::int64_t count = 0;
  std::string_view what;  // "attention heads"
  bool copied = false;    // Or the count may divide the GPUs, which then hold copies.

  auto operator<=>(const ShardedCount&) const = default;
};

// One branch of the residual stream: attention, a recurrence, experts, or with none of them a dense MLP. A
// norm opens it, and under tensor parallelism an all-reduce closes it. Most layers are two blocks.
struct Block {
  std::int64_t count = 0;       // How many of the model's blocks are just like it.
  std::vector<Weight> weights;  // In the order in which they run.
  std::optional<Attention> attention;
  std::optional<Recurrence> recurrence;
  std::optional<RoutedExperts> experts;
  std::vector<ShardedCount> sharded_counts;

  auto operator<=>(const Block&) const = default;
};

// Where SGLang runs the shared experts as more routed ones by default.
struct SharedFusion {
  bool on_nvidia = false;
  bool with_ep_on_nvidia = false;
  bool on_amd = false;  // With expert parallelism too.

  bool operator==(const SharedFusion&) const = default;
};

struct Transformer {
  std::string model_type;  // As the config has it; may be empty.
  std::int64_t layers = 0;
  std::int64_t hidden = 0;
  std::vector<Block> blocks;       // The distinct ones, in order of first appearance.
  std::vector<std::size_t> order;  // The whole model, as places in `blocks`.

  std::int64_t vocabulary = 0;
  std::int64_t embedding_width = 0;  // Of all the tables that a token is looked up in.
  std::optional<Weight> head;        // Its n is the vocabulary before padding.
  bool ties_head = false;            // The head is the embedding table, and takes no memory of its own.

  DType dtype = DType::bf16;          // The type of every output, and of the layers that are not quantised.
  std::optional<DType> kv_dtype;      // If the checkpoint quantises its cache.
  std::int64_t max_context = 0;       // 0 if the config does not say.
  bool is_encoder = false;            // It generates nothing, so it has no decode step.
  std::vector<std::string> left_out;  // Parts that no block stands for: "the vision tower".
  SharedFusion shared_fusion;

  bool operator==(const Transformer&) const = default;

  [[nodiscard]] bool has_experts() const;
};

// The types that a GPU multiplies. Without bf16 a model runs in fp16, and without its own type a quantised
// layer runs weight-only.
struct TypeSupport {
  bool bf16 = true;
  bool fp8 = true;
  bool mxfp4 = true;
  bool nvfp4 = true;

  bool operator==(const TypeSupport&) const = default;
};

TypeSupport type_support(const Gpu& gpu);

enum class Phase : std::uint8_t { prefill, decode };
constexpr auto enum_names(Phase /*tag*/) { return name_list("prefill", "decode"); }

struct ForwardPass {
  std::int64_t tokens = 1;
  std::optional<std::int64_t> sequences;  // The output head's rows. If absent, it sees every token.
  Phase phase = Phase::prefill;
  std::int64_t tensor_parallel = 1;
  // The experts are distributed over this many of the `tensor_parallel` GPUs, and any others slice them.
  std::int64_t expert_parallel = 1;
  bool fused = true;
  Routing routing;
  Engine engine = Engine::vllm;
  bool fuses_shared_experts = false;  // They run as more experts, which every token picks.
  bool quantises_a = true;            // A dense layer's time includes quantising its activations.
  TypeSupport support;
  std::optional<DType> kv_dtype;  // In the place of the checkpoint's.
};

struct LinearLayer {
  std::string name;
  LayerRole role = LayerRole::other;
  std::size_t block = 0;  // Its place in the model's blocks. The head's is one past the last.
  Problem problem;
  std::int64_t calls = 0;  // Its block's count.
  WeightBlocks blocks;
  std::optional<ExpertGemm> experts;
};

// Fails, with the reason and parallel sizes that work, if an engine would refuse the pass's GPUs.
Result<void> check_sharding(const Transformer& model, const ForwardPass& pass);

// Block by block, each in the order in which it runs, and then the head. Fails as `check_sharding` does.
Result<std::vector<LinearLayer>> linear_layers(const Transformer& model, const ForwardPass& pass);

// One GPU's heads, as the pass's kernel sees them: in decode, multi-head latent attention has one wide key.
Attention attention_in(const Attention& whole, const ForwardPass& pass);

DType activation_dtype(const Transformer& model, const ForwardPass& pass);
DType cache_dtype(const Transformer& model, const ForwardPass& pass);

// The types that a weight is multiplied in.
OperandTypes running_types(const OperandTypes& stored, const Transformer& model, const TypeSupport& support);

// Whether every block's shared experts have the size and the type of its routed ones.
bool can_fuse_shared_experts(const Transformer& model);

// On one GPU, with their scales, the embedding and the head. Norms and biases are too small to count.
double weight_bytes(const Transformer& model, const ForwardPass& pass);

// On one GPU, for one sequence of `length` tokens: its keys and values, and its recurrent states.
double cache_bytes(const Transformer& model, const ForwardPass& pass, std::int64_t length);

struct ParameterCount {
  double total = 0;
  double active = 0;  // With only the experts that one token picks.
};

ParameterCount count_parameters(const Transformer& model);

}  // namespace rooftile
