// What a family of models has that its configs do not say. Each is a file of data/architectures, which
// the build embeds, and says only how the model differs from the one that it is like:
//
//   {"model_types": "novel novel_vl", "like": "decoder", "keys": {"intermediate_size": "mlp_width"},
//    "modules": {"attention": "attn", "o_proj": "out_proj"}, "defaults": {"sliding_window_pattern": 4}}
//
// - `model_types`: a "_text" at the end does not count. A model just like another needs only a word here.
// - `like`: the file that it starts from. The default is `base`, and `decoder` adds a gated MLP.
// - `keys`: tried in order. One that opens with "/" is the outer config's. A setting that base.json does not
//   list has a key of its own name.
// - `modules`: base.json lists the parts. "experts.down_proj" is that projection in that part alone, and "."
//   is no name.
// - `defaults`: a list of `layer_types` repeats. `nested_defaults` are not inherited.
//
// These settings are those that configs do not usually give:
//
// - `gated_mlp`, `mlp_ratio`: whether the MLP has a gate, and its width over hidden_size.
// - `width_counts_gate`: intermediate_size is gate and up together.
// - `encoder`: attention sees the whole sequence, and nothing is generated.
// - `no_mlp`: a layer is its mixer alone.
// - `qk_norm`: queries and keys have norms of their own.
// - `attn_output_gate`: a gate on attention's output, fused with the queries. `attention_gate` is one with a
//   projection of its own, "per-head" or "per-element".
// - `recurrence`: "mamba", "mamba2", "lightning" or "convolution". The delta rules are told by their keys.
// - `recurrence_beside_attention`, `mlp_beside_experts`, `two_layers_beside_experts`: blocks that share a
//   layer, as in Falcon-H1, Gemma 4 and LongCat.
// - `fp8_cache`: the engines' KV cache is always fp8.
// - `left_out`: parts that the report names as left out.
//
// A new kind of block is code, in attention_block.cpp, recurrent_block.cpp or mlp_block.cpp. Test it in
// tests/workload/architectures_test.cpp, and compare the count of parameters with the model's own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/importers/models/config_json.hpp"

namespace rooftile::models {

struct Architecture {
  std::string name;  // Of its file.
  std::vector<std::string> model_types;
  FlatValues keys;             // Of a setting: the config's keys that may hold it.
  FlatValues modules;          // Of a part: its names in checkpoints.
  FlatValues defaults;         // Of a setting, where the config has none.
  FlatValues nested_defaults;  // The same, only for a text_config, which is saved without its class's.
  std::vector<std::string> idle_keys;            // Globs of keys that look like sizes, and change no layer.
  std::vector<std::string> unmodelled_switches;  // Keys that change a layer if they are true.
};

// What all the others start from, and all that is known of an unknown model.
const Architecture& base_architecture();

// By a model_type, or by a class such as "Qwen3MoeForCausalLM". Null if there is none.
const Architecture* find_architecture(std::string_view name);

const std::vector<Architecture>& known_architectures();

}  // namespace rooftile::models
