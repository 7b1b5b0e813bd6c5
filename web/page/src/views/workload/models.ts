// Well-known models to start from, as the sizes that their makers publish, under the keys of a config.json.
const LLAMA = {
  model_type: "llama",
  hidden_act: "silu",
  num_key_value_heads: 8,
  vocab_size: 128256,
  max_position_embeddings: 131072,
  torch_dtype: "bfloat16",
};

export interface Model {
  label: string;
  config: object;
}

// A link holds the key.
export const MODELS: Readonly<Record<string, Model>> = {
  dense: {
    label: "Llama 3.1 8B",
    config: {
      ...LLAMA,
      num_hidden_layers: 32,
      hidden_size: 4096,
      intermediate_size: 14336,
      num_attention_heads: 32,
    },
  },
  "llama-70b": {
    label: "Llama 3.3 70B",
    config: {
      ...LLAMA,
      num_hidden_layers: 80,
      hidden_size: 8192,
      intermediate_size: 28672,
      num_attention_heads: 64,
    },
  },
  "qwen3-30b": {
    label: "Qwen3-30B-A3B",
    config: {
      model_type: "qwen3_moe",
      num_hidden_layers: 48,
      hidden_size: 2048,
      intermediate_size: 6144,
      hidden_act: "silu",
      num_attention_heads: 32,
      num_key_value_heads: 4,
      head_dim: 128,
      num_experts: 128,
      num_experts_per_tok: 8,
      moe_intermediate_size: 768,
      vocab_size: 151936,
      max_position_embeddings: 40960,
      torch_dtype: "bfloat16",
    },
  },
  experts: {
    label: "DeepSeek-V3",
    config: {
      model_type: "deepseek_v3",
      num_hidden_layers: 61,
      first_k_dense_replace: 3,
      hidden_size: 7168,
      intermediate_size: 18432,
      hidden_act: "silu",
      num_attention_heads: 128,
      q_lora_rank: 1536,
      kv_lora_rank: 512,
      qk_nope_head_dim: 128,
      qk_rope_head_dim: 64,
      v_head_dim: 128,
      n_routed_experts: 256,
      n_shared_experts: 1,
      num_experts_per_tok: 8,
      moe_intermediate_size: 2048,
      vocab_size: 129280,
      max_position_embeddings: 163840,
      torch_dtype: "bfloat16",
      quantization_config: { quant_method: "fp8", weight_block_size: [128, 128] },
    },
  },
  "gpt-oss-120b": {
    label: "gpt-oss-120b",
    config: {
      model_type: "gpt_oss",
      num_hidden_layers: 36,
      layer_types: Array.from({ length: 36 }, (_, at) => (at % 2 ? "full_attention" : "sliding_attention")),
      sliding_window: 128,
      hidden_size: 2880,
      intermediate_size: 2880,
      hidden_act: "silu",
      num_attention_heads: 64,
      num_key_value_heads: 8,
      head_dim: 64,
      num_local_experts: 128,
      num_experts_per_tok: 4,
      vocab_size: 201088,
      max_position_embeddings: 131072,
      torch_dtype: "bfloat16",
      // Only the experts are quantised.
      quantization_config: {
        quant_method: "mxfp4",
        modules_to_not_convert: ["model.layers.*.self_attn", "model.layers.*.mlp.router", "lm_head"],
      },
    },
  },
};
