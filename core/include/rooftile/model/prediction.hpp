// What a model says about one config.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rooftile/base/names.hpp"

namespace rooftile {

enum class ModelKind : std::uint8_t { physical, closed_form };
constexpr auto enum_names(ModelKind /*tag*/) { return name_list("physical", "closed-form"); }

enum class Limiter : std::uint8_t {
  matrix,
  shared_memory,
  l2,
  dram,
  latency,
  spills,
  waves,
  launch,
  interconnect
};
constexpr auto enum_names(Limiter /*tag*/) {
  return name_list("matrix", "shared_memory", "l2", "dram", "latency", "spills", "waves", "launch",
                   "interconnect");
}

struct Breakdown {
  // The time that each would take alone, with the work spread evenly over the SMs. They overlap.
  double matrix_s = 0;
  double shared_memory_s = 0;
  double l2_s = 0;
  double dram_s = 0;
  double latency_s = 0;
  double spills_s = 0;

  // These add up to the predicted time.
  double main_loop_s = 0;  // What the terms above come to together.
  double epilogue_s = 0;   // Prologue and epilogue: filling the pipeline, and storing the results.
  double wave_loss_s = 0;  // SMs that stand idle while others finish.
  double launch_s = 0;     // The same for every kernel on a GPU.
  // The learned term, which may be negative, and the penalty on an untimed kind of kernel.
  double correction_s = 0;

  double quantise_s = 0;  // Of `epilogue_s`, the kernel that first quantises A.
};

struct Waves {
  std::int64_t tiles_m = 0;  // Of one matrix.
  std::int64_t tiles_n = 0;
  std::int64_t blocks = 0;  // Of the whole launch.
  int usable_sms = 0;       // Fewer than the GPU's where clusters strand some.
  int blocks_per_sm = 0;    // Resident at once.
  std::int64_t count = 0;   // Of usable_sms * blocks_per_sm blocks each.
  double filled_fraction = 0;
  double useful_fraction = 0;  // Of the tiles' arithmetic; the rest is padding.
};

// The closed form's terms for one block.
struct BlockCycles {
  double compute = 0;
  double l1 = 0;
  double l2 = 0;
};

// What a time and its range rest on.
enum class Evidence : std::uint8_t {
  calibration,  // The user's own timings.
  this_gpu,     // Timings of kernels like it, on this GPU.
  sibling,      // The same, on another GPU of its architecture.
  physics,      // The physical model, with parameters from other GPUs or kernels.
};
constexpr auto enum_names(Evidence /*tag*/) {
  return name_list("calibration", "this_gpu", "sibling", "physics");
}

// "timed on a sibling"
std::string_view evidence_text(Evidence evidence);

// The same in full.
struct Basis {
  enum class Kind : std::uint8_t {
    none,
    timed,
    calibrated,
    outside_calibration,
    sibling,
    other_figures,  // The timed GPU, with other SMs, clock or bandwidth.
    // The rest are physics alone.
    untimed_family,
    other_family,
    other_gpu,
    untimed_variant,
    untimed_kind,  // No kernel of its kind was seen to be fast, so its time includes a penalty.
    outside_timed_range,
    unknown_interconnect,
    closed_form,
    cannot_launch,
    outside_family,  // It ran, though the family's rules would not build it.
  };

  Kind kind = Kind::none;
  std::string family, gpu;
  std::string timed_family, timed_gpu;  // Of the nearest timings, if there are any.
  std::string_view untimed_variant;     // Static text: "fp16 accumulators".
  std::string_view untimed_kind;        // Static text: "warps".
  double untimed_penalty = 0;           // The fraction of the time that was added for that.
  std::int64_t calibration_timings = 0;

  [[nodiscard]] bool empty() const { return kind == Kind::none; }
  [[nodiscard]] Evidence evidence() const;
  [[nodiscard]] std::string text() const;  // A sentence.
};

struct Prediction {
  double seconds = 0;
  double cycles = 0;
  // Four measurements in five fall in this range.
  double low_s = 0;
  double high_s = 0;
  bool validated = false;  // Its evidence is `this_gpu`.
  Basis basis;
  Limiter limiter = Limiter::matrix;
  Breakdown breakdown;
  Waves waves;
  std::optional<double> dram_bytes;         // Physical model only.
  std::optional<BlockCycles> block_cycles;  // Closed form only.
};

}  // namespace rooftile
