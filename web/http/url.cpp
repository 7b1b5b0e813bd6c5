#include "web/http/url.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <utility>

#include "core/base/strings.hpp"

namespace rooftile {
namespace {

int default_port(bool tls) { return tls ? 443 : 80; }

tl::unexpected<Error> malformed(std::string_view why) {
  return fail(ErrorCode::bad_input, "url", fmt::format("The address {}.", why));
}

// Removes the first `mark` and what follows it, and returns what followed.
std::string_view cut_from(std::string_view& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

Result<Url> with_authority(Url url, std::string_view authority) {
  if (const std::size_t at = authority.rfind('@'); at != std::string_view::npos) {
    url.credentials = authority.substr(0, at);
    authority.remove_prefix(at + 1);
  }
  url.port = default_port(url.tls);
  if (const std::size_t colon = authority.rfind(':');
      colon != std::string_view::npos && !authority.ends_with(']')) {
    const std::string_view digits = authority.substr(colon + 1);
    const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), url.port);
    if (fault != std::errc{} || end != digits.end() || url.port < 1 || url.port > kMaxPort)
      return malformed("has a port that is not a number from 1 to 65535");
    authority = authority.substr(0, colon);
  }
  const bool bracketed = authority.starts_with('[') && authority.ends_with(']');
  url.host = ascii_lower(bracketed ? authority.substr(1, authority.size() - 2) : authority);
  const bool valid =
      bracketed ? url.host.find(':') != std::string::npos && parse_ip_address(url.host)
                : url.host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") == std::string::npos;
  if (url.host.empty() || !valid) return malformed("has no valid host name");
  return url;
}

}  // namespace

std::string Url::authority() const {
  const std::string name = host.find(':') == std::string::npos ? host : "[" + host + "]";
  return port == default_port(tls) ? name : fmt::format("{}:{}", name, port);
}

std::string Url::origin() const { return (tls ? "https://" : "http://") + authority(); }

std::string Url::target() const { return query.empty() ? path : path + "?" + query; }

Result<Url> parse_url(std::string_view text) {
  if (std::ranges::any_of(text, [](unsigned char letter) { return letter <= ' ' || letter == 0x7f; }))
    return malformed("holds a space or a control character");
  const std::size_t mark = text.find("://");
  const std::string scheme = ascii_lower(text.substr(0, mark));
  if (mark == std::string_view::npos || (scheme != "http" && scheme != "https"))
    return malformed("must start with http:// or https://");
  text.remove_prefix(mark + 3);
  cut_from(text, '#');
  Url url{.tls = scheme == "https"};
  url.query = cut_from(text, '?');
  url.path += cut_from(text, '/');
  return with_authority(std::move(url), text);
}

Result<Url> resolve_url(const Url& base, std::string_view reference) {
  if (reference.starts_with("//")) return parse_url(fmt::format("http{}:{}", base.tls ? "s" : "", reference));
  if (reference.find(':') < reference.find_first_of("/?#")) return parse_url(reference);
  const std::string folder = reference.starts_with('/') ? "" : base.path.substr(0, base.path.rfind('/') + 1);
  return parse_url(fmt::format("{}{}{}", base.origin(), folder, reference)).map([](Url url) {
    url.path = std::filesystem::path(url.path).lexically_normal().string();
    return url;
  });
}

Url as_folder(Url url) {
  if (url.path.ends_with("/index.html")) url.path.resize(url.path.rfind('/'));
  if (!url.path.ends_with('/')) url.path += '/';
  url.query.clear();
  return url;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    std::uint8_t byte = 0;
    const std::string_view digits = text.substr(1, 2);
    const bool escaped = text.front() == '%' && digits.size() == 2 &&
                         std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    decoded += escaped ? static_cast<char>(byte) : text.front();
    text.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

std::optional<IpAddress> parse_ip_address(const std::string& text) {
  const std::string as_ipv6 = text.find(':') == std::string::npos ? "::ffff:" + text : text;
  IpAddress address{};
  const bool is_ipv4_or_6 = text.find_first_of(".:") != std::string::npos;
  if (!is_ipv4_or_6 || inet_pton(AF_INET6, as_ipv6.c_str(), address.data()) != 1) return std::nullopt;
  return address;
}

bool is_loopback_host(const std::string& host) {
  auto address = parse_ip_address(host);
  if (!address) return host == "localhost" || host.ends_with(".localhost");
  if (address == parse_ip_address("::1")) return true;
  std::fill(address->end() - 3, address->end(), 0);
  return address == parse_ip_address("127.0.0.0");
}

}  // namespace rooftile
