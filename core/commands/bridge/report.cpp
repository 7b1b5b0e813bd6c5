#include "core/commands/bridge/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace rooftile::bridge {
namespace {

std::string share_text(std::int64_t part, std::int64_t whole, std::string_view noun) {
  // Rounded down, so that 100% means all.
  const std::int64_t tenths = 1000 * part / whole;
  return fmt::format("{} of {} ({}.{}%)", with_commas(part), count_of(whole, noun), tenths / 10, tenths % 10);
}

std::string answer_of(const Report& report) {
  const Tally& total = report.total;
  const std::int64_t runnable = total.shapes - total.outcomes[Outcome::unsupported];
  if (runnable == 0) return fmt::format("No row is in the sweep's scope, of {}.", with_commas(total.shapes));
  if (!report.sweep.has_results()) {
    return fmt::format(
        "Some kernel should accept {}.",
        share_text(runnable - total.predicted[Acceptance::no_kernel], runnable, "runnable shape"));
  }
  const std::int64_t attempted = runnable - total.outcomes[Outcome::not_attempted];
  if (attempted == 0)
    return fmt::format("None of the {} has been attempted.", count_of(runnable, "runnable shape"));
  const std::int64_t wrong = total.outcomes[Outcome::wrong];
  return fmt::format(
      "{}{} verified{}.", wrong > 0 ? fmt::format("Wrong results on {}. ", count_of(wrong, "shape")) : "",
      share_text(total.outcomes[Outcome::verified], attempted, "attempted shape"),
      attempted < runnable ? fmt::format("; {} not attempted", with_commas(runnable - attempted)) : "");
}

// After what `judge` puts first: gaps, then what may yet be one, then the rest.
int place_of(const Report& report, const Judgement& judgement) {
  if (judgement.outcome == Outcome::unsupported) return 3;
  if (report.sweep.has_results()) {
    if (judgement.disagrees || judgement.kernels_verified < judgement.kernels_ran) return 0;
    if (judgement.outcome == Outcome::never_ran) return 1;
    return judgement.outcome == Outcome::not_attempted ? 2 : 4;
  }
  if (judgement.predicted.kernels == 0) return 0;
  if (!judgement.predicted.oversize.empty()) return 1;
  return judgement.predicted.kernels < kKernels ? 2 : 4;
}

}  // namespace

Report make_report(Sweep sweep) {
  Report report{.sweep = std::move(sweep)};
  report.judgements = report.sweep.source == Source::master
                          ? judge_summaries(report.sweep.shapes, report.sweep.summaries)
                          : judge(report.sweep.shapes, report.sweep.runs);
  std::ranges::stable_sort(report.judgements, {},
                           [&](const Judgement& judgement) { return place_of(report, judgement); });
  for (const Judgement& judgement : report.judgements) {
    report.total.add(judgement);
    if (const Shape& shape = report.sweep.shapes[judgement.shape]; shape.runnable())
      report.groups[shape.group].add(judgement);
  }
  report.answer = answer_of(report);
  return report;
}

bool needs_attention(const Report& report, const Judgement& judgement) {
  return place_of(report, judgement) < 4;
}

std::string remark_of(const Report& report, const Judgement& judgement) {
  if (report.sweep.has_results() || judgement.outcome == Outcome::unsupported) return judgement.reason;
  const Coverage& predicted = judgement.predicted;
  return std::string(trim(predicted.why_not + " " + predicted.oversize));
}

}  // namespace rooftile::bridge
