// A kernel's name, as it is shown and compared. Each function takes a mangled name too.
#pragma once

#include <string>
#include <string_view>

namespace rooftile {

// Empty, or the word that stands in where a file gives no name.
bool is_unnamed(std::string_view name);

// Without namespaces, template arguments and parameters, but with the functor that a generic kernel applies:
// "elementwise_kernel<CUDAFunctor_add>".
std::string short_kernel_name(std::string_view name);

// The kernel's own, and not that of a launcher that wraps it, such as cutlass::device_kernel.
std::string function_name(std::string_view name);

// One identifier of the name, for a profiler's filter. It holds only letters, digits and underscores.
std::string kernel_filter(std::string_view name);

// Equal for one kernel however the profilers demangle it.
std::string canonical_kernel_name(std::string_view name);

// The function's own name, which is all that some profilers print.
std::string base_kernel_name(std::string_view name);

}  // namespace rooftile
