// Where SGLang runs a model's shared experts as more routed ones.
#pragma once

#include <string_view>

#include "core/importers/models/model_config.hpp"
#include "core/workload/transformer.hpp"

namespace rooftile::models {

// `method` is the checkpoint's quantisation method. The model's blocks are read.
SharedFusion read_shared_fusion(ModelConfig& config, const Transformer& model, std::string_view method);

}  // namespace rooftile::models
