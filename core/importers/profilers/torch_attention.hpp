// PyTorch's and FlashAttention's attention operators, from the inputs that the profiler records.
#pragma once

#include <optional>
#include <string_view>

#include "core/diagnose/capture.hpp"
#include "core/importers/profilers/torch_gemms.hpp"

namespace rooftile {

bool is_attention_operator(std::string_view name);

// `values` is the event's "Concrete Inputs". Absent where the inputs do not give every sequence's length.
std::optional<AttentionCall> operator_attention(std::string_view name, const OperatorInputs& inputs,
                                                JsonValue values);

}  // namespace rooftile
