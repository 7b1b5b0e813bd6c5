// The text of each file that a sweep writes.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/base/fingerprint.hpp"
#include "core/base/strings.hpp"
#include "core/bridge/sweep_files.hpp"
#include "core/io/json.hpp"
#include "core/io/table.hpp"

namespace rooftile::bridge {
namespace {

constexpr std::string_view kOpeningColumns =
    "shape_name,id_csv_entry,id_run,dtype,layout,M,N,K,transA,transB";

// The cells of kOpeningColumns, then those of `labels`, then `others`.
void append_row(std::string& csv, const Shape& shape, std::initializer_list<Label> labels,
                const Cells& others) {
  Cells cells;
  const auto add = [&](std::initializer_list<Label> some) {
    for (const Label label : some) cells.push_back(shape.labels[label]);
  };
  add({Label::shape_name, Label::id_csv_entry, Label::id_run, Label::dtype, Label::layout});
  for (const std::int64_t size : {shape.sizes.m, shape.sizes.n, shape.sizes.k})
    cells.push_back(fmt::to_string(size));
  add({Label::trans_a, Label::trans_b});
  add(labels);
  cells.emplace_back(name_of(shape.status));
  cells.insert(cells.end(), others.begin(), others.end());
  append_csv_row(csv, cells);
}

std::string index_csv(const Sweep& sweep) {
  std::string csv =
      fmt::format("{},a_type,b_type,c_type,d_type,compute_type,status,problem_idx\n", kOpeningColumns);
  for (const Shape& shape : sweep.shapes) {
    append_row(csv, shape, {Label::a_type, Label::b_type, Label::c_type, Label::d_type, Label::compute_type},
               {fmt::to_string(shape.problem_idx)});
  }
  return csv;
}

std::string prediction_csv(const Sweep& sweep) {
  std::string csv = fmt::format("{},status,predicted_kernels,accepting_epilogues,why_not,remedy,caution\n",
                                kOpeningColumns);
  constexpr EnumArray<Acceptance, const char*> kEpilogues{{"default cshuffle", "default", "", ""}};
  for (const Judgement& judgement : judge(sweep.shapes, {})) {
    const Shape& shape = sweep.shapes[judgement.shape];
    const Coverage& predicted = judgement.predicted;
    append_row(
        csv, shape, {},
        {fmt::to_string(predicted.kernels), kEpilogues[acceptance_of(judgement)],
         shape.runnable() ? predicted.why_not : judgement.reason, predicted.remedy, predicted.oversize});
  }
  return csv;
}

Cells result_cells(const Judgement& judgement) {
  const auto truth = [](bool value) { return value ? "True" : "False"; };
  const std::string& reason = judgement.reason;
  // Nothing is known of it, which is not the same as "no kernel works".
  if (judgement.outcome == Outcome::not_attempted) return {"", "", "", "", "", "", "", "", "", reason};
  if (judgement.trials.empty()) return {"False", "0", "False", "0", "", "", "", "", "", reason};
  std::vector<std::string_view> verified;
  for (const Trial& trial : judgement.trials) {
    if (trial.verified) verified.push_back(trial.kernel);
  }
  const Trial& best = judgement.trials.front();
  return {"True",
          fmt::to_string(judgement.trials.size()),
          truth(best.verified),
          fmt::to_string(verified.size()),
          best.kernel,
          best.max_rel ? fmt::to_string(*best.max_rel) : "",
          fmt::to_string(best.tflops),
          fmt::to_string(best.latency_ms),
          fmt::to_string(fmt::join(verified, ";")),
          reason};
}

}  // namespace

std::string problems_file(Group group) { return fmt::format("inputs/problems_{}.json", group.name()); }

std::string config_file(Arch arch, Type type) {
  return fmt::format("configs/kernels_{}_{}.json", name_of(arch), name_of(type));
}

std::string problems_json(std::span<const Sizes> problems) {
  std::vector<std::string> lines;
  for (const auto& [m, n, k] : problems)
    lines.push_back(fmt::format(R"(  {{"M": {}, "N": {}, "K": {}}})", m, n, k));
  return fmt::format("{{\"problems\": [\n{}\n]}}\n", fmt::join(lines, ",\n"));
}

// It lists 24 combinations, of which CK drops the eight that pair a compute pipeline with `interwave`.
std::string config_json(Arch arch, Type type) {
  const Sizes warp = warp_tile(arch, type).value();
  return fmt::format(R"({{
  "tile_config": {{
    "tile_m": {{"values": [{0}]}},
    "tile_n": {{"values": [{0}]}},
    "tile_k": {{"values": [{0}]}},
    "warp_m": {{"values": [{1}]}},
    "warp_n": {{"values": [{1}]}},
    "warp_k": {{"values": [1]}},
    "warp_tile_m": {{"values": [{2}]}},
    "warp_tile_n": {{"values": [{3}]}},
    "warp_tile_k": {{"values": [{4}]}}
  }},
  "trait_config": {{
    "pipeline": {{"values": ["compv3", "compv4", "mem"]}},
    "scheduler": {{"values": ["intrawave", "interwave"]}},
    "epilogue": {{"values": ["cshuffle", "default"]}},
    "pad_m": {{"values": [true]}},
    "pad_n": {{"values": [true]}},
    "pad_k": {{"values": [true]}},
    "persistent": {{"values": [false, true]}}
  }}
}}
)",
                     kTileSide, kWarpsPerSide, warp.m, warp.n, warp.k);
}

