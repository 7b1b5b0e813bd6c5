// Compiled by tests/compilers/check-drivers, after a vendor's header. It holds api.hpp to that header.
#include <cstddef>
#include <string_view>
#include <type_traits>

#include "native-probe/gpu/api.hpp"

using namespace rooftile::probe::gpu;

// Whether a value of our type serves as one of theirs, in registers and in memory.
template <class Ours, class Theirs>
constexpr bool serves() {
  using Our = std::remove_cv_t<Ours>;
  using Their = std::remove_cv_t<Theirs>;
  if constexpr (std::is_same_v<Our, void*> || std::is_same_v<Our, const void*>) {
    // A handle, or an address, which for CUDA is an integer.
    return std::is_pointer_v<Their> ||
           (std::is_same_v<Their, unsigned long long> && sizeof(Their) == sizeof(Our));
  } else if constexpr (std::is_pointer_v<Our> && std::is_pointer_v<Their>) {
    return serves<std::remove_pointer_t<Our>, std::remove_pointer_t<Their>>();
  } else if constexpr (std::is_same_v<Our, HipProperties>) {
    return sizeof(Our) >= sizeof(Their) && alignof(Our) >= alignof(Their);
  } else if constexpr (std::is_same_v<Our, Uuid>) {
    return sizeof(Our) == sizeof(Their) && alignof(Our) == alignof(Their);
  } else {
    return std::is_same_v<Our, Their> ||
           (std::is_enum_v<Their> && std::is_same_v<Our, int> && sizeof(Their) == sizeof(int));
  }
}

template <class OurResult, class... Ours, class TheirResult, class... Theirs>
constexpr bool calls(OurResult (*)(Ours...), TheirResult (*)(Theirs...)) {
  if constexpr (sizeof...(Ours) == sizeof...(Theirs)) {
    return serves<OurResult, TheirResult>() && (serves<Ours, Theirs>() && ...);
  }
  return false;
}

static_assert(!calls(Function<int(int*)>{}, Function<int(std::size_t*)>{}));
static_assert(!calls(Function<int(void*, unsigned)>{}, Function<int(void*, std::size_t)>{}));
static_assert(!calls(Function<int(void**)>{}, Function<int(unsigned*)>{}));
static_assert(!calls(Function<int(int)>{}, Function<int(int, int)>{}));

#define TEXT(name) #name
// If the header turns a name into another, then the symbol of that name is an older function.
#define FUNCTION(symbol, written, ...)                             \
  static_assert(calls(Function<__VA_ARGS__>{}, &symbol), written); \
  static_assert(std::string_view(TEXT(symbol)) == written);
#define OWN_FUNCTION(name, symbol, ...) FUNCTION(symbol, #symbol, __VA_ARGS__)
#define OWN_CONSTANT(name, theirs, value) static_assert(name == theirs);

#ifdef CUDA_VERSION
static_assert(CUDA_VERSION == 12090);
#define COMMON_FUNCTION(name, cuda, hip, ...) FUNCTION(cuda, #cuda, __VA_ARGS__)
#define COMMON_CONSTANT(name, cuda, hip, value) static_assert(name == cuda);
#define ATTRIBUTE(name, cuda, value, ...) static_assert(cuda == value);
ROOFTILE_CUDA_FUNCTIONS(OWN_FUNCTION)
ROOFTILE_CUDA_CONSTANTS(OWN_CONSTANT)
#else
static_assert(HIP_VERSION / 100'000 == EXPECTED_HIP);
static_assert(HIP_VERSION / 10'000'000 == HIP_VERSION_MAJOR &&
              HIP_VERSION / 100'000 % 100 == HIP_VERSION_MINOR);
#define COMMON_FUNCTION(name, cuda, hip, ...) FUNCTION(hip, #hip, __VA_ARGS__)
#define COMMON_CONSTANT(name, cuda, hip, value) static_assert(name == hip);
#define ATTRIBUTE(name, cuda, cuda_value, hip, value) static_assert(hip == value);
ROOFTILE_HIP_FUNCTIONS(OWN_FUNCTION)

#define EXPANDED(name) TEXT(name)
constexpr HipLayout kLayout = HIP_VERSION_MAJOR >= 6 ? kHip6Layout : kHip5Layout;
static_assert(std::string_view(EXPANDED(hipGetDeviceProperties)) == kLayout.symbol);
static_assert(calls(Function<GetHipProperties>{}, &hipGetDeviceProperties));
static_assert(offsetof(hipDeviceProp_t, gcnArchName) == kLayout.arch_offset);
static_assert(sizeof(hipDeviceProp_t::gcnArchName) == kHipArchBytes);
#endif

ROOFTILE_COMMON_FUNCTIONS(COMMON_FUNCTION)
ROOFTILE_OPTIONAL_FUNCTIONS(COMMON_FUNCTION)
ROOFTILE_COMMON_CONSTANTS(COMMON_CONSTANT)
ROOFTILE_ATTRIBUTES(ATTRIBUTE)
