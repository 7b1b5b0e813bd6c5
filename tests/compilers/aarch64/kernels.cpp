// Checks every CPU kernel that can run here, where a probe checks only the fastest. Prints a line for each.
#include <cstdio>

#include "native-probe/cpu/workloads.hpp"

int main() {
  using namespace rooftile;
  bool all_right = true;
  const auto report = [&](const std::string& target, const std::string& instruction, bool right) {
    std::printf("%s: %s: %s\n", target.c_str(), instruction.c_str(), right ? "right" : "WRONG");
    all_right = all_right && right;
  };
  probe::ThreadPool threads(3);
  probe::CpuMemoryPool pool(1 << 17, threads);
  for (const probe::CpuKernels& set : probe::vector_kernels()) {
    for (const auto& kernel : set.arithmetic) report(set.target, kernel.instruction, verify_math(kernel));
    for (const auto& kernel : set.memory)
      report(set.target, kernel.instruction, pool.verify(kernel, {kernel.access, CacheState::cold, 8192}, 3));
  }
  for (const auto& kernel : probe::matrix_kernels()) {
    if (kernel.run != nullptr) report("matrix", kernel.instruction, verify_math(kernel));
  }
  return all_right ? 0 : 1;
}
