#include "web/server/access.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "core/base/lists.hpp"
#include "core/base/strings.hpp"
#include "core/io/json.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {
namespace {

// A name for others to use means that they can reach it, even if only through a proxy.
bool has_public_name(const AccessRules& rules) {
  return (rules.public_url && !is_loopback_host(rules.public_url->host)) ||
         !std::ranges::all_of(rules.listed_names, is_loopback_host);
}

bool knows_name(const AccessRules& rules, const std::string& host) {
  return is_loopback_host(host) || (!rules.loopback && parse_ip_address(host)) ||
         is_among(host, rules.own_names) || is_among(host, rules.listed_names) ||
         (rules.public_url && rules.public_url->host == host);
}

// To a server on loopback a proxy is a client on this machine, whoever is behind it. Most say so in a header.
// One that adds none may still pass on the machine's name, or speak HTTP/1.0, as nginx long did by default
// and no browser does.
bool is_forwarded(const AccessRules& rules, const HttpRequest& request) {
  const auto marks_proxy = [](const auto& header) {
    return header.first.starts_with("x-forwarded-") ||
           is_among(header.first, name_list("forwarded", "via", "x-real-ip", "x-client-ip", "true-client-ip",
                                            "cf-connecting-ip"));
  };
  if (request.version == "HTTP/1.0" || std::ranges::any_of(request.headers, marks_proxy)) return true;
  const auto site = requested_site(request);
  return site && !is_loopback_host(site->host) &&
         (rules.own_names.empty() || site->host != rules.own_names.front());
}

bool is_own_origin(const AccessRules& rules, const HttpRequest& request, const std::string& text) {
  const auto origin = parse_url(text);
  if (!origin) return false;
  if (rules.public_url && origin->origin() == rules.public_url->origin()) return true;
  return origin->authority() == ascii_lower(header_of(request.headers, "host"));
}

bool carries_token(const HttpRequest& request, const std::string& token) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string header = header_of(request.headers, "authorization");
  if (!ascii_lower(header).starts_with(kScheme)) return false;
  const std::string given(trim(std::string_view(header).substr(kScheme.size())));
  return given.size() == token.size() && CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

HttpResponse unauthorised(std::string_view message) {
  HttpResponse response = refusal(401, "Authorization", std::string(message));
  response.headers["WWW-Authenticate"] = R"(Bearer realm="rooftile")";
  return response;
}

}  // namespace

std::string host_info_json(UploadPolicy uploads) {
  return fmt::format("{{\"schema_version\":{},\"uploads\":\"{}\"}}\n", kSchemaVersion, name_of(uploads));
}

std::optional<Url> requested_site(const HttpRequest& request) {
  const std::string host = header_of(request.headers, "host");
  if (host.find_first_of("/?#@") != std::string::npos) return std::nullopt;
  const bool tls = header_of(request.headers, "x-forwarded-proto") == "https";
  const auto site = parse_url((tls ? "https://" : "http://") + host);
  return site ? std::optional(*site) : std::nullopt;
}

UploadPolicy AccessRules::uploads() const {
  if (open_uploads) return UploadPolicy::open;
  if (!token.empty()) return UploadPolicy::token;
  return loopback && !has_public_name(*this) ? UploadPolicy::open : UploadPolicy::closed;
}

UploadPolicy AccessRules::uploads_for(const HttpRequest& request) const {
  const UploadPolicy direct = uploads();
  return direct == UploadPolicy::open && !open_uploads && is_forwarded(*this, request) ? UploadPolicy::closed
                                                                                       : direct;
}

// Any site can point its own name at our address, and its scripts then count as ours (DNS rebinding). A
// server on a network that was told no names cannot tell that from its real name. It refuses only what such a
// script could gain by: an upload that needs no token.
std::optional<HttpResponse> AccessRules::check_host(const HttpRequest& request) const {
  const bool reads = request.method == "GET" || request.method == "HEAD";
  if (reads && !request.headers.contains("host")) return std::nullopt;  // A health check; never a browser.
  const bool any_name = !loopback && !has_public_name(*this) && (reads || uploads() != UploadPolicy::open);
  if (const auto site = requested_site(request); site && (any_name || knows_name(*this, site->host)))
    return std::nullopt;
  return refusal(403, "Host",
                 fmt::format("This server does not answer to the name {}. Its operator can add a name with "
                             "--public-url or --allow-host.",
                             quote(header_of(request.headers, "host"))));
}

std::optional<HttpResponse> AccessRules::check_upload(const HttpRequest& request) const {
  if (const auto origin = request.headers.find("origin");
      origin != request.headers.end() && !is_own_origin(*this, request, origin->second)) {
    return refusal(403, "Origin",
                   fmt::format("A page at {} may not upload here. Use this server's own page; behind a "
                               "proxy, its operator must give --public-url.",
                               quote(origin->second)));
  }
  if (uploads_for(request) == UploadPolicy::closed) {
    return unauthorised(
        fmt::format("Uploads {}need a token, and this server has none. Its operator can start it with "
                    "ROOFTILE_TOKEN set, "
                    "or with --open-uploads.",
                    uploads() == UploadPolicy::open ? "through a proxy " : ""));
  }
  if (uploads() == UploadPolicy::open || carries_token(request, token)) return std::nullopt;
  return unauthorised(request.headers.contains("authorization")
                          ? "The token is wrong. Ask the server's operator for it."
                          : "Uploads to this server need a token. Ask its operator for it.");
}

}  // namespace rooftile
