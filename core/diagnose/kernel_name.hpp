// What can be told from a kernel's name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rooftile {

// Empty, or the word that stands in where a file gives no name.
bool is_unnamed(std::string_view name);

// Without namespaces, template arguments and parameters, but with the functor that a generic kernel applies:
// "elementwise_kernel<CUDAFunctor_add>".
std::string short_kernel_name(std::string_view name);

// One identifier of the name, for a profiler's filter. It holds only letters, digits and underscores.
std::string kernel_filter(std::string_view name);

// Equal for one kernel however the profilers demangle it.
std::string canonical_kernel_name(std::string_view name);

// The function's own name, which is all that some profilers print.
std::string base_kernel_name(std::string_view name);

enum class KernelKind : std::uint8_t {
  other,
  communication,
  runtime,  // The driver's own fills and copies.
  attention,
  convolution,
  gemm,
  softmax,
  normalisation,
  cross_entropy,
  rotary,
  reduction,
  elementwise,
};

struct KernelClass {
  KernelKind kind = KernelKind::other;
  bool from_library = false;  // The user calls it, and cannot edit it.
};

KernelClass classify_kernel(std::string_view name);

}  // namespace rooftile
