#include "native-probe/gpu/images.hpp"

#include <algorithm>
#include <charconv>
#include <functional>

namespace rooftile::probe::gpu {
namespace {

// 86 for sm_86, and 0 for what is not NVIDIA's.
int capability_of(std::string_view name) {
  int capability = 0;
  if (const std::size_t bar = name.find('_'); bar != std::string_view::npos) {
    std::from_chars(name.data() + bar + 1, name.data() + name.size(), capability);
  }
  return capability;
}

// A plain cubin runs on later minor versions, one for an `a` target on that version alone, and PTX on
// anything later. A code object needs its very processor.
bool runs_on(Target target, std::string_view arch) {
  const std::string_view name = name_of(target);
  if (is_amd(target)) return name == arch;
  const int built = capability_of(name);
  const int actual = capability_of(arch);
  if (target == Target::compute_90) return actual >= built;
  return name.ends_with('a') ? actual == built : actual / 10 == built / 10 && actual >= built;
}

}  // namespace

std::vector<Image> images_for(std::string_view arch, std::span<const Image> images) {
  std::vector<Image> fitting;
  for (const Image& image : images) {
    if (runs_on(image.target, arch)) fitting.push_back(image);
  }
  std::ranges::sort(fitting, std::greater{}, [](const Image& image) {
    return image.target == Target::compute_90 ? 0 : capability_of(name_of(image.target));
  });
  return fitting;
}

}  // namespace rooftile::probe::gpu