std::string record_json(const RunRecord& record) {
  return fmt::format(
      R"({{"schema_version": {}, "ending": "{}", "workers_lost": {}, "trials": {}, "problems": "{}"}})"
      "\n",
      kSchemaVersion, name_of(record.ending), record.workers_lost, record.trials,
      fmt::join(record.problems, " "));
}

std::string master_csv(const Sweep& sweep) {
  std::string csv = fmt::format(
      "{},compute_type,status,has_working_kernel,kernels_ok,verified,verified_count,working_kernel,verify_"
      "max_rel,"
      "best_tflops,best_latency_ms,verified_kernels,likely_fail_reason\n",
      kOpeningColumns);
  for (const Judgement& judgement : judge(sweep.shapes, sweep.runs))
    append_row(csv, sweep.shapes[judgement.shape], {Label::compute_type}, result_cells(judgement));
  return csv;
}

std::string folder_name(const Sweep& sweep, std::string_view sheet_name) {
  constexpr std::size_t kLongestStem = 24;
  std::string_view file = sheet_name.substr(sheet_name.rfind('/') + 1);
  std::string name = "sweep";
  bool in_word = false;
  for (const char letter : take_until(file, ".").substr(0, kLongestStem)) {
    if (is_letter_or_digit(letter)) name.append(in_word ? "" : "-").push_back(ascii_lower(letter));
    in_word = is_letter_or_digit(letter);
  }
  // Every other file follows from the index and the architecture.
  return fmt::format("{}-{}-{:08x}", name, name_of(sweep.arch), fingerprint(index_csv(sweep)) >> 32U);
}

std::vector<SweepFile> export_files(const Sweep& sweep, bool with_text) {
  std::vector<SweepFile> files;
  const auto add = [&](std::string_view name, const auto& write) {
    files.push_back({.name = std::string(name), .text = with_text ? write() : ""});
  };
  std::set<Type> types;
  for (const auto& group : problems_of(sweep.shapes)) {
    add(problems_file(group.first), [&] { return problems_json(group.second); });
    types.insert(group.first.type);
  }
  for (const Type type : types)
    add(config_file(sweep.arch, type), [&] { return config_json(sweep.arch, type); });
  add("predicted_coverage.csv", [&] { return prediction_csv(sweep); });
  add(kManifestFile, [&] {
    return fmt::format(R"({{"schema_version": {}, "arch": "{}"}})"
                       "\n",
                       kSchemaVersion, name_of(sweep.arch));
  });
  add(kIndexFile, [&] { return index_csv(sweep); });
  return files;
}

}  // namespace rooftile::bridge
