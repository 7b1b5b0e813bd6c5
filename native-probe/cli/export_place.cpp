#include "native-probe/cli/export_place.hpp"

#include <filesystem>

#include "native-probe/cli/output.hpp"

namespace rooftile::cli {

void ExportPlace::save(const ExportFile& file) const {
  std::filesystem::path target = path;
  if (is_folder) target /= file.name;
  write_file(target, file.text);
  print_note("Wrote " + target.string());
}

Result<ExportPlace> prepare_export_place(const std::string& output, bool needs_folder) {
  if (output.empty() || output == "-") return ExportPlace{};
  std::error_code ignored;
  const bool is_folder =
      needs_folder || output.ends_with('/') || std::filesystem::is_directory(output, ignored);
  return (is_folder ? prepare_folder(output) : check_writable(output)).map([&] {
    return ExportPlace{.path = output, .is_folder = is_folder};
  });
}

}  // namespace rooftile::cli
