// What can be changed around a kernel, without touching its source. For a library's kernel that is all.
#pragma once

#include <optional>
#include <string>

#include "core/diagnose/advice.hpp"

namespace rooftile {

// What the name or the order of launches shows, whatever the verdict: unfused attention, narrow loads, and
// the Triton MoE kernel that reads a tuned file.
void advise_on_call(Advice& advice, const RunKernel& kernel, const ModelConfigUse& config);

// For a kernel that is short, or that the GPU waits for.
void advise_on_launches(Advice& advice, const RunKernel& kernel, const Findings& findings,
                        const Hardware& hardware);

// For a kernel that has a verdict, and that the user cannot edit.
void advise_on_closed_kernel(Advice& advice, const RunKernel& kernel, const Findings& findings,
                             const Hardware& hardware);

// How to have other kernels timed for the same work, if it is of a kind that has others.
std::optional<std::string> how_to_try_others(const RunKernel& kernel, const Hardware& hardware);

// The operands' type, from the shape or else from the name.
std::optional<DType> operand_type(const RunKernel& kernel);

}  // namespace rooftile
