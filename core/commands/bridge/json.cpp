// The report of `bridge` as JSON.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/base/escapes.hpp"
#include "core/commands/bridge/report.hpp"
#include "core/commands/report_parts.hpp"

namespace rooftile {
namespace bridge {
namespace {

template <NamedEnum Enum>
auto counts_by_name(const EnumArray<Enum, std::int64_t>& counts) {
  return json::by_name<Enum>([&](Enum key) { return counts[key]; });
}

constexpr json::Table<Tally> kTallyJson{
    "BridgeTally",
    {{"rows", [](auto& tally) { return tally.shapes; }},
     {"outcomes", [](auto& tally) { return counts_by_name(tally.outcomes); }},
     {"predicted", [](auto& tally) { return counts_by_name(tally.predicted); }},
     {"disagreements", [](auto& tally) { return tally.disagreements; }},
     {"partly_wrong", [](auto& tally) { return tally.partly_wrong; }},
     {"oversize", [](auto& tally) { return tally.oversize; }}}};

struct GroupView : Tally {
  Group group;
  std::optional<Arch> arch;

  [[nodiscard]] std::vector<std::string> kernels() const {
    return arch ? kernel_names(*arch, group) : std::vector<std::string>();
  }
};

constexpr json::Table<GroupView> kGroupJson{"BridgeGroup",
                                            {{"dtype", [](auto& view) { return view.group.type; }},
                                             {"layout", [](auto& view) { return view.group.order; }},
                                             {json::kInline, kTallyJson},
                                             {"kernels", [](auto& view) { return view.kernels(); }}}};

struct JudgedRow {
  const Report& report;
  const Judgement& judgement;
  const Shape& shape = report.sweep.shapes[judgement.shape];
  const Trial* best = judgement.trials.empty() ? nullptr : judgement.trials.data();
};

constexpr json::Table<JudgedRow> kJudgedRowJson{
    "BridgeShape",
    {{"row", [](auto& row) { return row.judgement.shape + 1; }},
     {"shape_name", [](auto& row) { return row.shape.labels[Label::shape_name]; }},
     {"id_csv_entry", [](auto& row) { return row.shape.labels[Label::id_csv_entry]; }},
     {"dtype", [](auto& row) { return row.shape.labels[Label::dtype]; }},
     {"layout", [](auto& row) { return row.shape.labels[Label::layout]; }},
     {"m", [](auto& row) { return row.shape.sizes.m; }},
     {"n", [](auto& row) { return row.shape.sizes.n; }},
     {"k", [](auto& row) { return row.shape.sizes.k; }},
     {"status", [](auto& row) { return row.shape.status; }},
     {"problem_idx", [](auto& row) { return row.shape.problem_idx; }},
     {"predicted", [](auto& row) { return acceptance_of(row.judgement); }},
     {"predicted_kernels", [](auto& row) { return row.judgement.predicted.kernels; }},
     {"why_not", [](auto& row) { return row.judgement.predicted.why_not; }},
     {"remedy", [](auto& row) { return row.judgement.predicted.remedy; }},
     {"caution", [](auto& row) { return row.judgement.predicted.oversize; }},
     {"outcome", [](auto& row) { return row.judgement.outcome; }},
     {"reason", [](auto& row) { return remark_of(row.report, row.judgement); }},
     {"disagrees", [](auto& row) { return row.judgement.disagrees; }},
     {"needs_attention", [](auto& row) { return needs_attention(row.report, row.judgement); }},
     {"kernels_ok", [](auto& row) { return row.judgement.kernels_ran; }},
     {"verified_count", [](auto& row) { return row.judgement.kernels_verified; }},
     {"working_kernel", [](auto& row) { return row.best ? &row.best->kernel : nullptr; }},
     {"best_tflops", [](auto& row) { return row.best ? &row.best->tflops : nullptr; }}}};

struct ListedFile {
  const SweepFile& file;
  bool with_text;
};

constexpr json::Table<ListedFile> kListedFileJson{
    "",
    {{"name", [](auto& listed) { return listed.file.name; }}, {"text", [](auto& listed) {
                                                                 return json::omit_unless<std::string_view>(
                                                                     listed.with_text, listed.file.text);
                                                               }}}};

enum class Stage : std::uint8_t { before_run, after_run };
constexpr auto enum_names(Stage /*tag*/) { return name_list("export", "report"); }

struct ReportView {
  const Report& report;
  std::size_t most_shapes;
  std::span<const SweepFile> files;
  bool with_text;

  [[nodiscard]] json::Omittable<std::string> run_command() const {
    if (report.folder.empty()) return {};
    return {fmt::format("rooftile bridge run {} --ck-root ~/composable_kernel", shell_path(report.folder))};
  }

  [[nodiscard]] std::vector<GroupView> groups() const {
    std::vector<GroupView> views;
    views.reserve(report.groups.size());
    for (const auto& [group, tally] : report.groups)
      views.push_back({tally, group, report.sweep.known_arch()});
    return views;
  }

  [[nodiscard]] auto listed_files() const {
    return json::List{files.size(), [this](std::size_t i) { return ListedFile{files[i], with_text}; }};
  }

  [[nodiscard]] auto rows() const {
    return json::List{std::min(most_shapes, report.judgements.size()),
                      [this](std::size_t i) { return JudgedRow{report, report.judgements[i]}; }};
  }
};

// The command line prints this much.
constexpr json::Table<ReportView> kCoverageJson{
    "BridgeCoverage",
    {{json::kInline, kVersionsJson},
     {"stage",
      [](auto& view) { return view.report.sweep.has_results() ? Stage::after_run : Stage::before_run; }},
     {"arch", [](auto& view) { return view.report.sweep.known_arch(); }},
     {"answer", [](auto& view) { return view.report.answer; }},
     {json::kInline, [](auto& view) { return view.report.total; }, kTallyJson},
     {"notes", [](auto& view) { return view.report.sweep.notes; }},
     {"warnings", [](auto& view) { return view.report.sweep.warnings; }},
     {"groups", [](auto& view) { return view.groups(); }, kGroupJson},
     {"files", [](auto& view) { return view.listed_files(); }, kListedFileJson},
     {"shapes", [](auto& view) { return view.rows(); }, kJudgedRowJson}}};

constexpr json::Table<ReportView> kReportJson{
    "BridgeReport",
    {{json::kInline, kCoverageJson},
     {"command", [](auto& view) { return view.report.command_line; }},
     {"folder", [](auto& view) { return json::omit_empty(view.report.folder); }},
     {"run_command", [](auto& view) { return view.run_command(); }}}};

}  // namespace

void write_report_json(const Report& report, std::size_t most_shapes, std::span<const SweepFile> files,
                       bool with_text, JsonLayout layout, const TextSink& sink) {
  const json::Table<ReportView>& table = report.command_line.empty() ? kCoverageJson : kReportJson;
  table.stream({report, most_shapes, files, with_text}, layout, sink);
}

}  // namespace bridge

std::vector<CommandReport> bridge_reports() { return {{"bridge", &bridge::kReportJson}}; }

}  // namespace rooftile
