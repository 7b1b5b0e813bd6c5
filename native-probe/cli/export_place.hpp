// Where --output sends the files of an export.
#pragma once

#include <string>

#include "core/gemm/exports/export.hpp"

namespace rooftile::cli {

struct ExportPlace {
  std::string path;        // Empty for standard output.
  bool is_folder = false;  // Each file then takes its own name there.

  [[nodiscard]] bool is_printed() const { return path.empty(); }

  // Unless `is_printed`. It says what it wrote, and throws if it cannot.
  void save(const ExportFile& file) const;
};

// To call before the work, since it checks that the place can be written. A folder is made.
Result<ExportPlace> prepare_export_place(const std::string& output, bool needs_folder = false);

}  // namespace rooftile::cli
