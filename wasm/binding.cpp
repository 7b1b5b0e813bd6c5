// The whole binding: JSON in and JSON out, so JavaScript has nothing to free. docs/json.md has the requests.
#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <chrono>
#include <functional>
#include <new>
#include <string>
#include <vector>

#include "core/commands/answer.hpp"
#include "wasm/out_of_memory.hpp"

namespace {

using emscripten::val;
using rooftile::ByteSource;
using rooftile::Result;

// `fill` copies into the view that it is given and returns the count, or a sentence if it cannot.
ByteSource pull_from(const val& fill) {
  return [fill](std::span<char> buffer) -> Result<std::size_t> {
    auto* const bytes = reinterpret_cast<unsigned char*>(buffer.data());
    const val count = fill(emscripten::typed_memory_view(buffer.size(), bytes));
    if (count.isString()) return rooftile::fail(rooftile::ErrorCode::bad_input, "", count.as<std::string>());
    return count.as<std::size_t>();
  };
}

// On this thread, telling `on_progress` the fraction that is done a few times a second.
rooftile::ParallelFor reporting_to(const val& on_progress) {
  return [on_progress](std::size_t count, const std::function<void(std::size_t)>& work) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds kPause{100};
    constexpr std::size_t kStepsBetweenLooks = 16;
    auto due = Clock::now() + kPause;
    bool told = false;
    for (std::size_t index = 0; index < count; ++index) {
      work(index);
      if (index % kStepsBetweenLooks != 0 || !on_progress.as<bool>() || Clock::now() < due) continue;
      on_progress(static_cast<double>(index) / static_cast<double>(count));
      due = Clock::now() + kPause;
      told = true;
    }
    if (told) on_progress(1);
  };
}

// `streams` is a list of {name, inFolder, open}, as src/streams.ts makes them. Any other exception is our own
// bug. It reaches JavaScript, whose caller discards the module.
std::string answer(const std::string& request, const val& streams, const val& on_progress) {
  static rooftile::WorkloadSession session;
  static rooftile::KeptMemos memos;
  try {
    std::vector<rooftile::InputFile> files;
    for (const val& stream : emscripten::vecFromJSArray<val>(streams)) {
      files.push_back(
          {.name = stream["name"].as<std::string>(),
           .open = [stream]() -> Result<ByteSource> { return pull_from(stream.call<val>("open")); },
           .in_folder = stream["inFolder"].isTrue()});
    }
    return rooftile::answer_json_in_session(request, files, session, reporting_to(on_progress), &memos);
  } catch (const std::bad_alloc&) {
    return rooftile::kOutOfMemoryReply;
  }
}

}  // namespace

EMSCRIPTEN_BINDINGS(rooftile) {
  rooftile::throw_when_out_of_memory();
  emscripten::function("answerJsonWithFiles", &answer);
}
