#include "web/client/transport.hpp"

#include <fmt/format.h>
#include <httplib.h>

#include <algorithm>
#include <csignal>
#include <initializer_list>
#include <memory>
#include <utility>

#include "core/base/strings.hpp"
#include "core/device/profile_json.hpp"
#include "host/environment.hpp"
#include "rooftile/base/version.hpp"
#include "web/client/proxy.hpp"

namespace rooftile {
namespace {

constexpr std::chrono::seconds kConnectTimeout{10};
constexpr std::chrono::seconds kSilenceTimeout{20};
constexpr std::chrono::seconds kRequestTimeout{120};

tl::unexpected<TransportFault> permanent_fault(std::string message) {
  return tl::unexpected(TransportFault{.message = std::move(message)});
}

tl::unexpected<TransportFault> transient_fault(std::string message) {
  return tl::unexpected(TransportFault{.message = std::move(message), .is_transient = true});
}

// A server that hangs up while we write must be an error, and not the end of the program.
class PipeSignalIgnored {
 public:
  PipeSignalIgnored() = default;
  PipeSignalIgnored(const PipeSignalIgnored&) = delete;
  PipeSignalIgnored& operator=(const PipeSignalIgnored&) = delete;
  ~PipeSignalIgnored() { std::signal(SIGPIPE, before_); }

 private:
  void (*before_)(int) = std::signal(SIGPIPE, SIG_IGN);
};

std::string setting_or_first(const char* variable, std::initializer_list<const char*> paths) {
  if (std::string given = environment_variable(variable); !given.empty()) return given;
  for (const char* path : paths) {
    if (access(path, R_OK) == 0) return path;
  }
  return "";
}

// Our OpenSSL would look in the folder where it was built, so this finds the system's certificates: those of
// Debian, Red Hat, SUSE and Alpine.
void trust_system_certificates(httplib::Client& client) {
  const std::string file = setting_or_first(
      "SSL_CERT_FILE", {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                        "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"});
  const std::string folder = setting_or_first("SSL_CERT_DIR", {"/etc/ssl/certs", "/etc/pki/tls/certs"});
  client.set_ca_cert_path(file, folder);
  // Given both, the library reads only the file.
  if (!file.empty() && !folder.empty())
    SSL_CTX_load_verify_locations(static_cast<SSL_CTX*>(client.tls_context()), nullptr, folder.c_str());
}

std::string basic_authorization(const std::string& credentials) {
  const std::size_t colon = std::min(credentials.find(':'), credentials.size());
  const std::string password = credentials.substr(std::min(colon + 1, credentials.size()));
  return httplib::make_basic_authentication_header(credentials.substr(0, colon), password, true).second;
}

void use_proxy(httplib::Client& client, const Url& proxy, bool tunnels) {
  client.set_proxy(proxy.host, proxy.port);
  if (proxy.credentials.empty()) return;
  const std::string authorization = basic_authorization(httplib::decode_uri_component(proxy.credentials));
  // The library's own setting would send the password on through a tunnel, to the server.
  client.set_header_writer([authorization, tunnels, first = std::make_shared<bool>(true)](
                               httplib::Stream& stream, httplib::Headers& headers) {
    if (std::exchange(*first, false) || !tunnels) headers.emplace("Proxy-Authorization", authorization);
    return httplib::detail::write_headers(stream, headers);
  });
}

Exchange explain(const httplib::Result& result, const Url& url, const std::optional<Url>& proxy) {
  using enum httplib::Error;
  const std::string route = url.authority() + (proxy ? " through the proxy " + proxy->authority() : "");
  switch (result.error()) {
    case SSLLoadingCerts:
      return permanent_fault("Cannot read the trusted certificates. Check SSL_CERT_FILE and SSL_CERT_DIR.");
    case SSLServerVerification:
      return permanent_fault(fmt::format(
          "The certificate of {} is not trusted: {}. If a private authority signed it, name that "
          "authority's certificate in SSL_CERT_FILE.",
          url.host, X509_verify_cert_error_string(static_cast<long>(result.ssl_backend_error()))));
    case SSLServerHostnameVerification:
      return permanent_fault(
          fmt::format("The certificate of {} is for another name. Use that name.", url.host));
    case SSLConnection:
      return transient_fault(
          fmt::format("The TLS handshake with {} failed. Check that it speaks HTTPS.", route));
    case ExceedMaxPayloadSize:
      return permanent_fault(
          fmt::format("The answer of {} is over the limit of 1 MiB for a profile.", route));
    case ProxyConnection:
    case Connection:
    case ConnectionTimeout:
      return transient_fault(
          fmt::format("Cannot connect to {}. Check the address, and that it is running.", route));
    default:
      return transient_fault(
          fmt::format("The connection to {} broke off or fell silent before a whole answer.", route));
  }
}

Exchange proxy_refusal(int status, const Url& url, const Url& proxy) {
  const std::string message =
      fmt::format("The proxy {} answered {} {}. Check the proxy variables, or add {} to no_proxy.",
                  proxy.authority(), status, httplib::status_message(status), url.host);
  return status >= 500 ? transient_fault(message) : permanent_fault(message);
}

}  // namespace

Exchange send_request(const OutgoingRequest& request) {
  const Url& url = request.url;
  const auto proxy = proxy_for(url);
  if (!proxy) return permanent_fault(proxy.error().message);
  const PipeSignalIgnored ignored;
  httplib::Client client(url.origin());
  if (!client.is_valid())
    return permanent_fault(fmt::format("Cannot set up a connection to {}.", url.origin()));
  client.set_connection_timeout(kConnectTimeout);
  client.set_read_timeout(kSilenceTimeout);
  client.set_write_timeout(kSilenceTimeout);
  client.set_max_timeout(kRequestTimeout);
  client.set_payload_max_length(kMaxProfileBytes);
  client.set_path_encode(false);
  if (url.tls) {
    trust_system_certificates(client);
    // Simple servers end an answer by hanging up. That hides no cut from us, since JSON shows its own end.
    SSL_CTX_set_options(static_cast<SSL_CTX*>(client.tls_context()), SSL_OP_IGNORE_UNEXPECTED_EOF);
  }
  if (*proxy) use_proxy(client, **proxy, url.tls);

  httplib::Headers headers{{"Accept", "application/json"},
                           {"User-Agent", fmt::format("rooftile/{}", kVersion)}};
  if (!request.token.empty()) headers.emplace("Authorization", "Bearer " + request.token);
  httplib::Result result = request.json.empty()
                               ? client.Get(url.target(), headers)
                               : client.Post(url.target(), headers, request.json, "application/json");
  if (!result) return explain(result, url, *proxy);
  if (*proxy && (result.error() == httplib::Error::ProxyConnection || result->status == 407))
    return proxy_refusal(result->status, url, **proxy);
  HttpResponse response{.status = result->status, .body = std::move(result->body)};
  for (const auto& [name, value] : result->headers) response.headers[ascii_lower(name)] = value;
  return response;
}

}  // namespace rooftile
