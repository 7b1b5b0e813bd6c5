// A sweep as the files of its folder. Their names and columns are those of
// ozturkosu/Dispatcher-TileEngine-Benchmarking (d9d2cc07), and docs/bridge.md lists them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/input_file.hpp"
#include "core/formats/workloads/import.hpp"
#include "core/workload/bridge/sweep.hpp"

namespace rooftile::bridge {

inline constexpr std::string_view kIndexFile = "shape_index.csv";
inline constexpr std::string_view kManifestFile = "sweep.json";
inline constexpr std::string_view kMasterFile = "master_results.csv";
inline constexpr std::string_view kRecordEnding = ".run.json";

struct Sweep {
  Arch arch = Arch::gfx1250;
  std::vector<Shape> shapes;
  std::vector<Run> runs;
  bool from_folder = false;  // It was read from its index, and not from a sheet.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

// As typed. An empty one takes its default.
struct SheetSettings {
  std::string arch;
  std::string dtype;
  std::string column_major;
  std::string tokens;
  std::string tp;
};

// From any file that lists or logs GEMMs.
Result<Sweep> read_sheet(const InputFile& sheet, const SheetSettings& settings);

// From the index, with the results and the records of their runs. Other files are passed over.
Result<Sweep> read_folder(std::span<const InputFile> files);

bool is_index(std::string_view opening);
bool is_results(std::string_view opening);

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

// The index comes last, so that a folder which has one is whole. Without `with_text`, only the names are
// given.
std::vector<SweepFile> export_files(const Sweep& sweep, bool with_text = true);

}  // namespace rooftile::bridge
