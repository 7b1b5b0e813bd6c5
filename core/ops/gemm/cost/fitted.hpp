// The GEMM's fitted parameters on one GPU.
#pragma once

#include "core/model/fitted.hpp"
#include "core/ops/gemm/family.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

// Libraries use other kernels for types of 8 bits and under, so those may rest on other timings.
struct GemmFits {
  EnumArray<Family, FittedParameters> wide;
  EnumArray<Family, FittedParameters> narrow;
};

inline const FittedParameters& fitted_for(const Estimator& estimator, Family family, const Problem& problem) {
  return bits_of(problem.math_dtype()) <= 8 ? estimator.gemm->narrow[family] : estimator.gemm->wide[family];
}

}  // namespace rooftile
