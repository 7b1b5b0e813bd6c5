// What a kernel family knows: which configs exist, and what each takes from an SM.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ops/gemm/config.hpp"
#include "core/ops/gemm/problem.hpp"

namespace rooftile {

// A persistent kernel walks many tiles in one flattened loop. A TMA kernel loads and stores through
// descriptors.
enum class KernelForm : std::uint8_t { plain, persistent, tma, persistent_tma };
constexpr auto enum_names(KernelForm /*tag*/) {
  return name_list("plain", "persistent", "tma", "persistent_tma");
}

struct Release {
  int major_number = 3;
  int minor_number = 6;

  auto operator<=>(const Release&) const = default;
};

// How the user's own kernel is written. All but the reserved bytes concern Triton alone.
struct KernelOptions {
  Release triton_release;
  KernelForm form = KernelForm::plain;
  std::optional<bool> divisible_by_16;     // Of sizes and strides. If not given, it follows from the shape.
  std::int32_t reserved_shared_bytes = 0;  // For the user's epilogue.

  bool operator==(const KernelOptions&) const = default;

  [[nodiscard]] bool is_persistent() const {
    return form == KernelForm::persistent || form == KernelForm::persistent_tma;
  }
  [[nodiscard]] bool uses_tma() const {
    return form == KernelForm::tma || form == KernelForm::persistent_tma;
  }
};

// A validated problem on a GPU. A short-lived view: it owns nothing.
struct Job {
  const Gpu& gpu;
  const Problem& problem;
  const KernelOptions& kernel;
};

// What one thread block takes. Computed for every candidate, so it holds no strings of its own.
struct Resources {
  std::int64_t shared_bytes = 0;  // The kernel's own, without KernelOptions::reserved_shared_bytes.
  // Where the rule is not known to be exact, the real size lies within this much below and above.
  std::int32_t shared_doubt_below = 0;
  std::int32_t shared_doubt_above = 0;
  std::int32_t tensor_memory_columns = 0;
  std::int32_t threads = 0;
  // 32-bit registers that a multiplying thread would like, and what the block's size lets it have.
  std::int32_t registers = 0;
  std::int32_t register_limit = 0;
  // How the multiplying warps divide the tile.
  std::int16_t warps_m = 1;
  std::int16_t warps_n = 1;
  // The stages in effect: 1 where the compiler gives up pipelining.
  std::int16_t pipeline_stages = 1;
  // Elements of which each tensor's contiguous dimension must be a multiple.
  std::int16_t a_alignment = 1;
  std::int16_t b_alignment = 1;
  std::int16_t c_alignment = 1;
  MathUnit unit = MathUnit::mma;
  // A rule of the family that the config breaks, as a clause in static storage that gives the way out too:
  // "tile sides must be powers of two from 16 up". Null if it breaks none.
  const char* broken_rule = nullptr;
};

struct FamilyRules {
  // Fails, with the way out, if the family has no kernels for this GPU or these types.
  Result<void> (*check_support)(const Job& job);

  // Appends the distinct, complete configs worth weighing. It need not leave out those that do not fit.
  void (*list)(const Job& job, std::vector<Config>& configs);

  // Replaces each zero with the family's choice, given the other parameters.
  Config (*complete)(const Job& job, Config config);

  // Takes any complete config, however absurd, on any GPU, even where `check_support` fails.
  Resources (*resources)(const Job& job, const Config& config);
};

const FamilyRules& rules_of(Family family);

// "3.6", or "3.6.0"
Result<Release> parse_release(std::string_view text);
std::string release_text(Release release);

}  // namespace rooftile
