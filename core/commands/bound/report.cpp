#include "core/commands/bound/report.hpp"

#include "core/commands/report_parts.hpp"

namespace rooftile {
namespace {

constexpr json::Table<Device> kBoundDeviceJson{"",
                                               {{"id", [](auto& device) { return device.id; }},
                                                {"name", [](auto& device) { return device.name; }},
                                                {"arch", [](auto& device) { return device.arch; }}}};

constexpr json::Table<BoundRequest> kBoundWorkJson{
    "",
    {{"dtype", [](auto& work) { return work.dtype; }},
     {"flops", [](auto& work) { return work.operations; }},
     {"bytes", [](auto& work) { return work.bytes; }},
     {"footprint", [](auto& work) { return work.footprint_bytes.value_or(work.bytes); }},
     {"access", [](auto& work) { return work.access; }},
     {"cache", [](auto& work) { return work.cache; }}}};

constexpr json::Table<BoundReport> kComputeBoundJson{
    "",
    {{"bound_us", [](auto& report) { return us(report.bound.compute->seconds); }},
     {"peak_ops_per_s", [](auto& report) { return report.bound.compute->peak; }},
     {"origin", [](auto& report) { return report.bound.compute->origin; }},
     {"threshold", [](auto& report) { return report.request.compute_threshold; }}}};

constexpr json::Table<BoundReport> kMemoryBoundJson{
    "",
    {{"bound_us", [](auto& report) { return us(report.bound.memory->seconds); }},
     {"peak_bytes_per_s", [](auto& report) { return report.bound.memory->peak; }},
     {"origin", [](auto& report) { return report.bound.memory->origin; }},
     {"threshold", [](auto& report) { return report.request.memory_threshold; }}}};

enum class BoundLimiter : std::uint8_t { compute, memory };
constexpr auto enum_names(BoundLimiter /*tag*/) { return name_list("compute", "memory"); }

std::optional<BoundLimiter> bound_limiter(const Bound& bound) {
  if (!bound.limit_s) return std::nullopt;
  return bound.compute_binds() ? BoundLimiter::compute : BoundLimiter::memory;
}

constexpr json::Table<BoundReport> kBoundReportJson{
    "BoundReport",
    {{json::kInline, kVersionsJson},
     {"device", [](auto& report) -> auto& { return report.device; }, kBoundDeviceJson},
     {"work", [](auto& report) { return report.request; }, kBoundWorkJson},
     {"answer", [](auto& report) { return report.bound.answer; }},
     {"limit_us", [](auto& report) { return us(report.bound.limit_s); }},
     {"limiter", [](auto& report) { return bound_limiter(report.bound); }},
     {"compute", [](auto& report) { return report.bound.compute ? &report : nullptr; }, kComputeBoundJson},
     {"memory", [](auto& report) { return report.bound.memory ? &report : nullptr; }, kMemoryBoundJson},
     {"launch_us", [](auto& report) { return us(report.bound.launch_s); }},
     {"notes", [](auto& report) { return report.bound.notes; }},
     {"command", [](auto& report) { return report.command_line; }}}};

}  // namespace

std::string bound_json(const BoundReport& report, JsonLayout layout) {
  return kBoundReportJson.text(report, layout);
}

std::vector<CommandReport> bound_reports() { return {{"bound", &kBoundReportJson}}; }

}  // namespace rooftile
