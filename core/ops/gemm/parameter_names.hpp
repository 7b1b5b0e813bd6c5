// What the user's Triton kernel calls its constants.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rooftile/ops/gemm/config.hpp"
#include "rooftile/ops/gemm/export.hpp"

namespace rooftile {

// Reads "block_m=BM,split_k=SPLIT_K" or bare names into `names`. A usual name, such as BLOCK_N or GM, goes to
// its own parameter, and the others fill those that are left, in the order of the fields above.
// "group_m=" or "group_m=none" says that the kernel has none.
Result<ParameterNames> parse_parameter_names(std::string_view text, ParameterNames names = {});

// Checks that each is a name that a Python function can take, and that no two are the same.
Result<void> validate(const ParameterNames& names);

// By the kernel's own name, or else by a usual one.
std::optional<Parameter> parameter_named(std::string_view name, const ParameterNames& names);

// Whether Triton takes this keyword for itself, and does not pass it to the kernel.
bool is_triton_option(std::string_view name);

}  // namespace rooftile
