// Which part of the product a file is for, told from its opening.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/base/names.hpp"

namespace rooftile {

enum class FileKind : std::uint8_t { profile, timings, profiler, workload, bridge, network };
constexpr auto enum_names(FileKind /*tag*/) {
  return name_list("profile", "timings", "profiler", "workload", "bridge", "network");
}

// Every kind that the file can serve as, the likeliest first: a PyTorch trace is a workload too.
std::vector<FileKind> recognise_kinds(std::string_view opening);

}  // namespace rooftile
