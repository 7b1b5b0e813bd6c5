#include "core/diagnose/impossible_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/base/text.hpp"
#include "core/device/amount.hpp"

namespace rooftile {

void drop_impossible_figures(ProfiledRun& run) {
  std::int64_t dropped = 0;
  const auto sift = [&](std::optional<double>& figure) {
    if (!figure) return;
    if (*figure < kLeastAmount) figure = 0;
    if (*figure <= kMostAmount) return;
    figure.reset();
    ++dropped;
  };
  const auto sift_sum = [&](double& sum) {
    std::optional figure(sum);
    sift(figure);
    sum = figure.value_or(0);
  };
  const auto sift_count = [&](std::optional<std::int64_t>& count) {
    if (!count || (*count >= 0 && *count <= kMostRunCount)) return;
    count.reset();
    ++dropped;
  };
  for (RunKernel& kernel : run.kernels) {
    KernelResources& uses = kernel.resources;
    for (auto* count : {&uses.registers, &uses.shared_bytes, &uses.spill_bytes}) sift_count(*count);
    for (auto* figure : {&kernel.total_s, &kernel.gaps_s, &kernel.printed_share}) sift(*figure);
    kernel.unfused_s = std::min(kernel.unfused_s, kernel.total_s.value_or(0));
    for (auto& figure : kernel.counters.metrics.slots) sift(figure);
    for (auto& figure : kernel.counters.block_limits.slots) sift(figure);
  }
  for (RunGpu& gpu : run.gpus) {
    sift_count(gpu.captured.sms);
    for (double* sum : {&gpu.span_s, &gpu.gaps_s, &gpu.pauses_s, &gpu.unlisted_s}) sift_sum(*sum);
    for (double& sum : gpu.omitted.seconds.slots) sift_sum(sum);
    for (double& sum : gpu.omitted.kind_seconds.slots) sift_sum(sum);
    for (auto* figure : {&gpu.captured.dram_bytes, &gpu.captured.measured_dram_bytes_per_s}) {
      sift(*figure);
      if (*figure == 0.0) figure->reset();  // Others are divided by it.
    }
  }
  if (dropped > 0)
    run.warnings.push_back(fmt::format("Left out {} too large for any run. The file may be damaged.",
                                       count_of(dropped, "figure")));
}

}  // namespace rooftile
