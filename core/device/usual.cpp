// The bands are our own choice around these sources:
//   gpu-benches     github.com/RRZE-HPC/gpu-benches @1038c5d
//   roofline        the roofline.csv files of ROCm/rocprofiler-compute and HGLiu1998/batched_gemm
//   ml-engineering  github.com/stas00/ml-engineering, compute/accelerator
#include "core/device/usual.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/names.hpp"

namespace rooftile {
namespace {

constexpr double kBlend = 0.1;

// gpu-benches' gpu-stream, the best of read, scale and triad: A100 88-96%, V100 96%, H100 PCIe 97%, L40 98%,
// RX 6900 XT 99%.
constexpr UsualShare kDram{.low = 0.87, .usual = 0.93, .high = 1.02};
// gpu-stream: MI300X 79%, MI210 86%. roofline: 80% and 85%.
constexpr UsualShare kInstinctDram{.low = 0.77, .usual = 0.82, .high = 0.95};
// Cards boost past the clock at which their datasheet holds. A100 fp32 97% (gpu-benches' gpu-roofline);
// wgmma 95% (Luo et al., arXiv 2501.12084, as others cite it).
constexpr UsualShare kArithmetic{.low = 0.87, .usual = 0.95, .high = 1.2};
// A graphics card's clock is its maker's choice, from the rated boost to a third above it. A profile's
// `clock_hz` may lie anywhere between. An RTX 4080 reached 108% of its rating
// (github.com/ReinForce-II/mmapeak/pull/5). Radeon is assumed.
constexpr UsualShare kGraphicsArithmetic{.low = 0.8, .usual = 0.95, .high = 1.35};
// roofline on an MI210: 91-94%.
constexpr UsualShare kCdna2Matrix{.low = 0.85, .usual = 0.92, .high = 1.05};
// From CDNA 3 on, the power limit lowers the clock under a full load. roofline on an MI300X: fp16 70%,
// fp8 71%, fp64 87%. Under a real GEMM it holds 57-60% of its clock (ml-engineering). Later cards are
// assumed.
constexpr UsualShare kCdna3Matrix{.low = 0.57, .usual = 0.70, .high = 1.0};
// Whether the datasheet or a kernel counts on packed or dual-issue instructions is a factor of two.
// roofline, fp32: 78% and 93%.
constexpr UsualShare kAmdVector{.low = 0.45, .usual = 0.85, .high = 2.1};

bool is_vector_peak(FigureId figure) { return name_of(figure).starts_with("vector_"); }

bool is_graphics_chip(const Architecture& arch) {
  return arch.best_unit == MathUnit::mma && !arch.is_sm(70, 70) && !arch.is_sm(80, 80);
}

// Random operands take a card to its power limit, and the clock that it then holds goes as the root of its
// watts for each TFLOP/s of its 16-bit peak. This is the least share that a healthy card reaches at one watt
// for each. The floors that it gives for 16-bit types, and the best real GEMMs (ml-engineering):
//   A100 SXM 84% and 87%; A100 PCIe 80 GB 73% and 81%; H100 SXM and H200 75% and 80% (71-73% in fp8);
//   B200 69% and 78%; GB200 71% and 73%; L40S 54% and 76% (its timings in docs/accuracy.md).
// The other cards are assumed.
double share_at_one_watt(const Architecture& arch) {
  if (arch.best_unit == MathUnit::tcgen05) return 1.03;
  if (arch.best_unit == MathUnit::wgmma) return 0.89;
  return arch.is_sm(80, 80) ? 0.74 : 0.55;
}

// Absent where power does not hold this unit back. AMD's bands have the loss in them.
std::optional<double> power_limited_share(const Device& device, const Architecture& arch, FigureId figure) {
  constexpr double kNarrowShare = 0.92;  // Narrower types switch more bits a cycle.
  const auto watts = device.value(FigureId::power_watts);
  const auto peak = device.value(FigureId::matrix_fp16_ops_per_s);
  if (!watts || !peak || arch.vendor != Vendor::nvidia || !is_arithmetic_peak(figure)) return std::nullopt;
  if (is_vector_peak(figure) && !is_graphics_chip(arch)) return std::nullopt;
  const bool narrow = figure >= FigureId::matrix_fp8_ops_per_s && figure <= FigureId::matrix_int4_ops_per_s;
  return share_at_one_watt(arch) * std::sqrt(*watts / (*peak / 1e12)) * (narrow ? kNarrowShare : 1);
}

}  // namespace

double UsualShare::pace(double share) const {
  if (share >= low && share <= high) return 1;
  const double edge = share < low ? low : high;
  const double joined = edge * (share < low ? 1 - kBlend : 1 + kBlend);
  const double beyond = (share - edge) / (joined - edge);
  return beyond >= 1 ? share / usual : 1 + (beyond * ((joined / usual) - 1));
}

std::optional<UsualShare> usual_share(const Architecture& arch, FigureId figure) {
  const bool instinct = arch.best_unit == MathUnit::mfma || arch.is_gfx(0x1250);
  if (figure == FigureId::dram_bytes_per_s) return instinct ? kInstinctDram : kDram;
  if (!is_arithmetic_peak(figure)) return std::nullopt;
  if (arch.vendor == Vendor::nvidia) return is_graphics_chip(arch) ? kGraphicsArithmetic : kArithmetic;
  if (is_vector_peak(figure)) return kAmdVector;
  if (instinct) return arch.version < 0x940 ? kCdna2Matrix : kCdna3Matrix;
  return kGraphicsArithmetic;
}

std::optional<UsualShare> usual_share(const Device& device, FigureId figure) {
  constexpr double kBareLoopGain = 0.1;  // A bare loop draws less than a real GEMM, which sets `low`.
  const auto arch = parse_architecture(device.arch);
  auto share = arch ? usual_share(*arch, figure) : std::nullopt;
  const auto limited = share ? power_limited_share(device, *arch, figure) : std::nullopt;
  if (limited && *limited < share->low) {
    share->low = *limited;
    share->usual = std::min(share->usual, *limited + kBareLoopGain);
  }
  return share;
}

double attainable_share(const Device& device, DType type) {
  const auto figure = figure_of({.kind = MeasurementKind::matrix, .dtype = type});
  const auto share = figure && device.value(*figure) ? usual_share(device, *figure) : std::nullopt;
  return share && share->usual < kCdna2Matrix.usual ? share->usual : 1;
}

std::optional<FigureId> figure_of(const Measurement& measurement) {
  const bool matrix = measurement.kind == MeasurementKind::matrix;
  if (!measurement.dtype || (!matrix && measurement.kind != MeasurementKind::compute)) return std::nullopt;
  const bool narrow = matrix && measurement.acc_dtype && bits_of(*measurement.acc_dtype) < 32;
  return find_name<FigureId>(fmt::format("{}_{}{}_ops_per_s", matrix ? "matrix" : "vector",
                                         name_of(*measurement.dtype), narrow ? "_acc16" : ""));
}

}  // namespace rooftile
