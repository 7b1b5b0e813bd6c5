// What a kernel family knows: which configs exist, and what each takes from an SM.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/ops/gemm/launch_set.hpp"
#include "rooftile/device/gpu.hpp"
#include "rooftile/ops/gemm/request.hpp"

namespace rooftile {

// A validated problem on a GPU. A short-lived view: it owns nothing.
struct GemmDesc {
  const Gpu& gpu;
  const Problem& problem;
  const KernelOptions& kernel;
};

// What one thread block takes. Computed for every candidate, so it holds no strings of its own.
struct Resources {
  std::int64_t shared_bytes = 0;  // The kernel's own, without KernelOptions::reserved_shared_bytes.
  // Where the shared-memory rule is not exact, the real size lies within this many bytes below and above.
  std::int32_t shared_error_below = 0;
  std::int32_t shared_error_above = 0;
  std::int32_t tensor_memory_columns = 0;
  std::int32_t threads = 0;
  // 32-bit registers that an MMA thread needs to avoid spills, and the most that the block size allows.
  std::int32_t registers = 0;
  std::int32_t register_limit = 0;
  // The grid of MMA warps over the tile.
  std::int16_t warps_m = 1;
  std::int16_t warps_n = 1;
  // The stages in effect: 1 where the compiler gives up pipelining.
  std::int16_t pipeline_stages = 1;
  // Elements of which each tensor's contiguous dimension must be a multiple.
  std::int16_t a_alignment = 1;
  std::int16_t b_alignment = 1;
  std::int16_t c_alignment = 1;
  MathUnit unit = MathUnit::mma;
  bool stands_in = false;  // For a library's kernel, whose tile is unknown.
  // A rule of the family that the config breaks, as a clause in static storage that gives the way out too:
  // "tile sides must be powers of two from 16 up". Null if it breaks none.
  const char* broken_rule = nullptr;
};

// A family's list in two parts, so that the first can be kept for a whole size class.
struct KernelLister {
  // Appends the kernels that any problem of the class may weigh. Of its launch, a kernel's resources depend
  // only on whether it splits k.
  void (*kernels)(const GemmDesc& desc, std::vector<FamilyKernel>& kernels);

  // Writes, for each kernel, its launches that are worth weighing for this problem. They are `allowed` ones,
  // and each set starts empty.
  void (*launches)(const GemmDesc& desc, std::span<const FamilyKernel> kernels,
                   std::span<LaunchSet> launches);

  // Appends those launches of `some` kernels.
  void list(const GemmDesc& desc, std::span<const FamilyKernel> some, std::vector<Config>& configs) const;
  // As FamilyRules::list.
  void list(const GemmDesc& desc, std::vector<Config>& configs) const;
};

struct FamilyRules {
  // Fails, with the way out, if the family has no kernels for this GPU or these types. The message names
  // no other family: `check_support` adds those.
  Result<void> (*supports)(const GemmDesc& desc);

  // Appends the distinct, complete configs worth weighing. It need not leave out those that cannot launch.
  void (*list)(const GemmDesc& desc, std::vector<Config>& configs);

  // Replaces each zero with the family's choice, given the other parameters.
  Config (*complete)(const GemmDesc& desc, Config config);

  // Takes any complete config, however absurd, on any GPU, even where `supports` fails.
  Resources (*resources)(const GemmDesc& desc, const Config& config);

  // What the family launches when left to itself, where `supports` holds. Null if it leaves that to its user.
  std::optional<Config> (*heuristic_pick)(const GemmDesc& desc) = nullptr;

  // The tile is chosen inside a closed library, for each problem. The listed configs then only stand in for
  // its kernels: one is timed, and none is pinned, compared, exported or shown.
  bool chooses_own_tile = false;

  // Of the problem's sizes, a config's defaults and resources depend only on which are 1, and on their
  // alignment up to this many elements. 0 if they depend on more. See size_class.hpp.
  int widest_alignment = 0;

  // What `list` is made of, in a family whose list is long. It needs a `widest_alignment`.
  const KernelLister* lister = nullptr;
};

const FamilyRules& rules_of(Family family);

inline bool has_known_tile(Family family) { return !rules_of(family).chooses_own_tile; }

// What a report shows of a config: nothing, if it only stands in for a library's kernel.
inline std::optional<Config> known_config(Family family, const Config& config) {
  return has_known_tile(family) ? std::optional(config) : std::nullopt;
}

// Checks that the family leaves the choice of a config to its user.
Result<void> check_has_configs(Family family);

// The family of a request that names none. That is Triton, but NVFP4 runs on CUTLASS where that has kernels,
// and on a serving engine's own elsewhere.
Family usual_family(const Gpu& gpu, const Problem& problem);

// CDNA 4 multiplies fp4, but takes only MX's scales.
inline bool multiplies_nvfp4(const Gpu& gpu) { return gpu.supports(DType::fp4) && gpu.arch.name != "gfx950"; }

// Checks that the GPU has a unit for the problem's types.
Result<void> check_types(const Gpu& gpu, const Problem& problem);

// Checks that the family has kernels for the problem on this GPU. The error names the families that do.
Result<void> check_support(const GemmDesc& desc, Family family);

}  // namespace rooftile
