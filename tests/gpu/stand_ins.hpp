// Finding and setting up the stand-in libraries of tests/gpu/stand_ins.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <string>

#include "native-probe/gpu/images.hpp"

namespace rooftile::test {

// "cuda", "hip_old"
inline std::string stand_in_root(const std::string& name) { return ROOFTILE_STAND_INS "/" + name; }

// The stand-ins read the real images, as a driver does.
inline void need_kernels() {
  if (probe::gpu::embedded_images().empty())
    SKIP("The GPU kernels are not built. Run `scripts/build kernels`.");
}

}  // namespace rooftile::test
