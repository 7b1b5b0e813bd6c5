#include <fmt/format.h>

#include "core/base/text.hpp"
#include "rooftile/model/prediction.hpp"

namespace rooftile {

std::string_view evidence_text(Evidence evidence) {
  constexpr EnumArray<Evidence, std::string_view> kTexts{
      {"calibrated", "timed on this GPU", "timed on a sibling", "physics alone"}};
  return kTexts[evidence];
}

Evidence Basis::evidence() const {
  if (kind == Kind::timed) return Evidence::this_gpu;
  if (kind == Kind::calibrated) return Evidence::calibration;
  return kind == Kind::sibling || kind == Kind::other_figures ? Evidence::sibling : Evidence::physics;
}

std::string Basis::text() const {
  switch (kind) {
    case Kind::none:
      break;
    case Kind::timed:
      return fmt::format("Timed on this GPU: {} kernels like this were timed on the {}.", family, gpu);
    case Kind::calibrated:
      return fmt::format("Calibrated on {} of your own, which surround this one.",
                         count_of(calibration_timings, "timing"));
    case Kind::outside_calibration:
      return fmt::format("Physics alone: this lies outside the {} that you calibrated on.",
                         count_of(calibration_timings, "timing"));
    case Kind::sibling:
      return fmt::format(
          "Timed on a sibling: {} kernels like this were timed on the {}, which has the "
          "architecture of the {}.",
          family, timed_gpu, gpu);
    case Kind::other_figures:
      return fmt::format(
          "Timed on a sibling: the {} was timed with other SMs, clock or bandwidth than these.", gpu);
    case Kind::untimed_family:
      return fmt::format("Physics alone: no {} kernel was timed on any GPU.", family);
    case Kind::other_family:
      return fmt::format(
          "Physics alone: no {} kernel was timed, so the parameters are those of {} on the {}.", family,
          timed_family, timed_gpu);
    case Kind::other_gpu:
      return fmt::format("Physics alone: the nearest {} timings are of the {}, which is unlike the {}.",
                         family, timed_gpu, gpu);
    case Kind::untimed_variant:
      return fmt::format("Physics alone: the {} timings on the {} do not cover {}.", family, timed_gpu,
                         untimed_variant);
    case Kind::untimed_kind:
      return fmt::format(
          "Physics alone: no timed {} kernel was fast with such {}, so the time includes a penalty "
          "of {:.0f}%.",
          family, untimed_kind, 100 * untimed_penalty);
    case Kind::outside_timed_range:
      return fmt::format("Physics alone: this config or shape is far from those timed for {} on the {}.",
                         family, timed_gpu);
    case Kind::unknown_interconnect:
      return fmt::format(
          "Physics alone: the interconnect of the {} is not known, so this is for PCIe 4.0 x16.", gpu);
    case Kind::closed_form:
      return "Physics alone: the closed form is not fitted to timings, and leaves out DRAM, latency and the "
             "launch.";
    case Kind::cannot_launch:
      return "Physics alone: this config cannot launch, so it is timed as if it could.";
    case Kind::outside_family:
      return "Physics alone: this kernel is timed as if it were one of the family's.";
  }
  return "";
}

}  // namespace rooftile
