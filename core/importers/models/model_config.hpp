// A Hugging Face config.json as flat keys, such as "quantization_config.bits". Models give one thing many
// names.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/importers/shapes/import.hpp"
#include "core/io/json.hpp"
#include "core/workload/transformer.hpp"

namespace rooftile::shapes {

// Keeps the first fault, so that a reader can be written straight through and check once.
class ModelConfig {
 public:
  static Result<ModelConfig> read(TextSource& source);

  [[nodiscard]] bool has_quantisation() const;
  // From ModelOpt's hf_quant_config.json.
  void take_quantisation(const ModelConfig& scheme);

  // Each takes names apart by spaces, and answers for the first that has a value. The language model's own
  // section comes first; `outer` lets the whole model's values stand in.
  [[nodiscard]] std::vector<std::string> list(std::string_view names, bool outer = false) const;
  [[nodiscard]] std::string text(std::string_view names, bool outer = false) const;
  std::int64_t size(std::string_view names, std::int64_t absent);
  std::int64_t required_size(std::string_view names);  // Positive.

  // The value of the first key that starts and ends so, in either section.
  [[nodiscard]] std::vector<std::string> list_between(std::string_view start, std::string_view end) const;
  [[nodiscard]] std::string text_between(std::string_view start, std::string_view end) const;

  // Whether a section of the whole model has one of these words in its name.
  [[nodiscard]] bool has_section(std::string_view words) const;

  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

 private:
  [[nodiscard]] bool has_key_under(std::string_view section) const;
  void add_defaults();

  std::map<std::string, std::vector<std::string>, std::less<>> values_;
  std::string section_;  // "text_config.", or empty.
  std::optional<Error> fault_;
};

// Low-rank queries, keys and values, as in DeepSeek-V2 and V3.
struct LatentAttention {
  std::int64_t q_rank = 0;  // 0 if queries are projected directly.
  std::int64_t kv_rank = 0;
  std::int64_t plain_dim = 0;  // The parts of a query's or a key's head without and with rotation.
  std::int64_t rotary_dim = 0;
  std::int64_t index_heads = 0;  // The heads of sparse attention's indexer, if there is one.
  std::int64_t index_dim = 0;
};

struct AttentionLayers {
  std::int64_t count = 0;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t value_dim = 0;
  bool gated = false;  // Each query comes with a gate of its own size.
  std::optional<LatentAttention> latent;
};

// Linear attention or Mamba, in the place of attention.
struct RecurrentLayers {
  std::int64_t count = 0;
  std::int64_t in_width = 0;
  std::int64_t gate_width = 0;  // The width of a second, narrow projection; 0 if there is none.
  std::int64_t out_width = 0;
};

struct ExpertLayers {
  std::int64_t count = 0;
  std::int64_t experts = 0;
  std::int64_t top_k = 0;
  std::int64_t width = 0;
  std::int64_t latent_width = 0;  // What tokens are narrowed to for the routed experts; 0 if they are not.
  std::int64_t shared_width = 0;  // The shared experts' total width.
  std::optional<OperandTypes> types;  // Of the routed experts, if they are not the model's.
};

struct ModelSizes {
  std::int64_t hidden = 0;
  std::int64_t vocabulary = 0;  // 0 if there is no output head.
  AttentionLayers attention;
  RecurrentLayers recurrent;
  std::int64_t dense_layers = 0;
  std::int64_t dense_width = 0;
  ExpertLayers experts;
  bool gated_mlp = true;

  DType dtype = DType::bf16;  // The type of every output, and of the layers that are not quantised.
  std::optional<OperandTypes> quantised;
  WeightBlocks blocks;
  MoeCheckpoint checkpoint;  // Whether its shared experts are fused is the pass's to say.
  bool quantises_attention = true;
  bool quantises_shared_experts = true;
};

// print(model.config) gives "LlamaConfig {", and then JSON. Lines keep their numbers.
std::string without_class_name(std::string_view text);

Result<std::shared_ptr<const Json>> read_config_json(TextSource& source);

// Sets the model's types, and notes how.
void read_model_types(const ModelConfig& config, const ShapeOptions& options, ModelSizes& model,
                      ShapeFile& file);

// Where SGLang would run the model's shared experts as more routed ones.
SharedFusion shared_fusion_of(const ModelConfig& config, const ModelSizes& model);

}  // namespace rooftile::shapes
