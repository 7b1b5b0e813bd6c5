// The GPU that a workload's PyTorch trace ran on, for a user who names none.
#pragma once

#include <span>
#include <string>

#include "core/device/device_args.hpp"
#include "core/io/input_file.hpp"

namespace rooftile {

// Unless `device` names one, sets it from the first trace among `files` that lists a GPU. The
// files can still be read whole, even from a pipe. Gives a sentence if the trace only implies the card, and
// fails if the catalogue lacks it.
Result<std::string> take_traced_gpu(DeviceArgs& device, std::span<InputFile> files);

}  // namespace rooftile
