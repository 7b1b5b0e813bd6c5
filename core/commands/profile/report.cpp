#include "core/commands/profile/report.hpp"

#include "core/commands/report_parts.hpp"
#include "core/device/curve.hpp"
#include "core/device/peaks.hpp"
#include "core/device/probed.hpp"
#include "core/device/profile_json.hpp"
#include "core/device/usual.hpp"

namespace rooftile {
namespace {

struct MemoryCurve {
  Access access;
  CacheState cache;
  std::vector<CurvePoint> points;
};

auto all_curves(std::span<const Measurement> measurements) {
  return json::List{kCount<CacheState> * kCount<Access>, [measurements](std::size_t i) {
                      const Access access = all_of<Access>()[i % kCount<Access>];
                      const CacheState cache = all_of<CacheState>()[i / kCount<Access>];
                      return MemoryCurve{access, cache, memory_curve(measurements, access, cache)};
                    }};
}

constexpr json::Table<CurvePoint> kCurvePointJson{
    "", {{"bytes", [](auto& point) { return point.bytes; }}, {"bytes_per_s", [](auto& point) {
                                                                return point.bytes_per_s;
                                                              }}}};

constexpr json::Table<MemoryCurve> kCurveJson{
    "Curve",
    {{"access", [](auto& curve) { return curve.access; }},
     {"cache", [](auto& curve) { return curve.cache; }},
     {"points", [](auto& curve) -> auto& { return curve.points; }, kCurvePointJson}}};

enum class PeakUnit : std::uint8_t { ops_per_s, bytes_per_s };
constexpr auto enum_names(PeakUnit /*tag*/) { return name_list("ops_per_s", "bytes_per_s"); }

constexpr json::Table<Peak> kPeakJson{
    "Peak",
    {{"figure", [](auto& peak) { return name_of(peak.figure); }},
     {"label", [](auto& peak) { return peak.label; }},
     {"unit",
      [](auto& peak) {
        return is_arithmetic_peak(peak.figure) ? PeakUnit::ops_per_s : PeakUnit::bytes_per_s;
      }},
     {"measured", [](auto& peak) { return peak.measured; }},
     {"lower_bound", [](auto& peak) { return peak.lower_bound; }},
     {"datasheet", [](auto& peak) { return peak.datasheet; }},
     {"share",
      [](auto& peak) {
        return peak.datasheet ? std::optional(peak.measured / *peak.datasheet) : std::nullopt;
      }},
     {"usual_share", [](auto& peak) { return peak.usual_share; }},
     {"standing", [](auto& peak) { return peak.standing; }}}};

enum class ProcessorKind : std::uint8_t { cpu, gpu };
constexpr auto enum_names(ProcessorKind /*tag*/) { return name_list("cpu", "gpu"); }

struct ProfileView {
  const Profile& profile;
  const std::string& command_line;
  Device effective = effective_device(profile);

  [[nodiscard]] std::optional<std::string> cannot_rank() const {
    const auto gpu = describe_gpu(effective);
    return gpu ? std::nullopt : std::optional(gpu.error().message);
  }

  // Those that the measurements moved.
  [[nodiscard]] auto model_figures() const {
    return json::by_name<FigureId>([this](FigureId id) {
      return json::omit_null(effective.value(id) != profile.device.value(id) ? effective.value(id)
                                                                             : std::nullopt);
    });
  }
};

constexpr json::Table<ProfileView> kProfileReportJson{
    "ProfileReport",
    {{json::kInline, kVersionsJson},
     {"kind",
      [](auto& view) { return view.profile.device.is_cpu() ? ProcessorKind::cpu : ProcessorKind::gpu; }},
     {"cannot_rank", [](auto& view) { return view.cannot_rank(); }},
     {"summary", [](auto& view) { return health_summary(view.profile); }},
     {"warnings", [](auto& view) { return measurement_warnings(view.profile.measurements); }},
     {"profile", [](auto& view) -> auto& { return view.profile; }, kProfileJson},
     {"peaks", [](auto& view) { return measured_peaks(view.profile); }, kPeakJson},
     {"curves", [](auto& view) { return all_curves(view.profile.measurements); }, kCurveJson},
     {"model_figures", [](auto& view) { return view.model_figures(); }},
     {"command", [](auto& view) { return view.command_line; }}}};

struct NoProbe {
  std::string reason = "WebAssembly cannot reach a GPU driver, or time a device reliably.";

  [[nodiscard]] auto measurements() const {
    return json::List{kCount<MeasurementKind>, [this](std::size_t i) {
                        return Measurement{.kind = all_of<MeasurementKind>()[i],
                                           .status = MeasurementStatus::unsupported,
                                           .reason = reason};
                      }};
  }
};

constexpr json::Table<NoProbe> kProbeReportJson{
    "ProbeReport",
    {{json::kInline, kVersionsJson},
     {"answer",
      [](auto& probe) {
        return probe.reason + " Run the probe on the machine itself, and open the profile here.";
      }},
     {"measurements", [](auto& probe) { return probe.measurements(); }, kMeasurementJson},
     {"curves", [](auto&) { return all_curves({}); }, kCurveJson},
     {"command", [](auto&) { return std::string_view("rooftile probe -o profile.json"); }}}};

}  // namespace

std::string profile_report_json(const Profile& profile, const std::string& command_line) {
  return kProfileReportJson.text({profile, command_line}, JsonLayout::compact);
}

std::string no_probe_json() { return kProbeReportJson.text({}, JsonLayout::compact); }

std::vector<CommandReport> profile_reports() {
  return {{"profile", &kProfileReportJson}, {"probe", &kProbeReportJson}};
}

}  // namespace rooftile
