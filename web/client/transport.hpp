// One request over HTTP or HTTPS. It is the client's only use of cpp-httplib.
#pragma once

#include <string>

#include "web/http/protocol.hpp"
#include "web/http/url.hpp"

namespace rooftile {

struct OutgoingRequest {
  Url url;
  std::string json;   // It is a POST if there is any, and otherwise a GET.
  std::string token;  // Sent if there is one.
};

// Why no answer came.
struct TransportFault {
  std::string message;
  bool is_transient = false;  // Trying again could help.
};

using Exchange = tl::expected<HttpResponse, TransportFault>;

// It checks certificates, goes through the environment's proxy, and follows no redirect.
Exchange send_request(const OutgoingRequest& request);

}  // namespace rooftile
