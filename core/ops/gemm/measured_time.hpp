// What a file says of the kernel that ran a GEMM.
#pragma once

#include <cstdint>
#include <string>

namespace rooftile {

struct MeasuredTime {
  double seconds = 0;       // Time per call.
  std::int64_t calls = 0;   // The number of calls that it stands for.
  bool is_trial = false;    // The fastest of a tuner's tries. Otherwise it is the mean of the calls.
  bool comparable = false;  // Whether it was taken on the GPU that is being planned for.
  std::string kernel;
  bool in_kernel_order = false;  // The problem's m and n are the kernel's own, whatever its name implies.
};

}  // namespace rooftile
