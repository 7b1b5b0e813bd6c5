// A file that the host offers to the core, which pulls its bytes when it comes to it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/io/text_source.hpp"

namespace rooftile {

struct InputFile {
  std::string name;  // For messages, with its folders if it has any. Its format is told by content.
  std::function<Result<ByteSource>()> open;  // The bytes, decompressed.
  bool in_folder = false;  // It came with a folder, so one of another kind is passed over and not refused.
  bool is_pipe = false;    // Only the first `open` gives its bytes.

  // An error does not name the file: see `blame`.
  [[nodiscard]] Result<TextSource> open_text() const;

  // The same error, opening with the file's name.
  [[nodiscard]] Error blame(Error error) const;
};

// It keeps its own copy of the bytes.
InputFile memory_file(std::string name, std::string bytes);

}  // namespace rooftile
