// Every CUDA kernel. It is compiled once for each target, and gpu/products.cpp lists what each then holds.
#include "native-probe/kernels/arguments.hpp"

#define ROOFTILE_KERNEL(name) \
  extern "C" __global__ void __launch_bounds__(kBlockThreads) name(const Arguments arguments)

ROOFTILE_DEVICE unsigned thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }
ROOFTILE_DEVICE void block_barrier() { __syncthreads(); }

#include "native-probe/kernels/cuda_registers.cuh"
#if __CUDA_ARCH_SPECIFIC__ == 900
#include "native-probe/kernels/cuda_wgmma.cuh"
#elif __CUDA_ARCH_SPECIFIC__ == 1000 || __CUDA_ARCH_SPECIFIC__ == 1030
#include "native-probe/kernels/cuda_tcgen05.cuh"
#endif
