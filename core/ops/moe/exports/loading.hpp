// Whether an engine loads a file for an MoE layer, under what name, and how it must be started for that.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ops/engines.hpp"
#include "core/ops/moe/checkpoint.hpp"

namespace rooftile {

// The arguments of the engines' `get_config_file_name`.
struct MoeFileKey {
  std::int64_t experts = 0;
  std::int64_t width = 0;
  std::string_view dtype;                  // Empty for 16-bit floats.
  std::optional<std::int64_t> block_side;  // Of the scales.
  bool per_channel = false;
};

// Fails, with what runs instead, unless the layer's engine can run it on its fused Triton kernel.
Result<void> check_loads_file(const Gpu& gpu, const MoeLayer& layer, const MoeCheckpoint& checkpoint);

// The rest take a layer that has passed that check.

MoeFileKey moe_file_key(const MoeLayer& layer, const MoeCheckpoint& checkpoint);

// From the folder that the engine's variable names.
std::string moe_file_path(const Gpu& gpu, const MoeLayer& layer, const MoeCheckpoint& checkpoint,
                          Release triton);

// SGLang's file for the down GEMM, which lies beside the one at `path`.
std::string down_file_path(std::string_view path);

constexpr std::string_view moe_folder_variable(Engine engine) {
  return engine == Engine::vllm ? "VLLM_TUNED_CONFIG_FOLDER" : "SGLANG_MOE_CONFIG_DIR";
}

// Sentences on where the engine looks, and on how to tell whether it ships such a file.
std::string moe_folder_note(Engine engine);

// Sentences on how to start the engine so that it reads the file.
std::vector<std::string> moe_file_conditions(const Gpu& gpu, const MoeLayer& layer,
                                             const MoeCheckpoint& checkpoint);

}  // namespace rooftile
