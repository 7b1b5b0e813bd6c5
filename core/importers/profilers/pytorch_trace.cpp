// A PyTorch profiler trace as a capture.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "core/diagnose/kernel_kind.hpp"
#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/rows.hpp"
#include "core/importers/profilers/torch_trace.hpp"
#include "core/importers/row_notes.hpp"

namespace rooftile {
namespace {

// A call may launch helpers too, such as a copy or a split-K reduction. The longest of its kernels that may
// do its work is taken to do it. `call` is where a kernel has its call's place, among `count`.
std::vector<const TraceKernel*> main_kernels(const TorchTrace& trace,
                                             std::optional<std::uint32_t> TraceKernel::* call,
                                             std::size_t count, bool (*may_work)(const std::string& name)) {
  std::vector<bool> works(trace.kernel_names.size());
  std::transform(trace.kernel_names.begin(), trace.kernel_names.end(), works.begin(), may_work);
  std::vector<const TraceKernel*> longest(count);
  for (const TraceKernel& kernel : trace.kernels) {
    if (!(kernel.*call) || !works[kernel.name]) continue;
    const TraceKernel*& kept = longest[*(kernel.*call)];
    if (kept == nullptr || kernel.duration_us > kept->duration_us) kept = &kernel;
  }
  return longest;
}

bool may_multiply(const std::string& name) {
  const KernelClass type = classify_kernel(name);
  return type.kind() != KernelKind::elementwise && type.job != KernelJob::gemm_helper;
}

// SDPA's math back end launches no such kernel.
bool is_fused_attention(const std::string& name) { return classify_kernel(name).job == KernelJob::attention; }

std::optional<GemmCall> call_of(const TraceGemm& gemm) {
  if (!gemm.problem || gemm.problem->groups > 1) return std::nullopt;
  const Problem& problem = *gemm.problem;
  return GemmCall{.m = problem.m,
                  .n = problem.n,
                  .k = problem.k,
                  .batch = problem.batch,
                  .dtype = gemm.has_types ? std::optional(problem.dtype) : std::nullopt,
                  .scales = stated_scales(problem.scales),
                  .a_k_major = problem.a_is_k_major(),
                  .b_k_major = problem.b_is_k_major()};
}

std::int64_t nanoseconds(double us) { return std::llround(std::clamp(us * 1e3, -0x1p62, 0x1p62)); }

Result<Capture> capture_of_trace(const TorchTrace& trace) {
  CaptureBuilder builder(Profiler::pytorch, CaptureKind::trace, "PyTorch trace");
  std::map<std::int64_t, std::size_t> gpus;
  const auto gpu_of = [&](std::int64_t id) {
    if (const auto known = gpus.find(id); known != gpus.end()) return known->second;
    const std::size_t index =
        builder.gpu(trace.rank ? fmt::format("rank {} device {}", *trace.rank, id) : std::to_string(id));
    if (const TraceDevice* device = device_of(trace, id))
      describe_traced_gpu(builder.describe(index), *device);
    builder.describe(index).ranks = trace.ranks;
    return gpus[id] = index;
  };
  const auto multiplying = main_kernels(trace, &TraceKernel::gemm, trace.gemms.size(), may_multiply);
  const auto attending =
      main_kernels(trace, &TraceKernel::attention, trace.attentions.size(), is_fused_attention);
  builder.annotate_steps(trace.steps);
  RowNotes shapeless("GEMM operator");
  for (const TraceGemm& gemm : trace.gemms) {
    // A trace may record no shapes at all, and a size may be 0. Operands that do not chain are damage.
    if (!gemm.problem && gemm.problem.error().field == "k")
      shapeless.add(gemm.line, "left without a shape", gemm.problem.error().message);
  }
  for (std::string& sentence : shapeless.sentences()) builder.warn(std::move(sentence));
  for (const TraceKernel& kernel : trace.kernels) {
    SeenLaunch launch{.name = trace.kernel_names[kernel.name],
                      .gpu = gpu_of(kernel.device),
                      .resources = {.registers = kernel.registers, .shared_bytes = kernel.shared_bytes},
                      .total_s = kernel.duration_us / 1e6,
                      .start_ns = nanoseconds(kernel.start_us),
                      .correlation = kernel.correlation,
                      .from_graph = kernel.from_graph,
                      .step = kernel.step};
    std::ranges::copy(kernel.grid, launch.geometry.grid.begin());
    std::ranges::copy(kernel.block, launch.geometry.block.begin());
    if (kernel.gemm && multiplying[*kernel.gemm] == &kernel) launch.gemm = call_of(trace.gemms[*kernel.gemm]);
    if (kernel.attention && attending[*kernel.attention] == &kernel && !launch.gemm)
      launch.attention = trace.attentions[*kernel.attention];
    builder.add(launch);
  }
  for (const TraceTransfer& transfer : trace.transfers)
    builder.add_transfer(gpu_of(transfer.device), nanoseconds(transfer.start_us), transfer.duration_us / 1e6);
  if (!builder.empty() || !trace.warnings.empty()) return finish_capture(builder, trace.warnings);
  return fail(ErrorCode::unknown_format, "",
              "This looks like a trace without PyTorch's GPU kernels. From PyTorch, record one with "
              "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]. From rocprof, give its CSV file.");
}

Result<Imported> read_pytorch_trace_file(const ImportInput& input) {
  return read_torch_trace(input.source).and_then(capture_of_trace);
}

}  // namespace

const ProfilerFormat kPytorchTraceFormat{.recognises = is_torch_trace, .read = read_pytorch_trace_file};

}  // namespace rooftile
