#include "core/importers/peek.hpp"

#include <memory>
#include <utility>

namespace rooftile {

void peek(InputFile& file, const std::function<void(TextSource&)>& look) {
  const auto bytes = file.open();
  if (!bytes) return;
  const auto rest = std::make_shared<ByteSource>(*bytes);
  const auto taken = std::make_shared<std::string>();
  auto source = TextSource::open([&](std::span<char> buffer) {
    return (*rest)(buffer).map([&](std::size_t size) {
      taken->append(buffer.data(), size);
      return size;
    });
  });
  if (source) look(*source);
  if (!file.in_folder) {
    file.open = [rest, taken, reopen = file.open]() -> Result<ByteSource> {
      if (!*rest) return reopen();
      return [taken, first = memory_source(*taken),
              then = std::exchange(*rest, nullptr)](std::span<char> buffer) {
        const auto size = first(buffer);
        return size == 0U ? then(buffer) : size;
      };
    };
  }
}

std::string peek_opening(InputFile& file) {
  std::string opening;
  peek(file, [&](const TextSource& source) { opening = source.opening(); });
  return opening;
}

}  // namespace rooftile
