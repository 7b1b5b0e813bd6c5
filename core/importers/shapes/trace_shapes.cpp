// The GEMM operators of a PyTorch trace, each with the time of the kernels that it launched.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/diagnose/kernel_kind.hpp"
#include "core/diagnose/kernel_tile.hpp"
#include "core/importers/profilers/torch_trace.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/words.hpp"

namespace rooftile::shapes {
namespace {

struct Launched {
  double total_us = 0;
  const TraceKernel* longest = nullptr;
};

std::vector<Launched> launches_of(const TorchTrace& trace) {
  std::vector<Launched> launches(trace.gemms.size());
  for (const TraceKernel& kernel : trace.kernels) {
    if (!kernel.gemm) continue;
    Launched& launched = launches[*kernel.gemm];
    launched.total_us += kernel.duration_us;
    if (launched.longest == nullptr || kernel.duration_us > launched.longest->duration_us)
      launched.longest = &kernel;
  }
  return launches;
}

GemmRecord record_from(const TorchTrace& trace, const TraceGemm& gemm, const Launched& launched) {
  GemmRecord record = record_of(*gemm.problem);
  record.label = gemm.op;
  if (!gemm.has_types) record.a_type = record.b_type = record.d_type = record.compute_type = "";
  if (!gemm.has_types) record.scales = std::nullopt;
  if (launched.longest == nullptr || launched.total_us <= 0) return record;
  record.seconds = launched.total_us * 1e-6;
  record.kernel = trace.kernel_names[launched.longest->name];
  // A list of scales has no type in a trace, but the kernel's name has.
  if (const auto scales = scales_in_name(record.kernel);
      scales && bits_of(gemm.problem->math_dtype()) <= 8 &&
      (scales != Scales::nvfp4 || gemm.problem->b_dtype == DType::fp4))
    record.scales = scales;
  // PyTorch calls the operands float either way; only the kernel shows that they were rounded.
  if (is_tf32_kernel(record.kernel)) record.compute_type = "tf32";
  if (const TraceDevice* device = device_of(trace, launched.longest->device)) {
    record.timed_on.name = device->name;
    if (device->sms > 0) record.timed_on.sms = device->sms;
  }
  return record;
}

}  // namespace

Result<ShapeFile> read_trace(TextSource& source, const ShapeOptions& /*options*/, const RecordSink& sink) {
  auto trace = read_torch_trace(source);
  if (!trace) return fail(trace.error());
  if (trace->gemms.empty() && !trace->convolution_lines.empty()) {
    return fail(ErrorCode::unknown_format, "files",
                fmt::format("This PyTorch trace has {} and no GEMM operator, such as aten::mm. Give it to "
                            "`rooftile diagnose`.",
                            count_of(std::ssize(trace->convolution_lines), "convolution")));
  }
  if (std::ranges::none_of(trace->gemms, [](const TraceGemm& gemm) { return gemm.problem.has_value(); })) {
    const std::string cause = trace->gemms.empty() ? "It has no GEMM operator, such as aten::mm."
                                                   : trace->gemms.front().problem.error().message;
    return fail(ErrorCode::unknown_format, "files",
                "This PyTorch trace gives no GEMM shapes. " + cause +
                    " Capture them with torch.profiler.profile(activities=[ProfilerActivity.CPU, "
                    "ProfilerActivity.CUDA], record_shapes=True), outside any CUDA graph.");
  }
  // A driver may leave the card unnamed, or name its series. Its other figures then tell which it is.
  if (const auto hardware = trace->devices.empty() ? std::nullopt : catalogued_gpu(trace->devices.front())) {
    const std::string given = trace->devices.front().name;
    for (TraceDevice& device : trace->devices) {
      if (device.name == given && !hardware->note.empty()) device.name = hardware->gpu->name;
    }
  }
  const std::vector<Launched> launches = launches_of(*trace);
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const TraceGemm& gemm = trace->gemms[i];
    const auto record =
        gemm.problem.map([&](const Problem& /*problem*/) { return record_from(*trace, gemm, launches[i]); });
    if (const auto taken = sink(gemm.line, record); !taken) return fail(taken.error());
  }
  for (const std::int64_t line : trace->convolution_lines) {
    if (const auto taken = sink(line, skip("It is a convolution, not a GEMM.")); !taken)
      return fail(taken.error());
  }
  return ShapeFile{.format = "torch_trace", .warnings = std::move(trace->warnings)};
}

}  // namespace rooftile::shapes
