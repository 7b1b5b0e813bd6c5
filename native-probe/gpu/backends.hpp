// The CUDA and HIP back ends. Each loads its vendor's library when it is made.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "native-probe/backend.hpp"
#include "native-probe/gpu/images.hpp"

namespace rooftile::probe {

Result<std::unique_ptr<Backend>> cuda_backend();
Result<std::unique_ptr<Backend>> hip_backend();

// The same, from the first of `libraries` that loads, and with these kernels.
Result<std::unique_ptr<Backend>> gpu_backend(BackendKind kind, const std::vector<std::string>& libraries,
                                             std::vector<gpu::Image> images);

}  // namespace rooftile::probe
