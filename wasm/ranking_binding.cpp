// A smaller module with only the requests that rank, so that the page's first answer need not wait for the
// rest.
#include <emscripten/bind.h>

#include <new>
#include <string>

#include "core/commands/rank/answer.hpp"
#include "wasm/out_of_memory.hpp"

namespace {

std::string answer(const std::string& request) {
  static rooftile::KeptMemos memos;
  try {
    return rooftile::answer_command(rooftile::ranking_commands(), request, {.memos = &memos});
  } catch (const std::bad_alloc&) {
    return rooftile::kOutOfMemoryReply;
  }
}

}  // namespace

EMSCRIPTEN_BINDINGS(rooftile) {
  rooftile::throw_when_out_of_memory();
  emscripten::function("answerJson", &answer);
}
