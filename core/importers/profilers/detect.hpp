// Tells which profiler wrote a file, by its content, and reads it.
#pragma once

#include <optional>
#include <string_view>

#include "core/importers/profilers/format.hpp"

namespace rooftile {

// True of a profiler's other outputs too, such as API statistics, which `import_file` refuses by name.
bool is_profiler_output(std::string_view opening);

// Nothing if no profiler wrote it.
Result<std::optional<Imported>> import_file(TextSource& source, const Profile* device);

}  // namespace rooftile
