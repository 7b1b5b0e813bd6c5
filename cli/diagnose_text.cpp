#include "cli/diagnose_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "cli/next_steps.hpp"
#include "cli/text_table.hpp"
#include "core/base/escapes.hpp"
#include "core/base/strings.hpp"
#include "core/commands/diagnose/operations.hpp"
#include "core/commands/diagnose/tables.hpp"
#include "core/diagnose/overview.hpp"
#include "core/diagnose/wording.hpp"
#include "web/server/installation.hpp"

namespace rooftile::cli {
namespace {

constexpr std::size_t kWidth = 100;

// `lead` opens the first line, and the others are indented as far.
std::string wrapped(std::string_view text, std::string_view lead = "") {
  if (text.empty()) return {};
  std::string lines(lead);
  std::size_t used = 0;
  while (!text.empty()) {
    std::string word(take_until(text, " "));
    // A time keeps its unit.
    if (text.starts_with("µs") || text.starts_with("ms")) word.append(" ").append(take_until(text, " "));
    std::ranges::replace(word, '\n', ' ');
    if (used > 0 && lead.size() + used + 1 + word.size() > kWidth) {
      lines += "\n" + std::string(lead.size(), ' ');
      used = 0;
    }
    if (used > 0) word.insert(0, " ");
    lines += word;
    used += word.size();
  }
  return lines + "\n";
}

std::string paragraph(std::string_view text) { return text.empty() ? "" : "\n" + wrapped(text); }

std::string table(const ShownRows& rows) { return rows.empty() ? "" : "\n" + table_text(rows); }

// A command, which stands between backticks, gets an unbroken line to be copied from.
std::string advice_text(std::string_view item, std::string_view lead) {
  const std::string indent(lead.size(), ' ');
  std::string text;
  for (bool is_command = false; !item.empty(); is_command = !is_command) {
    const std::string_view part = take_until(item, "`");
    text += is_command ? fmt::format("{}  {}\n", indent, part)
                       : wrapped(strip(part, " "), text.empty() ? lead : indent);
  }
  return text;
}

std::string list(std::string_view title, std::span<const std::string> items) {
  std::string text = items.empty() ? "" : fmt::format("   {}\n", title);
  for (const std::string& item : items) text += advice_text(item, "     - ");
  return text;
}

std::string ranking_lines(const Retiling& retiling, const DeviceArgs& device) {
  return fmt::format("   For its place in the ranking, with the reasons:\n     {}\n",
                     why_not_command(retiling.problem, retiling.family, retiling.asked, device));
}

// With its file, if the manual came with the program: installed, or in the checkout that built it.
std::string tier_line(int tier) {
  const TierPage& page = kTierPages[static_cast<std::size_t>(tier - 1)];
  const std::string file = find_with_program({fmt::format("../share/doc/rooftile/{}", page.path),
                                              fmt::format("../../{}", page.path)})
                               .string();
  return fmt::format("     - Tier {}, {}{}\n", tier, page.title, file.empty() ? "" : ": " + file);
}

std::string section(const DiagnosisReport& report, std::size_t index, const DeviceArgs& device) {
  const KernelDiagnosis& kernel = report.diagnosis.kernels[index];
  const Hardware& hardware = report.diagnosis.gpus[kernel.all.gpu].hardware;
  const KernelReport& said = report.kernels[index];
  const Advice& advice = said.advice;
  std::string text = "\n";
  if (report.diagnosis.kernels.size() > 1) {
    text += wrapped(fmt::format("{}: {}", kernel_title(kernel.all), write_verdict(kernel, hardware)),
                    fmt::format("{}. ", index + 1));
  }
  text += wrapped(said.evidence, "   ") + wrapped(write_gain(kernel), "   ") + wrapped(said.tile_note, "   ");
  if (said.retiling && hardware.gpu) text += ranking_lines(*said.retiling, device_args_of(hardware, device));
  text += "\n" + list("Prefer First", advice.prefer_first) + list("Consider", advice.consider) +
          list("Deprioritize", advice.deprioritize);
  const std::vector<int> tiers = reading_list(advice);
  if (!tiers.empty()) text += "   Read next, in the manual\n";
  for (const int tier : tiers) text += tier_line(tier);
  return text;
}

std::string kernels_text(const DiagnosisReport& report) {
  const Diagnosis& diagnosis = report.diagnosis;
  std::string text = table(kernel_rows(diagnosis, report.top));
  if (const std::size_t rest = diagnosis.kernels.size() - report.kernels.size(); rest > 0) {
    text += fmt::format("... and {} more; --top N lists them.\n", rest);
  }
  const auto shown = std::span(diagnosis.kernels).first(report.kernels.size());
  const auto is_unknown = [](const KernelDiagnosis& kernel) {
    return kernel.all.total_s && !kernel.headroom;
  };
  if (std::ranges::any_of(shown, is_unknown))
    text += "A kernel whose headroom is unknown is ordered by its share.\n";
  const ShownRows plan = plan_rows(diagnosis);
  return plan.empty() ? text : text + "\nThe whole run's gain, by Amdahl's law:" + table(plan);
}

}  // namespace

std::string diagnosis_text(const DiagnosisReport& report, std::size_t detailed, const DeviceArgs& device) {
  const Diagnosis& diagnosis = report.diagnosis;
  std::string text = wrapped(diagnosis.answer + ".") + advice_text(report.first_step, "") + "\n" +
                     wrapped(write_kinds(diagnosis)) + wrapped(diagnosis.summary);
  for (const std::string& note : gpu_notes(diagnosis)) text += wrapped(note);
  if (diagnosis.gpus.size() > 1) text += table(gpu_rows(diagnosis));
  for (const std::string& note : diagnosis.match_notes) text += paragraph(note);
  text += table(operation_rows(diagnosis));
  for (const std::string& note : doubt_notes(diagnosis)) text += wrapped(note);
  if (diagnosis.kernels.size() > 1) text += kernels_text(report);
  if (report.comparison)
    text += paragraph(report.comparison->answer) + table(change_rows(report, report.top));
  for (std::size_t i = 0; i < std::min(detailed, report.kernels.size()); ++i)
    text += section(report, i, device);
  return text;
}

}  // namespace rooftile::cli
