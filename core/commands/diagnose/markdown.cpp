#include "core/commands/diagnose/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/base/escapes.hpp"
#include "core/commands/diagnose/operations.hpp"
#include "core/commands/diagnose/tables.hpp"
#include "core/diagnose/overview.hpp"
#include "core/diagnose/wording.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kUsualRows = 10;

// Advice is our own text, and its commands stand between backticks.
std::string with_code(std::string_view sentence) {
  std::string text;
  for (bool in_code = false; !sentence.empty(); in_code = !in_code) {
    const std::string_view part = sentence.substr(0, sentence.find('`'));
    // `markdown_text` drops the spaces that open a line.
    if (!in_code && !text.empty() && part.starts_with(' ')) text += ' ';
    text += in_code ? fmt::format("`{}`", part) : markdown_text(part);
    sentence.remove_prefix(std::min(part.size() + 1, sentence.size()));
  }
  return text;
}

std::string list(std::string_view title, std::span<const std::string> items) {
  if (items.empty()) return {};
  std::string text = fmt::format("**{}**\n\n", title);
  for (const std::string& item : items) text += fmt::format("- {}\n", with_code(item));
  return text + "\n";
}

}  // namespace

std::string kernel_markdown(const DiagnosisReport& report, std::size_t index) {
  const KernelDiagnosis& kernel = report.diagnosis.kernels[index];
  const KernelReport& said = report.kernels[index];
  const Advice& advice = said.advice;
  std::string text = fmt::format("\n### {}. {}: {}\n\n", index + 1, markdown_text(kernel_title(kernel.all)),
                                 write_verdict(kernel, report.diagnosis.gpus[kernel.all.gpu].hardware));
  text += markdown_paragraph(said.evidence) + markdown_paragraph(write_gain(kernel)) +
          markdown_paragraph(said.tile_note);
  text += list("Prefer First", advice.prefer_first) + list("Consider", advice.consider) +
          list("Deprioritize", advice.deprioritize);
  std::vector<std::string> pages;
  for (const int tier : reading_list(advice)) {
    const TierPage& page = kTierPages[static_cast<std::size_t>(tier - 1)];
    pages.push_back(fmt::format("tier {} ({})", tier, page.title));
  }
  if (!pages.empty())
    text += fmt::format("Read next, in Rooftile's manual: {}.\n\n", join_choices(pages, "and"));
  text.pop_back();
  return text;
}

std::string diagnosis_markdown(const DiagnosisReport& report, std::size_t sections) {
  const Diagnosis& diagnosis = report.diagnosis;
  const std::size_t rows = std::min(std::max(kUsualRows, sections), report.top);
  std::string text = fmt::format("## {}\n\n", markdown_text(diagnosis.answer));
  if (!report.first_step.empty()) text += with_code(report.first_step) + "\n\n";
  if (diagnosis.tally.kernels > 1) text += markdown_table(kind_rows(diagnosis));
  text += markdown_paragraph(diagnosis.summary);
  for (const std::string& note : gpu_notes(diagnosis)) text += markdown_paragraph(note);
  for (const std::string& warning : diagnosis.warnings) text += "> " + markdown_paragraph(warning);
  if (diagnosis.gpus.size() > 1) text += markdown_table(gpu_rows(diagnosis));
  for (const std::string& note : diagnosis.match_notes) text += markdown_paragraph(note);
  text += markdown_table(operation_rows(diagnosis));
  for (const std::string& note : doubt_notes(diagnosis)) text += markdown_paragraph(note);
  if (diagnosis.kernels.size() > 1) {
    text += markdown_table(kernel_rows(diagnosis, rows)) + markdown_table(plan_rows(diagnosis));
  }
  if (report.comparison) {
    text += "### Against the baseline\n\n" + markdown_paragraph(report.comparison->answer) +
            markdown_table(change_rows(report, rows));
  }
  text.pop_back();
  for (std::size_t i = 0; i < std::min(sections, report.kernels.size()); ++i)
    text += kernel_markdown(report, i);
  return text;
}

}  // namespace rooftile
