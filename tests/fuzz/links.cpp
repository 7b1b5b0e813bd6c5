// Links, addresses and HTTP headers. The client and the routes are called directly, so no socket is opened.
#include <fmt/format.h>
#include <httplib.h>
#include <openssl/evp.h>
#include <zlib.h>

#include <algorithm>

#include "core/io/numbers.hpp"
#include "tests/fuzz/target.hpp"
#include "web/client/link.hpp"
#include "web/client/profiles.hpp"
#include "web/client/proxy.hpp"
#include "web/server/routes.hpp"

namespace rooftile::fuzz {
namespace {

// As the page writes it. No mutation of a link would keep its checksum right.
std::string fragment_of(std::string_view state) {
  std::vector<Bytef> packed(compressBound(state.size()));
  uLongf size = packed.size();
  compress2(packed.data(), &size, reinterpret_cast<const Bytef*>(state.data()), state.size(), Z_BEST_SPEED);
  std::vector<unsigned char> digits(2 * size + 4);
  digits.resize(EVP_EncodeBlock(digits.data(), packed.data(), static_cast<int>(size)));
  std::ranges::replace(digits, '+', '-');
  std::ranges::replace(digits, '/', '_');
  return "#1." + std::string(digits.begin(), digits.end());
}

// From lines of "name: value".
HttpHeaders headers_in(std::string_view text) {
  HttpHeaders headers;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const std::size_t colon = line.find(':');
    headers.emplace(line.substr(0, colon), trim(line.substr(colon + 1)));
  }
  return headers;
}

// Its first answer has the input's status, and any later one is 200.
RetryingClient scripted_client(std::string_view input) {
  const auto status =
      std::clamp<std::int64_t>(parse_integer(part_named(input, "status"), "").value_or(200), 0, 999);
  HttpResponse response{.status = static_cast<int>(status),
                        .headers = headers_in(part_named(input, "headers")),
                        .body = std::string(part_named(input, "body"))};
  return {.retries = 1,
          .send = [response](const OutgoingRequest& request) mutable -> Exchange {
            require(request.url.text().find_first_of("\r\n") == std::string::npos, "An address is one line.");
            HttpResponse answer = response;
            response.status = 200;
            return answer;
          },
          .sleep =
              [](RetryingClient::Seconds wait) {
                require(wait.count() > 0 && wait.count() < 3600, "A wait ends.");
              },
          .now = [] { return RetryingClient::Time(); }};
}

void check_address(const Url& url, std::string_view input) {
  require(value_of(parse_url(url.text())).text() == url.text(), "An address reads back.", url.text());
  succeeded(proxy_for(url, [&](const char* name) { return std::string(part_named(input, name)); }));
  succeeded(upload_profile({.id = "id", .json = "{}"}, {.site = as_folder(url)}, scripted_client(input)));
}

void check_routes(std::string_view input) {
  const HttpRequest request{.method = std::string(part_named(input, "method")),
                            .path = httplib::decode_uri_component(std::string(part_named(input, "path"))),
                            .client = std::string(part_named(input, "client")),
                            .headers = headers_in(part_named(input, "headers"))};
  for (const AccessRules& rules : {AccessRules{}, AccessRules{.loopback = false, .token = "token"}}) {
    ProfileRoutes routes(rules, nullptr, 1, [](std::string_view /*line*/) {});
    const auto response = routes.answer(request);
    if (!response) continue;
    if (!response->body.empty()) check_report(response->body, "nan inf");
    for (const auto& [name, value] : response->headers)
      require(value.find_first_of("\r\n") == std::string::npos, "A header is one line.", value);
  }
}

}  // namespace

void fuzz_links(std::string_view input) {
  if (!part_named(input, "method").empty()) return check_routes(input);
  std::string link(part_named(input, "input"));
  if (const auto url = parse_url(link); succeeded(url)) check_address(*url, input);
  succeeded(read_upload_target(link));
  if (const std::string_view state = part_named(input, "state"); !state.empty()) link += fragment_of(state);
  succeeded(open_link(link, scripted_client(input)));
}

}  // namespace rooftile::fuzz
