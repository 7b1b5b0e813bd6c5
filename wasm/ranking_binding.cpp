// A smaller module with only the requests that rank, so that the page's first answer need not wait for the
// rest.
#include <emscripten/bind.h>

#include <string>

#include "core/formats/request.hpp"
#include "core/formats/responders.hpp"

namespace {

std::string answer(const std::string& request) {
  return rooftile::reply_json(rooftile::parse_json(request).and_then(
      [](const auto& json) { return rooftile::answer_ranking(*json); }));
}

}  // namespace

EMSCRIPTEN_BINDINGS(rooftile) { emscripten::function("answerJson", &answer); }
