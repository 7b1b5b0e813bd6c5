#include "core/io/input_file.hpp"

#include <memory>
#include <utility>

#include "core/base/escapes.hpp"
#include "core/io/binary_files.hpp"

namespace rooftile {

Result<TextSource> InputFile::open_text() const {
  return open().and_then(TextSource::open).map_error([&](Error error) {
    if (error.code == ErrorCode::unknown_format)
      error.message = advice_for_file(std::move(error.message), name);
    return error;
  });
}

Error InputFile::blame(Error error) const {
  if (!name.empty()) error.message = escape_control_chars(name, true) + ": " + error.message;
  return error;
}

InputFile memory_file(std::string name, std::string bytes) {
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  const auto open = [kept]() -> Result<ByteSource> {
    return [kept, source = memory_source(*kept)](std::span<char> buffer) { return source(buffer); };
  };
  return {.name = std::move(name), .open = open};
}

}  // namespace rooftile
