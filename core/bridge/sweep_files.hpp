// A sweep as the files of its folder. Their names and columns are those of
// ozturkosu/Dispatcher-TileEngine-Benchmarking (d9d2cc07), and docs/bridge.md lists them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/bridge/sweep.hpp"
#include "core/importers/shapes/import.hpp"
#include "core/importers/sweep_tables.hpp"
#include "core/io/input_file.hpp"

namespace rooftile::bridge {

inline constexpr std::string_view kIndexFile = "shape_index.csv";
inline constexpr std::string_view kManifestFile = "sweep.json";
inline constexpr std::string_view kMasterFile = "master_results.csv";
inline constexpr std::string_view kRecordEnding = ".run.json";

// What a sweep was read from. A `master` is a master_results.csv alone.
enum class Source : std::uint8_t { sheet, folder, master };

struct Sweep {
  Arch arch = Arch::gfx1250;
  std::vector<Shape> shapes;
  std::vector<Run> runs;           // Of a folder.
  std::vector<Summary> summaries;  // Of a master: one for each shape.
  Source source = Source::sheet;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;

  [[nodiscard]] bool has_results() const { return source != Source::sheet; }
  // Merged results do not name theirs.
  [[nodiscard]] std::optional<Arch> known_arch() const {
    return source == Source::master ? std::nullopt : std::optional(arch);
  }
};

struct SheetOptions {
  Arch arch = Arch::gfx1250;
  // Of a row that has none. It is spelt as in a file, since the sweep tells fp8 from bf8.
  std::string type = "bf16";
  ShapeOptions shapes;
};

// From any file that lists or logs GEMMs.
Result<Sweep> read_sheet(const InputFile& sheet, const SheetOptions& options);

// Fails unless each group's indices count from 0 without a gap or a repeat, in any order.
Result<std::vector<Shape>> read_index(const InputFile& file);

// From the index, with the results and the records of their runs. Other files are passed over.
Result<Sweep> read_folder(std::span<const InputFile> files);

// From merged results, whoever wrote them. Its shapes have no `problem_idx`, so it is only for a report.
Result<Sweep> read_master(const InputFile& file);

// What `bridge run` keeps beside each results file.
struct RunRecord {
  std::vector<std::int64_t> problems;
  Ending ending = Ending::running;
  std::int64_t workers_lost = 0;
  std::int64_t trials = 0;  // In the file when the driver ended.
};

// The kernels that ran, with `problem_idx` as the file has it.
struct ResultRows {
  std::vector<Trial> trials;
  std::vector<Sizes> sizes;  // Of each trial.
  bool cut_off = false;
};
Result<ResultRows> read_results(const InputFile& file);

struct SweepFile {
  std::string name;  // Within the folder.
  std::string text;
};

std::string problems_file(Group group);
std::string config_file(Arch arch, Type type);

std::string problems_json(std::span<const Sizes> problems);
std::string config_json(Arch arch, Type type);
std::string record_json(const RunRecord& record);
std::string master_csv(const Sweep& sweep);

// Whether `text` is what `master_csv` gives for this sweep with some of its results, so that the present one
// supersedes it.
bool is_earlier_master(std::string_view text, const Sweep& sweep);

// For the folder of an export: "sweep-llama-gfx942-1f0c93a2". Sweeps whose files differ get different names.
std::string folder_name(const Sweep& sweep, std::string_view sheet_name);

// The index comes last, so that a folder which has one is whole. Without `with_text`, only the names are
// given.
std::vector<SweepFile> export_files(const Sweep& sweep, bool with_text = true);

}  // namespace rooftile::bridge
