// Reading a kernel's name that its profiler left mangled.
#pragma once

#include <string>
#include <string_view>

namespace rooftile {

// The function and its template arguments, from an Itanium name: "ns::scale<bf16, 256, true>". An argument
// that refers back to another, and all from an expression on, is "…". Any other name comes back as it is.
std::string demangled_name(std::string_view name);

}  // namespace rooftile
