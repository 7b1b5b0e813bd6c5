// One way to tile a GEMM. Tiles are per thread block, and in the problem's row-major sense.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rooftile/base/names.hpp"
#include "rooftile/base/result.hpp"

namespace rooftile {

// `library` is a well-tuned vendor library, whose tile is not known.
enum class Family : std::uint8_t { triton, cutlass2, cutlass3, deepgemm, ck, tensile, library };
constexpr auto enum_names(Family /*tag*/) {
  return name_list("triton", "cutlass2", "cutlass3", "deepgemm", "ck", "tensile", "library");
}

enum class Mainloop : std::uint8_t {
  plain,  // Every warp both loads and multiplies.
  // CUTLASS 3 and DeepGEMM: producer warps load for the others.
  warpspecialized,
  pingpong,     // Two consumer warp groups on alternate tiles; persistent.
  cooperative,  // Two consumer warp groups on halves of one tile; persistent.
  one_sm,       // tcgen05.
  two_sm,       // tcgen05 across a pair of blocks, so the instruction's tile is 2 * block_m tall.
  // CK-Tile's pipelines.
  compv3,
  compv4,
  mem,
};

// Its text is that of CUTLASS's kernel names ("stream_k_warpspecialized_cooperative_epi_tma", "2sm") or CK's
// ("mem_cshuffle_interwave"); the default's is empty.
struct Schedule {
  Mainloop mainloop = Mainloop::plain;
  bool staged_epilogue = false;  // C leaves through shared memory: CUTLASS's epi_tma, CK's cshuffle.
  bool cp_async = false;         // CUTLASS 3 loading without TMA.
  bool stream_k = false;
  bool interwave = false;   // CK's scheduler.
  bool persistent = false;  // CK's trait.
  bool swap_ab = false;     // The kernel computes C's transpose, so block_n is the instruction's m.

  auto operator<=>(const Schedule&) const = default;
};

// The matrix instruction's shape, where the family lets a kernel choose it; otherwise zeros.
struct Instruction {
  std::uint8_t m = 0;
  std::uint8_t n = 0;
  std::uint8_t k = 0;

  auto operator<=>(const Instruction&) const = default;
};

inline constexpr std::int16_t kDefaultGroupM = 8;

// A zero means "not given": the family puts in its default.
struct Config {
  std::int16_t block_m = 0;
  std::int16_t block_n = 0;
  std::int16_t block_k = 0;
  std::int16_t stages = 0;
  std::int16_t warps = 0;  // Warps per block, producers included.
  std::int16_t cluster_m = 0;
  std::int16_t cluster_n = 0;
  std::int16_t split_k = 0;
  std::int16_t group_m = 0;  // Rows of tiles that are walked together.
  Schedule schedule;
  Instruction instruction;

  auto operator<=>(const Config&) const = default;
};

// Checks that each number is from zero to the most that `parse_pins` takes.
Result<void> validate(const Config& config);

struct Timed {
  Config config;
  double seconds = 0;
};

enum class Parameter : std::uint8_t {
  block_m,
  block_n,
  block_k,
  stages,
  warps,
  cluster_m,
  cluster_n,
  split_k,
  group_m,
  schedule,
  instruction,
};
constexpr auto enum_names(Parameter /*tag*/) {
  return name_list("block_m", "block_n", "block_k", "stages", "warps", "cluster_m", "cluster_n", "split_k",
                   "group_m", "schedule", "instruction");
}

// The field behind a numeric parameter; null for `schedule` and `instruction`.
constexpr std::int16_t Config::* field_of(Parameter parameter) {
  constexpr EnumArray<Parameter, std::int16_t Config::*> kFields{
      {&Config::block_m, &Config::block_n, &Config::block_k, &Config::stages, &Config::warps,
       &Config::cluster_m, &Config::cluster_n, &Config::split_k, &Config::group_m, nullptr, nullptr}};
  return kFields[parameter];
}

// Some parameters with their values: what a user pins, or the cells that a row of a table gives.
struct Pins {
  Config values;
  EnumArray<Parameter, bool> given;
  // They are a whole `triton.Config`, so what is not given takes Triton's default and is not left open.
  bool whole = false;
  // They are a profiled kernel's, so it launches, whatever the family's rules say of it.
  bool ran = false;

  bool operator==(const Pins&) const = default;

  [[nodiscard]] bool empty() const { return given == EnumArray<Parameter, bool>{}; }

  // Pins a numeric parameter.
  void set(Parameter parameter, int value) {
    values.*field_of(parameter) = static_cast<std::int16_t>(value);
    given[parameter] = true;
  }
};

// Reads "NAME=VALUE" pairs, apart by commas or spaces, into `pins`. A bare "128x256x64" sets the tile, and
// "cluster=2x1" both cluster sizes. A pasted `triton.Config(...)` or `config_text` reads too. The word
// "ran" marks a kernel that was seen to run.
Result<Pins> parse_pins(std::string_view text, Pins pins = {});

std::string parameter_text(const Config& config, Parameter parameter);
std::string schedule_text(const Schedule& schedule);

// "128x256x64"
std::string tile_text(const Config& config);

// "128x256x64 at 3 stages, 8 warps, cluster 2x1": what is at its default is left out.
std::string config_text(const Config& config);

}  // namespace rooftile
