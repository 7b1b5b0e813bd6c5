#include "core/io/text_sink.hpp"

#include <algorithm>
#include <vector>

namespace rooftile {

void write_in_order(std::size_t count, const std::function<std::string(std::size_t)>& text_of,
                    const ParallelFor& run, const TextSink& sink) {
  constexpr std::size_t kBatch = 4096;
  std::vector<std::string> texts;
  for (std::size_t first = 0; first < count; first += kBatch) {
    texts.resize(std::min(kBatch, count - first));
    run(texts.size(), [&](std::size_t i) { texts[i] = text_of(first + i); });
    std::string joined;
    for (const std::string& text : texts) joined += text;
    sink(joined);
  }
}

}  // namespace rooftile
