// For tests/compilers/check-kernels: prints each target's kernels, with the work that the probe credits to
// one step of one thread. That is bytes for a memory kernel, and operations for the others.
#include <fmt/format.h>

#include "native-probe/gpu/products.hpp"
#include "native-probe/kernels/memory.hpp"

int main() {
  using namespace rooftile;
  using namespace probe::gpu;
  using namespace probe::kernels;
  for (const Target target : all_of<Target>()) {
    const auto print = [&](std::string_view kernel, DoubleWord work) {
      fmt::print("{} {} {}\n", name_of(target), kernel, work);
    };
    print("memory_read", sizeof(Vector));
    print("memory_write", sizeof(Vector));
    print("memory_copy", 2 * sizeof(Vector));
    print("shared_read", kSharedLoads * sizeof(Vector));
    print("launch_count", 0);
    for (const Product& product : products_of(target)) {
      print(kernel_name(product), product.operations_per_step() / product.group_threads());
    }
  }
}
