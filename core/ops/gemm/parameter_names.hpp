// What the user's Triton kernel calls its constants.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/ops/gemm/config.hpp"

namespace rooftile {

// The defaults are those of Triton's matmul tutorial.
struct ParameterNames {
  std::string block_m = "BLOCK_SIZE_M";
  std::string block_n = "BLOCK_SIZE_N";
  std::string block_k = "BLOCK_SIZE_K";
  std::string group_m = "GROUP_SIZE_M";  // Empty if the kernel has none.
  std::string split_k = "SPLIT_K";       // The same. It is written only where configs may split K.
  bool names_split_k = false;            // The user named it, which lets configs split K.
};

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
