// Who may ask what of a server.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/names.hpp"
#include "web/http/url.hpp"
#include "web/server/messages.hpp"

namespace rooftile {

enum class UploadPolicy : std::uint8_t { open, token, closed };
constexpr auto enum_names(UploadPolicy /*tag*/) { return name_list("open", "token", "closed"); }

// The answer of api/v1/host, from which the page learns what its Share button can offer.
std::string host_info_json(UploadPolicy uploads);

struct AccessRules {
  bool loopback = true;                   // It listens where only this machine can connect.
  std::vector<std::string> own_names;     // What it listens on, then this machine's name.
  std::vector<std::string> listed_names;  // Others that the operator gave.
  std::optional<Url> public_url;          // The page's folder as visitors see it, behind a proxy.
  std::string token;
  bool open_uploads = false;

  // For a client that connects directly; and for this request, which may have come through a proxy.
  [[nodiscard]] UploadPolicy uploads() const;
  [[nodiscard]] UploadPolicy uploads_for(const HttpRequest& request) const;

  // Each gives the refusal, if there is one.
  [[nodiscard]] std::optional<HttpResponse> check_host(const HttpRequest& request) const;
  [[nodiscard]] std::optional<HttpResponse> check_upload(const HttpRequest& request) const;
};

// The site's root as the request names it. Absent if its Host is missing or malformed.
std::optional<Url> requested_site(const HttpRequest& request);

}  // namespace rooftile
