// PyTorch's operators as GEMMs, from the shapes, strides and types that its profiler records.
#pragma once

#include <string_view>

#include "core/io/json_tree.hpp"
#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile {

// An event's "Input Dims", "Input Strides" and "Input type", as JSON. Absent where it has none.
struct OperatorInputs {
  JsonValue dims;
  JsonValue strides;
  JsonValue types;
};

// Of the input at `index`; bf16 if the trace gives none.
Result<DType> operator_type(JsonValue types, std::size_t index);

bool is_gemm_operator(std::string_view name);

// Without types, it is in the default ones; without strides, it has the layout that is usual for the
// operator.
Result<Problem> operator_problem(std::string_view name, const OperatorInputs& inputs);

}  // namespace rooftile
