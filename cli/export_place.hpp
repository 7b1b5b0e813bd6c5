// Where --output sends the files of an export.
#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"
#include "core/ops/gemm/exports/export.hpp"

namespace rooftile::cli {

struct ExportPlace {
  std::string path;        // Empty for standard output.
  bool is_folder = false;  // Each file then takes its own name there.
  bool force = false;

  [[nodiscard]] bool is_printed() const { return path.empty(); }

  // Writes all of the files and says so, or refuses and writes none. It does nothing if `is_printed`.
  [[nodiscard]] Result<void> save(std::span<const ExportFile> files) const;
};

// To call before the work and after the inputs are known, since it checks that the place can be written and
// is none of them. It changes nothing.
Result<ExportPlace> read_export_place(const Arguments& arguments, bool needs_folder = false);

}  // namespace rooftile::cli
