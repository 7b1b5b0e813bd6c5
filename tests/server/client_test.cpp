#include <fmt/format.h>
#include <zlib.h>

#include <map>
#include <vector>

#include "tests/server/fixtures.hpp"
#include "tests/support/errors.hpp"
#include "web/client/link.hpp"
#include "web/client/profiles.hpp"
#include "web/client/proxy.hpp"

namespace rooftile::test {
namespace {

Url url(std::string_view text) { return parse_url(text).value(); }

// Gives these answers in turn, and then the last for ever. It opens no socket, and takes no time.
struct Script {
  std::vector<Exchange> answers;
  std::vector<OutgoingRequest> requests;
  std::vector<double> waits_s;

  RetryingClient client() {
    return {.send =
                [this](const OutgoingRequest& request) {
                  requests.push_back(request);
                  return answers.at(std::min(requests.size(), answers.size()) - 1);
                },
            .sleep = [this](RetryingClient::Seconds time) { waits_s.push_back(time.count()); },
            .now = [] { return RetryingClient::Time{}; }};
  }
};

Result<Profile> open_with(std::string_view link, HttpResponse answer = {.status = 404}) {
  return open_link(link, Script{.answers = {std::move(answer)}}.client());
}

// As the page writes one.
std::string fragment_of(const std::string& state) {
  std::vector<Bytef> packed(compressBound(state.size()));
  uLongf size = packed.size();
  compress(packed.data(), &size, reinterpret_cast<const Bytef*>(state.data()), state.size());
  packed.resize(size);
  packed.push_back(0);
  std::string text = "#1.";
  for (std::size_t bit = 0; bit < size * 8; bit += 6) {
    const unsigned pair = (packed[bit / 8] << 8U) | packed[(bit / 8) + 1];
    text +=
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"[(pair >> (10 - (bit % 8))) & 63U];
  }
  return text;
}

TEST_CASE("addresses are read and resolved") {
  CHECK(url("HTTPS://Example.com:443?a=1#x").text() == "https://example.com/?a=1");
  CHECK(url("http://me:pw@[::1]:81/a").text() == "http://[::1]:81/a");
  for (const char* bad :
       {"example.com", "ftp://a", "http://", "http://a:0", "http://a:x", "http://a b", "http://::1"})
    CHECK_FALSE(parse_url(bad));
  const Url base = url("https://a.example/x/p/id");
  CHECK(resolve_url(base, "../?p=id")->text() == "https://a.example/x/?p=id");
  CHECK(resolve_url(base, "/y")->text() == "https://a.example/y");
  CHECK(resolve_url(base, "//b.example")->text() == "https://b.example/");
}

TEST_CASE("the proxy variables choose a proxy, and no_proxy exempts") {
  std::map<std::string, std::string> set{
      {"http_proxy", "plain:1"}, {"HTTP_PROXY", "upper:2"}, {"ALL_PROXY", "http://all:3/"}};
  const auto chosen = [&](std::string_view address) -> std::string {
    const auto proxy = proxy_for(url(address), [&](const char* name) { return set[name]; });
    if (!proxy) return proxy.error().message;
    return *proxy ? (*proxy)->authority() : "none";
  };
  CHECK(chosen("http://a.example") == "plain:1");
  CHECK(chosen("https://a.example") == "all:3");
  set["NO_PROXY"] = ".a.example, B.example:81,192.0.2.0/25,::1";
  for (const char* exempt : {"a.example", "x.a.example", "b.example:81", "192.0.2.127", "[::1]"})
    CHECK(chosen(std::string("http://") + exempt) == "none");
  for (const char* other : {"xa.example", "b.example", "192.0.2.128"})
    CHECK(chosen(std::string("http://") + other) == "plain:1");
  set["https_proxy"] = "socks5://me:password@proxy:1080";
  CHECK(mentions(chosen("https://c.example"), "https_proxy must name a plain HTTP proxy"));
  for (const char* own : {"http://127.0.0.1:8080", "http://localhost", "https://[::1]"})
    CHECK(chosen(own) == "none");
  set["http_proxy"] = "127.0.0.1:3128";
  CHECK(chosen("http://localhost") == "127.0.0.1:3128");
  set["no_proxy"] = "*";
  CHECK(chosen("https://c.example") == "none");
}

TEST_CASE("a fault that may pass is retried, for as long as the server asks") {
  const OutgoingRequest request{.url = url("http://a.example")};
  Script down{.answers = {tl::unexpected(TransportFault{.message = "Down.", .is_transient = true})}};
  CHECK(fails_with(down.client().fetch(request), "Down."));
  REQUIRE(down.waits_s.size() == 4);
  for (std::size_t i = 1; i < 4; ++i) CHECK(down.waits_s[i] > 1.5 * down.waits_s[i - 1]);

  const auto busy = [](const char* until) {
    return HttpResponse{.status = 429, .headers = {{"retry-after", until}}};
  };
  Script asked{.answers = {busy("7"), busy("Thu, 01 Jan 1970 00:01:30 GMT"), HttpResponse{}}};
  CHECK(asked.client().fetch(request)->status == 200);
  CHECK(asked.waits_s == std::vector{7.0, 90.0});

  for (const Exchange& lasting :
       std::vector<Exchange>{busy("86400"), HttpResponse{.status = 401}, HttpResponse{.status = 507},
                             tl::unexpected(TransportFault{})}) {
    Script once{.answers = {lasting}};
    CHECK(once.client().fetch(request).has_value() == lasting.has_value());
    CHECK(once.requests.size() == 1);
  }
}

TEST_CASE("an upload trusts only a receipt, and follows no redirect") {
  const UploadTarget target{.site = url("https://a.example/x/"), .token = "secret"};
  const auto upload = [&](HttpResponse answer) {
    return upload_profile({.json = "{}"}, target, Script{.answers = {std::move(answer)}}.client());
  };
  CHECK(upload({.status = 201, .body = R"({"id":"1","url":"https://b.example/p/1"})"})->link ==
        "https://b.example/p/1");
  CHECK(upload({.body = R"({"id":"1","url":"http://inner/p/1","relative_url":"p/1"})"})->link ==
        "https://a.example/x/p/1");
  CHECK(fails_with(upload({.body = "<p>Sign in"}), "may not be stored"));
  CHECK(
      fails_with(upload({.body = R"({"id":"1","url":"https://a.example/\u001b[2J"})"}), "may not be stored"));
  CHECK(fails_with(upload({.status = 307, .headers = {{"location", "https://b.example/"}}}),
                   "does not follow"));
  CHECK(fails_with(upload({.status = 401}), "ROOFTILE_TOKEN"));
  CHECK(upload({.status = 400, .body = R"({"error":{"message":"No."}})"}).error().code ==
        ErrorCode::bad_input);
}

TEST_CASE("every form of a stored profile's link leads to the same address") {
  const PackedProfile packed = pack_profile(sample_profile()).value();
  const std::string view = fragment_of(R"({"view":"rank","m":"8"})");
  for (const char* form : {"p/{0}", "p/{0}/", "p/{0}/index.html", "p/{0}{1}", "p/{0}?from=chat#", "?p={0}{1}",
                           "index.html?a=1&p={0}", "api/v1/profiles/{0}"}) {
    CAPTURE(form);
    Script host{.answers = {HttpResponse{.body = packed.json}}};
    const std::string link = "https://a.example/p/x/" + fmt::format(fmt::runtime(form), packed.id, view);
    CHECK(open_link(link, host.client()) == sample_profile());
    CHECK(host.requests.at(0).url.text() == "https://a.example/p/x/api/v1/profiles/" + packed.id);
  }
  const std::string link = "https://a.example/p/" + packed.id;
  CHECK(
      open_with(link + fragment_of(R"({"sms":"80"})"), {.body = packed.json})->device.value(FigureId::sms) ==
      80);
  CHECK(open_with("https://a.example/card.json", {.body = sample_json()}) == sample_profile());
}

TEST_CASE("a link that holds its GPU needs no server") {
  Script none;
  const std::string whole = fragment_of(fmt::format(R"({{"profile":{:?}}})", sample_json()));
  CHECK(open_link("https://a.example/" + whole, none.client()) == sample_profile());
  CHECK(open_link(whole, none.client()) == sample_profile());
  // Packed by fflate, as the page does. Its own GPU outranks the id.
  CHECK(
      open_link(
          "https://a.example/"
          "?p=ab#1.eJyrVirLTC1XslIqSszLVtJRSkkty0xOBfJzM40NDCqAIrlAjpGBiQWQmQdkGpoYG5sB2dlAtomBpZlSLQCDGhET",
          none.client())
          ->device.id == "mi300x");
}

TEST_CASE("a link that is cut off, unknown or newer says which") {
  const std::string site = "https://a.example/";
  const std::string whole = fragment_of(R"({"view":"rank","device":"h100-sxm"})");
  for (std::size_t size = 0; size < whole.size(); ++size)
    CHECK(fails_with(open_with(site + whole.substr(0, size)), "cut off"));
  const std::string link = site + "p/" + std::string(32, 'a');
  for (std::size_t size = site.size(); size < link.size(); ++size)
    CHECK(fails_with(open_with(link.substr(0, size)), "cut off"));
  CHECK(fails_with(open_with(link + whole.substr(0, 20)), "cut off"));
  CHECK(fails_with(open_with(site + whole + ")"), "altered"));
  CHECK(fails_with(open_with(site + std::string(whole).replace(whole.size() - 4, 2, "AA")), "altered"));
  CHECK(fails_with(open_with(site + fragment_of(std::string(5'000'000, ' '))), "4 MiB"));

  CHECK(fails_with(open_with(link), "unknown"));
  CHECK(fails_with(open_with(link, {.body = "<!doctype html>"}), "unknown"));
  CHECK(fails_with(open_with(site + fragment_of(R"({"device":"h900"})")), "unknown"));

  CHECK(fails_with(open_with(site + "#2.anything"), "newer"));
  CHECK(fails_with(open_with(link, {.body = R"({"schema_version":2})"}), "newer"));
  CHECK(fails_with(open_with(link, {.body = sample_json().insert(1, R"("later":1,)")}), "newer"));

  CHECK(fails_with(open_with(link, {.body = sample_json()}), "does not match"));
  CHECK(fails_with(open_with(link, {.status = 302, .headers = {{"location", "http://a.example/"}}}),
                   "not safe"));
  CHECK(fails_with(open_with(link, {.status = 302, .headers = {{"location", "/again"}}}), "more than 5"));
}

}  // namespace
}  // namespace rooftile::test
