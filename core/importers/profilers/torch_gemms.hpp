// PyTorch's operators as GEMMs, from the shapes, strides and types that its profiler records.
#pragma once

#include <string_view>

#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile {

// An event's "Input Dims", "Input Strides" and "Input type", as JSON. Empty where it has none.
struct OperatorInputs {
  std::string_view dims;
  std::string_view strides;
  std::string_view types;
};

bool is_gemm_operator(std::string_view name);

// Without types, it is in the default ones; without strides, it has the layout that is usual for the
// operator.
Result<Problem> operator_problem(std::string_view name, const OperatorInputs& inputs);

}  // namespace rooftile
