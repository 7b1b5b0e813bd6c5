// One way to quantise a layer, from the settings that a checkpoint's tool wrote for it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/io/json.hpp"
#include "core/ops/moe/checkpoint.hpp"
#include "core/ops/schemes.hpp"
#include "core/workload/weight_blocks.hpp"

namespace rooftile::models {

struct WeightScheme {
  OperandTypes types;
  WeightBlocks blocks;
  MoeCheckpoint checkpoint;
  std::string warning;  // If it is timed as something else.
};

// `own` is a group of compressed-tensors or ModelOpt, a config of Quark's, or one layer's settings, and
// `whole` is the quantization_config, which fills its gaps. They may be the same. `dtype` is the model's.
// Absent if the types are not known.
std::optional<WeightScheme> read_weight_scheme(const Json& own, const Json& whole, DType dtype);

WeightFormat read_weight_format(const Json& whole);

// What a user's narrow type makes of a model that is not quantised.
WeightScheme requested_scheme(const TypeName& asked, DType dtype);

}  // namespace rooftile::models
