#include "core/device/usual.hpp"

#include <fmt/format.h>

#include "core/base/names.hpp"

namespace rooftile {
namespace {

constexpr double kBlend = 0.1;

constexpr UsualShare kDram{.low = 0.87, .usual = 0.93, .high = 1.02};
constexpr UsualShare kInstinctDram{.low = 0.77, .usual = 0.82, .high = 0.95};
// Cards boost past the clock at which their datasheet holds, and graphics cards by up to a third.
constexpr UsualShare kArithmetic{.low = 0.87, .usual = 0.95, .high = 1.2};
constexpr UsualShare kGraphicsArithmetic{.low = 0.87, .usual = 0.95, .high = 1.35};
// Random operands take these to their power limit. A bare loop draws less than a real GEMM, which sets `low`.
constexpr UsualShare kHopperMatrix{.low = 0.84, .usual = 0.95, .high = 1.2};
constexpr UsualShare kBlackwellMatrix{.low = 0.75, .usual = 0.95, .high = 1.2};
constexpr UsualShare kCdna2Matrix{.low = 0.85, .usual = 0.92, .high = 1.05};
// From CDNA 3 on, the power limit lowers the clock under a full load.
constexpr UsualShare kCdna3Matrix{.low = 0.57, .usual = 0.70, .high = 1.0};
// Whether the datasheet or a kernel counts on packed or dual-issue instructions is a factor of two.
constexpr UsualShare kAmdVector{.low = 0.45, .usual = 0.85, .high = 2.1};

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
  const bool vector = name_of(figure).starts_with("vector_");
  if (arch.vendor == Vendor::amd && vector) return kAmdVector;
  if (instinct) return arch.version < 0x940 ? kCdna2Matrix : kCdna3Matrix;
  if (arch.best_unit == MathUnit::wgmma) return vector ? kArithmetic : kHopperMatrix;
  if (arch.best_unit == MathUnit::tcgen05) return vector ? kArithmetic : kBlackwellMatrix;
  return arch.is_sm(70, 70) || arch.is_sm(80, 80) ? kArithmetic : kGraphicsArithmetic;
}

std::optional<FigureId> figure_of(const Measurement& measurement) {
  const bool matrix = measurement.kind == MeasurementKind::matrix;
  if (!measurement.dtype || (!matrix && measurement.kind != MeasurementKind::compute)) return std::nullopt;
  const bool narrow = matrix && measurement.acc_dtype && bits_of(*measurement.acc_dtype) < 32;
  return find_name<FigureId>(fmt::format("{}_{}{}_ops_per_s", matrix ? "matrix" : "vector",
                                         name_of(*measurement.dtype), narrow ? "_acc16" : ""));
}

}  // namespace rooftile
