#include "core/importers/timings/timings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/importers/timings/least_time.hpp"
#include "core/ops/gemm/family.hpp"
#include "core/ops/gemm/launch_check.hpp"

namespace rooftile {
namespace {

// A GEMM of the layer, as if all its rows fell on one expert. No routing is faster.
Problem on_one_expert(const MoeLayer& layer) {
  Problem gemm = layer.times_up() ? layer.up() : layer.down();
  gemm.groups = 1;
  return gemm;
}

Result<Timing> timing_of(const TableCase& row, const Gpu& gpu) {
  if (!row.seconds) return fail(row.seconds.error());
  Timing timing = stated_timing(row);
  const GemmDesc desc{.gpu = gpu, .problem = timing.problem, .kernel = timing.kernel};
  if (const auto possible = timing.is_gemm() ? check_timed_gpu(desc, timing.family) : Result<void>();
      !possible)
    return set_aside(possible.error().message);
  const double least_s =
      timing.op ? least_possible_seconds(*timing.op, gpu)
                : least_possible_seconds(timing.layer ? on_one_expert(*timing.layer) : timing.problem, gpu);
  if (timing.seconds < least_s) {
    return set_aside(
        fmt::format("The time is shorter than the {} can reach. Check its unit and its decimal mark, the "
                    "sizes, and that this is the GPU that was timed.",
                    gpu.name));
  }
  return timing;
}

// A kernel that was timed did launch, so either the family's rules are too narrow or the GPU is another.
std::string launch_warning(const Timing& timing, const Gpu& gpu) {
  if (!has_known_tile(timing.family) || timing.layer) return {};
  const GemmDesc desc{.gpu = gpu, .problem = timing.problem, .kernel = timing.kernel};
  const FamilyRules& rules = rules_of(timing.family);
  if (rules.supports(desc)) {
    const Config config = rules.complete(desc, timing.config);
    if (launch_verdict(desc, config, rules.resources(desc, config)) != Verdict::fails) return {};
  }
  return fmt::format(
      "The {} family, as modelled, has no such kernel for the {}. Check that it is the GPU that was timed.",
      name_of(timing.family), gpu.name);
}

}  // namespace

Timing stated_timing(const TableCase& row) {
  const double seconds = row.seconds.value_or(0);
  if (row.op) return {.family = Family::library, .op = row.op, .seconds = seconds};
  if (const auto& moe = row.moe)
    return {.family = moe->family,
            .kernel = moe->kernel,
            .layer = moe->layer,
            .config = row.config,
            .seconds = seconds};
  const RankRequest& gemm = row.request;
  return {.family = gemm.family,
          .problem = gemm.problem,
          .kernel = gemm.kernel,
          .config = row.config,
          .seconds = seconds};
}

Result<TimingFile> import_timings(TextSource& source, const RowDefaults& defaults, const Gpu& gpu) {
  const auto table = find_cases(source);
  if (!table) return fail(table.error());

  TimingFile file{.format = std::string(table->name())};
  RowNotes notes;
  const auto keep = [&](Cells& /*row*/, const Result<TableCase>& read, std::int64_t line) -> Result<void> {
    const auto timing = read.and_then([&](const TableCase& row) { return timing_of(row, gpu); });
    if (timing) {
      file.timings.push_back(*timing);
      if (const std::string warning = launch_warning(*timing, gpu); !warning.empty())
        notes.add(line, "kept in doubt", warning);
      return {};
    }
    if (timing.error().code != ErrorCode::unsupported_type) return fail(timing.error());
    ++file.rows_skipped;
    notes.add(line, "skipped", timing.error().message);
    return {};
  };
  if (const auto done = visit_cases(source, *table, defaults, gpu, notes, keep); !done)
    return fail(done.error());

  file.warnings = notes.sentences();
  if (!file.timings.empty()) return file;
  if (file.rows_skipped == 0 && table->log != nullptr)
    return fail(ErrorCode::bad_input, "", "The log lists no kernel with its time. Give all of it.");
  if (file.rows_skipped == 0)
    return fail(ErrorCode::bad_input, "", "The table has a header and no rows. Add a row for each timing.");
  return fail(ErrorCode::bad_input, "",
              fmt::format("No row holds a usable timing. {}", fmt::join(file.warnings, " ")));
}

}  // namespace rooftile
