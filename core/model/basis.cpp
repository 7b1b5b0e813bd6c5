#include <fmt/format.h>

#include "core/base/text.hpp"
#include "rooftile/model/prediction.hpp"

namespace rooftile {

std::string Basis::text() const {
  switch (kind) {
    case Kind::none:
      break;
    case Kind::timed:
      return fmt::format("Validated: {} kernels like this were timed on the {}.", family, gpu);
    case Kind::calibrated:
      return fmt::format("Calibrated on {} of your own, which surround this one.",
                         count_of(calibration_timings, "timing"));
    case Kind::outside_calibration:
      return fmt::format("Extrapolating: this lies outside the {} that you calibrated on.",
                         count_of(calibration_timings, "timing"));
    case Kind::untimed_family:
      return fmt::format("Extrapolating: no {} kernel was timed on any GPU.", family);
    case Kind::other_family:
      return fmt::format("Extrapolating: no {} kernel was timed, so this borrows from {} on the {}.", family,
                         timed_family, timed_gpu);
    case Kind::other_gpu:
      return fmt::format("Extrapolating: these {} kernels were timed on the {}, not the {}.", family,
                         timed_gpu, gpu);
    case Kind::other_figures:
      return fmt::format("Extrapolating: the {} was timed with other SMs, clock or bandwidth than these.",
                         gpu);
    case Kind::untimed_variant:
      return fmt::format("Extrapolating: the {} timings on the {} do not cover {}.", family, gpu,
                         untimed_variant);
    case Kind::outside_timed_range:
      return fmt::format("Extrapolating: this config or shape is outside the range timed for {} on the {}.",
                         family, gpu);
    case Kind::closed_form:
      return "Extrapolating: the closed form is not fitted to timings, and leaves out DRAM, latency and the "
             "launch.";
    case Kind::cannot_launch:
      return "Extrapolating: this config cannot launch, so it is timed as if it could.";
    case Kind::outside_family:
      return "Extrapolating: this kernel is timed as if it were one of the family's.";
  }
  return "";
}

}  // namespace rooftile
