#include "core/diagnose/features.hpp"

#include <fmt/format.h>

#include <vector>

namespace rooftile {
namespace {

bool is_sm(const Hardware& hardware, int first, int last) {
  return hardware.arch && hardware.arch->is_sm(first, last);
}

bool is_gfx(const Hardware& hardware, int first, int last) {
  return hardware.is_amd() && hardware.arch && hardware.arch->version >= first &&
         hardware.arch->version <= last;
}

constexpr int kAnyLater = 0xffff;

// By the device's peaks where they are known, and otherwise by what all cards of its architecture have.
bool multiplies(const Hardware& hardware, DType type) {
  if (hardware.gpu) return hardware.gpu->matrix_ops_per_cycle[type].has_value();
  if (type == DType::bf16) return is_sm(hardware, 80, kAnyLater) || is_gfx(hardware, 0x90a, 0x950);
  if (type == DType::tf32) return is_sm(hardware, 80, kAnyLater);
  if (type == DType::fp8) return is_sm(hardware, 89, kAnyLater) || is_gfx(hardware, 0x940, 0x950);
  return type == DType::fp16;
}

}  // namespace

std::string how_to_prefetch(const Hardware& hardware) {
  if (hardware.arch && hardware.arch->has_tma) {
    return "Keep more bytes in flight: load tiles with TMA, two or more stages ahead of the math.";
  }
  if (is_sm(hardware, 80, 89)) {
    return "Keep more bytes in flight: load tiles with cp.async, in a pipeline of 3 or 4 stages.";
  }
  if (hardware.is_amd() && hardware.arch && hardware.arch->has_async_copy) {
    return "Keep more bytes in flight: load straight into LDS, double-buffered, and wait for each load as "
           "late as you can.";
  }
  return "Keep more bytes in flight: load the next tile into registers while this one is computed.";
}

std::string how_to_feed_matrix_units(const Hardware& hardware) {
  if (!hardware.arch || is_gfx(hardware, 0x1000, 0x10ff)) {
    return "Choose tile sides that are multiples of 16, so that no matrix instruction works on padding.";
  }
  switch (hardware.arch->best_unit) {
    case MathUnit::wgmma:
      return "Use WGMMA on tiles of 64 rows a warp group and 128 to 256 columns; mma.sync cannot reach this "
             "GPU's peak.";
    case MathUnit::tcgen05:
      return "Use tcgen05 with accumulators in tensor memory, on 128-row tiles paired across two SMs; "
             "smaller tiles leave part of the unit idle.";
    case MathUnit::mfma:
      return "Shape tiles for MFMA: multiples of the 16x16 instruction, with the deepest k that the type "
             "has, and at least 64x64 a wavefront.";
    case MathUnit::wmma:
      return "Shape tiles for WMMA: multiples of 16x16, with several accumulators a wavefront.";
    default:
      return "Shape tiles for the tensor cores' mma.sync: about 64x64 a warp, with sizes that are multiples "
             "of 16.";
  }
}

std::string how_to_size_for_matrix_units(const Hardware& hardware) {
  constexpr EnumArray<MathUnit, std::string_view> kUnits{
      {"matrix", "mma.sync", "WGMMA", "tcgen05", "MFMA", "WMMA"}};
  return fmt::format("Keep m, n and k multiples of 128, so that no {} instruction works on padding.",
                     kUnits[hardware.arch ? hardware.arch->best_unit : MathUnit::vector]);
}

std::optional<std::string> how_to_narrow_types(const Hardware& hardware, std::optional<DType> in_use) {
  std::vector<std::string> types;
  for (const DType type : {DType::tf32, DType::bf16, DType::fp16, DType::fp8, DType::fp4}) {
    // tf32 is stored as fp32, and multiplied with fewer bits.
    const bool is_narrower = !in_use || in_use == DType::fp32 || bits_of(type) < bits_of(*in_use);
    if (is_narrower && multiplies(hardware, type)) types.emplace_back(name_of(type));
  }
  if (types.empty()) return std::nullopt;
  return fmt::format("Use the narrowest operands that accuracy allows ({}), and keep fp32 accumulators.",
                     join_choices(types));
}

std::string how_to_vectorise(const Hardware& hardware) {
  return fmt::format(
      "Load and store 16 aligned bytes a thread{}, with neighbouring threads on neighbouring "
      "addresses.",
      is_gfx(hardware, 0x900, 0x9ff) ? " (global_load_dwordx4)" : "");
}

std::string how_to_share_tiles(const Hardware& hardware) {
  if (is_sm(hardware, 90, 119)) {
    return "Pair blocks in a cluster, and multicast the tile that they share, so that L2 serves it once.";
  }
  if (is_gfx(hardware, 0x940, 0x950)) {
    return "Remap workgroup ids so that neighbouring tiles run on one XCD: each XCD has an L2 of its own.";
  }
  return fmt::format("Order the {}s in groups, so that those which run together read the same data.",
                     hardware.block());
}

std::string how_to_cut_registers(const Hardware& hardware) {
  std::string_view cap = "the compiler's launch bounds";
  if (hardware.is_nvidia()) cap = "__launch_bounds__ or Triton's maxnreg";
  if (hardware.is_amd()) cap = "__launch_bounds__ or Triton's waves_per_eu";
  return fmt::format(
      "Use fewer registers: a smaller tile a thread, less unrolling, or a cap through {}. Stop "
      "if it spills.",
      cap);
}

std::string how_to_replay_launches(const Hardware& hardware) {
  std::string_view graph = "graph";
  if (hardware.vendor) graph = hardware.is_amd() ? "HIP graph" : "CUDA graph";
  return fmt::format(
      "Capture the sequence of launches in a {} and replay it (in PyTorch, torch.compile with "
      "mode=\"reduce-overhead\").",
      graph);
}

std::string how_to_tune_library(const Hardware& hardware) {
  std::string_view tuner = "the library's own tuner";
  if (hardware.is_amd()) tuner = "PYTORCH_TUNABLEOP_ENABLED=1 or hipblaslt-bench";
  if (hardware.is_nvidia()) tuner = "cuBLASLt's list of algorithms";
  return fmt::format(
      "This is a library's kernel. Have the library time its other kernels for this shape ({}), or let "
      "torch.compile's max-autotune try another back end.",
      tuner);
}

std::string counter_command(const Hardware& hardware, std::string_view filter) {
  const auto option = [&](std::string_view text) {
    return filter.empty() ? "" : fmt::format(" {}{}", text, filter);
  };
  if (hardware.is_nvidia()) {
    return fmt::format(
        "ncu --set full{} --launch-count 5 --csv --page raw --log-file counters.csv ./your_app",
        option("--kernel-name-base demangled --kernel-name regex:"));
  }
  // rocprof-compute is for the Instinct cards. Radeon cards have no counter of how busy their ALUs are.
  if (is_gfx(hardware, 0x1000, 0x124f)) {
    return fmt::format(
        "rocprofv3 --pmc FETCH_SIZE OccupancyPercent{} --output-format csv -d counters -- ./your_app",
        option("--kernel-include-regex "));
  }
  if (hardware.is_amd()) {
    return fmt::format("rocprof-compute profile --name counters{} -- ./your_app", option("--kernel "));
  }
  return {};
}

}  // namespace rooftile
