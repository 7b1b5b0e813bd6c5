#include "core/diagnose/unfused_attention.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/diagnose/kernel_kind.hpp"

namespace rooftile {
namespace {

// On each side of the softmax: the scale, the mask, casts, copies and dropout.
constexpr std::size_t kMostBetween = 12;
// Without the order of launches, a softmax that takes less may as well be a router's or a sampler's.
constexpr double kLeastSoftmaxShare = 0.05;

// The second product sums over the keys, which the first one has as its columns.
bool could_attend(const std::optional<GemmCall>& scores, const std::optional<GemmCall>& values) {
  if (!scores || !values) return (!scores || scores->batch > 1) && (!values || values->batch > 1);
  return scores->batch == values->batch && scores->m == values->m && scores->n == values->k &&
         (scores->batch > 1 || scores->k == values->n);
}

void find_in_order(std::span<const TracedLaunch> launches, std::span<const KernelClass> classes,
                   std::vector<KernelRecord>& kernels) {
  // The nearest product in one direction, if only small kernels lie before it.
  const auto product_from = [&](std::size_t at, bool onwards) -> std::optional<std::size_t> {
    for (std::size_t passed = 0; passed <= kMostBetween; ++passed) {
      if (onwards ? ++at == launches.size() : at-- == 0) break;
      const KernelClass& type = classes[launches[at].record];
      if (type.job == KernelJob::gemm) return at;
      const bool is_small = type.kind() == KernelKind::elementwise || type.job == KernelJob::gemm_helper ||
                            type.job == KernelJob::reduction;
      if (!is_small) break;
    }
    return std::nullopt;
  };
  std::size_t counted = 0;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    if (classes[launches[i].record].job != KernelJob::softmax) continue;
    const auto first = product_from(i, false);
    const auto last = product_from(i, true);
    if (!first || !last || *first < counted ||
        !could_attend(kernels[launches[*first].record].gemm, kernels[launches[*last].record].gemm))
      continue;
    for (counted = *first; counted <= *last; ++counted)
      kernels[launches[counted].record].unfused_s += launches[counted].seconds;
  }
}

// A large softmax, and exactly two launches of products for each of its own.
void find_by_counts(std::span<const KernelClass> classes, std::vector<KernelRecord>& kernels) {
  std::map<std::string_view, std::int64_t> product_calls;
  std::int64_t softmax_calls = 0;
  double softmax_s = 0;
  double all_s = 0;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const KernelRecord& kernel = kernels[i];
    all_s += kernel.total_s.value_or(0);
    if (classes[i].job == KernelJob::gemm && could_attend(kernel.gemm, std::nullopt))
      product_calls[kernel.name] += kernel.calls;
    if (classes[i].job != KernelJob::softmax) continue;
    softmax_calls += kernel.calls;
    softmax_s += kernel.total_s.value_or(0);
  }
  const auto called = [&](std::int64_t calls) {
    return std::ranges::count_if(product_calls, [&](const auto& entry) { return entry.second == calls; });
  };
  const std::int64_t calls = called(softmax_calls) == 2 ? softmax_calls : 2 * softmax_calls;
  if (softmax_s < kLeastSoftmaxShare * all_s || called(calls) * calls != 2 * softmax_calls) return;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const auto product = product_calls.find(kernels[i].name);
    if (classes[i].job == KernelJob::softmax || (product != product_calls.end() && product->second == calls))
      kernels[i].unfused_s = kernels[i].total_s.value_or(0);
  }
}

}  // namespace

void find_unfused_attention(Capture& capture) {
  std::vector<KernelClass> classes(capture.kernels.size());
  std::ranges::transform(capture.kernels, classes.begin(), KernelClassifier());
  if (capture.kind != CaptureKind::trace) return find_by_counts(classes, capture.kernels);
  for (const Timeline& timeline : capture.timelines)
    find_in_order(timeline.sequence.launches, classes, capture.kernels);
}

}  // namespace rooftile
