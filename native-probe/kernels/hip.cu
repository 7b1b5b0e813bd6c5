// Every HIP kernel. It is compiled once for each target, and gpu/products.cpp lists what each then holds.
// It uses the compiler's builtins in place of ROCm's headers, and none that needs a hidden argument.
#include "native-probe/kernels/arguments.hpp"

#define ROOFTILE_KERNEL(name)                                                                  \
  extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, kBlockThreads))) void name( \
      const Arguments arguments)

ROOFTILE_DEVICE unsigned thread_in_grid() {
  return __builtin_amdgcn_workgroup_id_x() * rooftile::probe::kernels::kBlockThreads +
         __builtin_amdgcn_workitem_id_x();
}

ROOFTILE_DEVICE void block_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#include "native-probe/kernels/hip_arithmetic.cuh"
#ifdef __GFX9__
#include "native-probe/kernels/hip_mfma.cuh"
#else
#include "native-probe/kernels/hip_wmma.cuh"
#endif
