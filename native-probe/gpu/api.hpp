// What the probe uses of the CUDA driver and the HIP runtime, declared here so that it builds without them.
// tests/compilers/check-drivers compares every line of these lists with the vendors' headers.
#pragma once

#include <array>
#include <cstddef>

namespace rooftile::probe::gpu {

// A context, module, function, event or stream. An address on the device is a `void*` too.
using Handle = void*;

struct Uuid {
  std::array<unsigned char, 16> bytes{};
};

// X(our name, CUDA's symbol, HIP's symbol, type). Where CUDA's header turns a name into its _v2, the plain
// symbol is an older function. cuEventElapsedTime_v2 is the exception: it needs a driver for CUDA 12.8.
#define ROOFTILE_COMMON_FUNCTIONS(X)                                                                  \
  X(init, cuInit, hipInit, int(unsigned))                                                             \
  X(version, cuDriverGetVersion, hipRuntimeGetVersion, int(int*))                                     \
  X(device_count, cuDeviceGetCount, hipGetDeviceCount, int(int*))                                     \
  X(device_at, cuDeviceGet, hipDeviceGet, int(int*, int))                                             \
  X(device_name, cuDeviceGetName, hipDeviceGetName, int(char*, int, int))                             \
  X(bus_id, cuDeviceGetPCIBusId, hipDeviceGetPCIBusId, int(char*, int, int))                          \
  X(attribute, cuDeviceGetAttribute, hipDeviceGetAttribute, int(int*, int, int))                      \
  X(total_memory, cuDeviceTotalMem_v2, hipDeviceTotalMem, int(std::size_t*, int))                     \
  X(memory_info, cuMemGetInfo_v2, hipMemGetInfo, int(std::size_t*, std::size_t*))                     \
  X(allocate, cuMemAlloc_v2, hipMalloc, int(void**, std::size_t))                                     \
  X(release, cuMemFree_v2, hipFree, int(void*))                                                       \
  X(upload, cuMemcpyHtoD_v2, hipMemcpyHtoD, int(void*, const void*, std::size_t))                     \
  X(download, cuMemcpyDtoH_v2, hipMemcpyDtoH, int(void*, const void*, std::size_t))                   \
  X(load_module, cuModuleLoadData, hipModuleLoadData, int(Handle*, const void*))                      \
  X(unload_module, cuModuleUnload, hipModuleUnload, int(Handle))                                      \
  X(find_kernel, cuModuleGetFunction, hipModuleGetFunction, int(Handle*, Handle, const char*))        \
  X(launch, cuLaunchKernel, hipModuleLaunchKernel,                                                    \
    int(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, \
        void**))                                                                                      \
  X(synchronize, cuCtxSynchronize, hipDeviceSynchronize, int())                                       \
  X(create_event, cuEventCreate, hipEventCreateWithFlags, int(Handle*, unsigned))                     \
  X(destroy_event, cuEventDestroy_v2, hipEventDestroy, int(Handle))                                   \
  X(record_event, cuEventRecord, hipEventRecord, int(Handle, Handle))                                 \
  X(await_event, cuEventSynchronize, hipEventSynchronize, int(Handle))                                \
  X(elapsed_ms, cuEventElapsedTime, hipEventElapsedTime, int(float*, Handle, Handle))

// The probe does without these if a library lacks them. The _v2 UUID tells MIG slices apart.
#define ROOFTILE_OPTIONAL_FUNCTIONS(X)                           \
  X(uuid, cuDeviceGetUuid_v2, hipDeviceGetUuid, int(Uuid*, int)) \
  X(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor,      \
    hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, int(int*, Handle, int, std::size_t))

// X(our name, symbol, type)
#define ROOFTILE_CUDA_FUNCTIONS(X)                               \
  X(error_name, cuGetErrorName, int(int, const char**))          \
  X(retain_context, cuDevicePrimaryCtxRetain, int(Handle*, int)) \
  X(release_context, cuDevicePrimaryCtxRelease_v2, int(int))     \
  X(set_context, cuCtxSetCurrent, int(Handle))                   \
  X(set_kernel_attribute, cuFuncSetAttribute, int(Handle, int, int))

#define ROOFTILE_HIP_FUNCTIONS(X)                  \
  X(error_name, hipGetErrorName, const char*(int)) \
  X(set_device, hipSetDevice, int(int))

// X(our name, CUDA's name, its value, HIP's name, its value)
#define ROOFTILE_ATTRIBUTES(X)                                                                             \
  X(sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16, hipDeviceAttributeMultiprocessorCount, 63)          \
  X(clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13, hipDeviceAttributeClockRate, 5)                         \
  X(memory_clock_khz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36, hipDeviceAttributeMemoryClockRate, 60)    \
  X(bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37, hipDeviceAttributeMemoryBusWidth, 59)       \
  X(l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38, hipDeviceAttributeL2CacheSize, 19)                    \
  X(warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10, hipDeviceAttributeWarpSize, 87)                          \
  X(threads_per_block, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1, hipDeviceAttributeMaxThreadsPerBlock, \
    56)                                                                                                    \
  X(shared_bytes_per_block, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97,                     \
    hipDeviceAttributeMaxSharedMemoryPerBlock, 74)

// X(our name, the vendor's, value)
#define ROOFTILE_CUDA_CONSTANTS(X)                                                   \
  X(kCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)              \
  X(kCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)              \
  X(kThreadsPerSm, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)           \
  X(kSharedBytesPerSm, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81) \
  X(kRegistersPerSm, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 82)       \
  X(kBlocksPerSm, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106)            \
  X(kHasWatchdog, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 17)                       \
  X(kHasMps, CU_DEVICE_ATTRIBUTE_MPS_ENABLED, 133)                                   \
  X(kMostDynamicShared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)          \
  X(kStubLibrary, CUDA_ERROR_STUB_LIBRARY, 34)                                       \
  X(kPtxTooNew, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                             \
  X(kDeviceUnavailable, CUDA_ERROR_DEVICE_UNAVAILABLE, 46)                           \
  X(kDriverMismatch, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803)

// X(our name, CUDA's, HIP's, the value of both)
#define ROOFTILE_COMMON_CONSTANTS(X)                                                        \
  X(kSuccess, CUDA_SUCCESS, hipSuccess, 0)                                                  \
  X(kInvalidValue, CUDA_ERROR_INVALID_VALUE, hipErrorInvalidValue, 1)                       \
  X(kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory, 2)                         \
  X(kNoDevice, CUDA_ERROR_NO_DEVICE, hipErrorNoDevice, 100)                                 \
  X(kInvalidImage, CUDA_ERROR_INVALID_IMAGE, hipErrorInvalidImage, 200)                     \
  X(kNoBinaryForGpu, CUDA_ERROR_NO_BINARY_FOR_GPU, hipErrorNoBinaryForGpu, 209)             \
  X(kNotFound, CUDA_ERROR_NOT_FOUND, hipErrorNotFound, 500)                                 \
  X(kOutOfResources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, hipErrorLaunchOutOfResources, 701) \
  X(kDefaultEvent, CU_EVENT_DEFAULT, hipEventDefault, 0)

// Only hipDeviceProp_t has the name of an AMD GPU's processor. Its layout changed in HIP 6, which added a
// symbol for the new one; the plain symbol keeps the old.
struct alignas(16) HipProperties {
  std::array<char, 4096> bytes{};
};
using GetHipProperties = int(HipProperties*, int);
struct HipLayout {
  const char* symbol;
  std::size_t arch_offset;
};
inline constexpr HipLayout kHip6Layout{"hipGetDevicePropertiesR0600", 1160};
inline constexpr HipLayout kHip5Layout{"hipGetDeviceProperties", 396};
inline constexpr std::size_t kHipArchBytes = 256;

template <class Type>
using Function = Type*;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define ROOFTILE_COMMON_FIELD(name, cuda, hip, ...) Function<__VA_ARGS__> name = nullptr;
#define ROOFTILE_VENDOR_FIELD(name, symbol, ...) Function<__VA_ARGS__> name = nullptr;
#define ROOFTILE_ATTRIBUTE_FIELD(name, ...) int name;
#define ROOFTILE_COMMON_CONSTANT(name, cuda, hip, value) inline constexpr int name = value;
#define ROOFTILE_VENDOR_CONSTANT(name, theirs, value) inline constexpr int name = value;
// NOLINTEND(bugprone-macro-parentheses)

struct CommonApi {
  ROOFTILE_COMMON_FUNCTIONS(ROOFTILE_COMMON_FIELD)
  ROOFTILE_OPTIONAL_FUNCTIONS(ROOFTILE_COMMON_FIELD)
};
struct CudaApi {
  ROOFTILE_CUDA_FUNCTIONS(ROOFTILE_VENDOR_FIELD)
};
struct HipApi {
  ROOFTILE_HIP_FUNCTIONS(ROOFTILE_VENDOR_FIELD)
};
struct AttributeIds {
  ROOFTILE_ATTRIBUTES(ROOFTILE_ATTRIBUTE_FIELD)
};
ROOFTILE_COMMON_CONSTANTS(ROOFTILE_COMMON_CONSTANT)
ROOFTILE_CUDA_CONSTANTS(ROOFTILE_VENDOR_CONSTANT)

}  // namespace rooftile::probe::gpu
