// The files of data/ that the build puts into the program.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace rooftile {

struct EmbeddedFile {
  std::string_view path;  // Under data/: "devices/h100-sxm.json".
  std::string_view text;
};

// In order of path.
std::span<const EmbeddedFile> embedded_files();

// Takes a path under data/, such as "templates/triton_bench.py". Asking for a missing file is our own bug,
// and throws.
std::string_view embedded_text(std::string_view path);

// `read` turns the file's text into a Result. A broken file is our own bug too.
template <class Read>
auto read_embedded(std::string_view path, Read read) {
  auto result = read(embedded_text(path));
  if (!result) throw std::logic_error("data/" + std::string(path) + ": " + result.error().message);
  return *std::move(result);
}

}  // namespace rooftile
