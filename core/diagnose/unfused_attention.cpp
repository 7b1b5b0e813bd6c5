#include "core/diagnose/unfused_attention.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/lists.hpp"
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

struct CallsAndTime {
  std::int64_t calls = 0;
  double seconds = 0;

  void add(const KernelRecord& kernel) {
    calls += kernel.calls;
    seconds += kernel.total_s.value_or(0);
  }
};

// Two products that are called as often as the softmax, or one that is called twice as often. All three move
// the scores, so of more, those are taken whose time is nearest to its own.
std::vector<std::string_view> products_around(const CallsAndTime& softmax,
                                              const std::map<std::string_view, CallsAndTime>& products) {
  for (const std::size_t count : {2U, 1U}) {
    const auto each = static_cast<std::int64_t>(2 / count);
    std::vector<std::string_view> names;
    for (const auto& [name, product] : products) {
      if (product.calls == each * softmax.calls) names.push_back(name);
    }
    if (names.size() < count) continue;
    std::ranges::stable_sort(names, {}, [&](std::string_view name) {
      return std::abs(products.at(name).seconds - static_cast<double>(each) * softmax.seconds);
    });
    names.resize(count);
    return names;
  }
  return {};
}

void find_by_counts(std::span<const KernelClass> classes, std::vector<KernelRecord>& kernels) {
  std::map<std::string_view, CallsAndTime> products;
  CallsAndTime softmax;
  CallsAndTime fused;
  CallsAndTime all;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const KernelRecord& kernel = kernels[i];
    all.add(kernel);
    if (classes[i].job == KernelJob::softmax) softmax.add(kernel);
    if (classes[i].job == KernelJob::attention) fused.add(kernel);
    if (classes[i].job == KernelJob::gemm && could_attend(kernel.gemm, std::nullopt))
      products[kernel.name].add(kernel);
  }
  if (softmax.seconds <= kLeastSoftmaxShare * all.seconds || fused.calls >= softmax.calls) return;
  const std::vector<std::string_view> names = products_around(softmax, products);
  for (std::size_t i = 0; i < kernels.size() && !names.empty(); ++i) {
    const bool is_product = is_among(kernels[i].name, names) && could_attend(kernels[i].gemm, std::nullopt);
    if (is_product || classes[i].job == KernelJob::softmax)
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
