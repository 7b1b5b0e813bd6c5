#include "web/client/proxy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/strings.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {
namespace {

// "10.0.0.0/8"
bool in_network(const std::string& host, const std::string& network) {
  constexpr std::int64_t kBits = 128;
  constexpr std::int64_t kMappedPrefixBits = 96;
  const std::size_t slash = network.find('/');
  const auto address = parse_ip_address(host);
  const auto base = parse_ip_address(network.substr(0, slash));
  const auto length = parse_integer(network.substr(slash + 1), "no_proxy");
  if (!address || !base || !length || *length < 0 || *length > kBits) return false;
  const std::int64_t bits = *length + (network.find(':') == std::string::npos ? kMappedPrefixBits : 0);
  for (std::int64_t bit = 0; bit < std::min(bits, kBits); ++bit) {
    if (((address->at(bit / 8) ^ base->at(bit / 8)) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

// An entry is "*", an address, a network, or a domain with its subdomains; it may name a port.
bool exempts(std::string entry, const Url& url) {
  if (entry == "*" || entry == url.host) return true;
  if (entry.find('/') != std::string::npos) return in_network(url.host, entry);
  if (const std::string port = fmt::format(":{}", url.port); entry.ends_with(port))
    entry.resize(entry.size() - port.size());
  if (parse_ip_address(url.host)) return entry == url.host || entry == "[" + url.host + "]";
  entry.erase(0, entry.find_first_not_of("*."));
  return entry == url.host || url.host.ends_with("." + entry);
}

bool is_exempt(std::string_view list, const Url& url) {
  return std::ranges::any_of(words_of(list, ", \t\r\n"),
                             [&](std::string_view entry) { return exempts(ascii_lower(entry), url); });
}

}  // namespace

Result<std::optional<Url>> proxy_for(const Url& url, const std::function<std::string(const char*)>& lookup) {
  const std::string exempt = lookup("no_proxy");
  if (is_exempt(exempt.empty() ? lookup("NO_PROXY") : exempt, url)) return std::nullopt;
  const std::array names{url.tls ? "https_proxy" : "http_proxy", url.tls ? "HTTPS_PROXY" : "HTTP_PROXY",
                         "all_proxy", "ALL_PROXY"};
  for (const char* name : names) {
    const std::string given = lookup(name);
    const std::string value(trim(given));
    if (value.empty()) continue;
    const std::size_t mark = value.find("://");
    const bool has_scheme = mark != std::string::npos;
    const auto proxy = parse_url("http://" + value.substr(has_scheme ? mark + 3 : 0));
    // To a proxy on another machine, a loopback address means that machine.
    if (proxy && is_loopback_host(url.host) && !is_loopback_host(proxy->host)) return std::nullopt;
    if (proxy && (!has_scheme || ascii_lower(value).starts_with("http://"))) return *proxy;
    return fail(ErrorCode::bad_input, name,
                fmt::format("{} must name a plain HTTP proxy, such as http://proxy.example.com:3128. Change "
                            "it, or add {} to no_proxy.",
                            name, url.host));
  }
  return std::nullopt;
}

}  // namespace rooftile
