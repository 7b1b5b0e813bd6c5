#include "cli/export_place.hpp"

#include <filesystem>
#include <vector>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/output_files.hpp"

namespace rooftile::cli {

Result<void> ExportPlace::save(std::span<const ExportFile> files) const {
  if (is_printed()) return {};
  const std::filesystem::path named = path;
  std::vector<FileChange> changes;
  for (const ExportFile& file : files) {
    changes.push_back({.path = is_folder ? named / file.name : named,
                       .text = file.text,
                       .consent = consent_if(!is_folder)});
  }
  return save_files(changes, {.force = force}).map([&] {
    for (const FileChange& change : changes) print_note("Wrote " + change.path.string());
  });
}

Result<ExportPlace> read_export_place(const Arguments& arguments, bool needs_folder) {
  const std::string& output = arguments.output;
  if (output.empty() || output == "-") return ExportPlace{};
  std::error_code ignored;
  const bool is_folder =
      needs_folder || output.ends_with('/') || std::filesystem::is_directory(output, ignored);
  return (is_folder ? check_output_folder(output) : check_output_file(output)).map([&] {
    return ExportPlace{.path = output, .is_folder = is_folder, .force = is_forced(arguments)};
  });
}

}  // namespace rooftile::cli
