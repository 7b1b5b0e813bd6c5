// Requests and answers as the routes see them, apart from any HTTP library.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "web/http/protocol.hpp"

namespace rooftile {

struct HttpRequest {
  std::string method = "GET";
  std::string path;    // Decoded, and without the query.
  std::string client;  // Its IP address.
  std::string version = "HTTP/1.1";
  HttpHeaders headers;  // As they were sent.
  // For a route to call once it wants the body. Only a POST to the profiles has one.
  std::function<Result<std::string>()> read_body;
};

// Gives nothing for a request that the page's files should answer.
using HttpRoutes = std::function<std::optional<HttpResponse>(const HttpRequest&)>;

HttpResponse json_response(int status, std::string json);
HttpResponse error_response(int status, const Error& error);

// The client's fault, with the header or field that shows it.
HttpResponse refusal(int status, std::string field, std::string message);

}  // namespace rooftile
