// The GPU that a workload's PyTorch trace ran on, for a user who names none.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/io/input_file.hpp"

namespace rooftile {

struct TracedGpu {
  std::string id;    // In the catalogue.
  std::string note;  // A sentence, if the trace only implies the card.
};

// From the opening of the first trace among `files`, which can still be read whole, even from a pipe. Absent
// if none lists a GPU. Fails if the catalogue lacks it.
Result<std::optional<TracedGpu>> find_traced_gpu(std::span<InputFile> files);

}  // namespace rooftile
