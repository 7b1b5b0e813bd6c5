#include "core/commands/diagnose/operations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/strings.hpp"
#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/wording.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kMostOperationRows = 20;
constexpr std::size_t kLongestKernelName = 40;

// Absent unless every part has the figure.
template <class Figure>
std::optional<double> mean_over_parts(const KernelDiagnosis& kernel, Figure figure) {
  double sum = 0;
  for (const RunKernel& part : kernel.parts) {
    const std::optional<double> own = figure(part);
    if (!own || kernel.all.calls == 0) return std::nullopt;
    sum += *own * static_cast<double>(part.calls) / static_cast<double>(kernel.all.calls);
  }
  return sum;
}

std::vector<const KernelDiagnosis*> listed_matches(const Diagnosis& diagnosis) {
  std::vector<const KernelDiagnosis*> kernels;
  for (const KernelDiagnosis& kernel : diagnosis.kernels) {
    if (kernel.all.match && !kernel.all.match->helps) kernels.push_back(&kernel);
  }
  std::ranges::stable_sort(kernels, std::greater{},
                           [](const KernelDiagnosis* one) { return one->all.total_s; });
  kernels.resize(std::min(kernels.size(), kMostOperationRows));
  return kernels;
}

std::string clipped_name(const std::string& name) {
  const std::string text = short_kernel_name(name);
  std::size_t end = std::min(text.size(), kLongestKernelName);
  while (end > 0 && end < text.size() && is_continuation_byte(text[end])) --end;
  return end < text.size() ? text.substr(0, end) + "..." : text;
}

}  // namespace

std::optional<KernelOperation> operation_of(const KernelDiagnosis& kernel) {
  const auto& match = kernel.all.match;
  if (!match) return std::nullopt;
  const auto work = [&](double KernelWork::* amount) {
    return mean_over_parts(kernel, [amount](const RunKernel& part) {
      return part.match->work ? std::optional(*part.match->work.*amount) : std::nullopt;
    });
  };
  const auto predicted = [](const RunKernel& part) {
    return part.predicted ? std::optional(part.predicted->seconds) : std::nullopt;
  };
  std::string shape = shape_text(kernel.parts.front());
  if (!shape.empty() && kernel.parts.size() > 1)
    shape += fmt::format(", and {} more", kernel.parts.size() - 1);
  return KernelOperation{.name = match->operation,
                         .helps = match->helps,
                         .shape = std::move(shape),
                         .doubt = match->doubt,
                         .measured_s = mean_seconds(kernel.all),
                         .predicted_s = mean_over_parts(kernel, predicted),
                         .operations = work(&KernelWork::operations),
                         .bytes = work(&KernelWork::bytes)};
}

ShownRows operation_rows(const Diagnosis& diagnosis) {
  ShownRows rows;
  for (const KernelDiagnosis* kernel : listed_matches(diagnosis)) {
    const KernelOperation operation = *operation_of(*kernel);
    const Signals& signals = kernel->findings.signals;
    const auto duration = [](const std::optional<double>& seconds) {
      return seconds ? format_duration(*seconds) : "";
    };
    const auto busiest = std::max(signals.compute, signals.memory);
    rows.push_back(
        {words("operation", operation.name),
         words("GPU", diagnosis.gpus.size() > 1 ? diagnosis.gpus[kernel->all.gpu].run.captured.key : ""),
         {"calls", with_commas(kernel->all.calls)},
         {"measured", duration(operation.measured_s)},
         {"predicted", duration(operation.predicted_s)},
         {"of its roof", busiest ? percent_of(*busiest) : ""},
         words("verdict", name_of(kernel->verdict())),
         words("match", operation.doubt == MatchDoubt::none ? "" : "in doubt"),
         words("shape", operation.shape),
         words("kernel", clipped_name(kernel->all.name))});
  }
  return without_empty_columns(std::move(rows));
}

std::vector<std::string> doubt_notes(const Diagnosis& diagnosis) {
  EnumArray<MatchDoubt, std::vector<std::string>> names;
  for (const KernelDiagnosis* kernel : listed_matches(diagnosis))
    add_once(names[kernel->all.match->doubt], kernel->all.match->operation);
  std::vector<std::string> notes;
  for (const MatchDoubt doubt : all_of<MatchDoubt>()) {
    if (doubt != MatchDoubt::none && !names[doubt].empty())
      notes.push_back(fmt::format("The match of {} is in doubt: {}.", join_choices(names[doubt], "and"),
                                  doubt_text(doubt)));
  }
  return notes;
}

}  // namespace rooftile
