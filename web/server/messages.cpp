#include "web/server/messages.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/io/error_json.hpp"

namespace rooftile {

HttpResponse json_response(int status, std::string json) {
  return {.status = status,
          .headers = {{"Content-Type", "application/json"}, {"Cache-Control", "no-store"}},
          .body = std::move(json)};
}

HttpResponse error_response(int status, const Error& error) {
  return json_response(status,
                       fmt::format("{{\"error\":{}}}\n", kErrorJson.text(error, JsonLayout::compact)));
}

HttpResponse refusal(int status, std::string field, std::string message) {
  return error_response(status, {.field = std::move(field), .message = std::move(message)});
}

}  // namespace rooftile
