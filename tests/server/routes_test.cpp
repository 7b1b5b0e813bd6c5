#include "web/server/routes.hpp"

#include <fmt/format.h>

#include <future>
#include <map>
#include <utility>
#include <vector>

#include "tests/server/fixtures.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace rooftile::test {
namespace {

using namespace std::chrono_literals;

class Routed {
 public:
  explicit Routed(AccessRules rules = {}, int per_minute = 0)
      : routes_(std::move(rules), &store, per_minute, [this](std::string_view line) { log += line; }) {}

  HttpResponse post(HttpHeaders headers = {}, const std::string& body = sample_json()) {
    headers.insert({{"host", "localhost:8080"}, {"content-type", "application/json"}});
    return routes_
        .answer({.method = "POST",
                 .path = "/api/v1/profiles",
                 .headers = headers,
                 .read_body = [&]() -> Result<std::string> { return body; }})
        .value();
  }

  // The status is 0 where the page's files would answer.
  HttpResponse ask(const std::string& path, HttpHeaders headers = {}, const std::string& method = "GET") {
    headers.emplace("host", "localhost:8080");
    return routes_.answer({.method = method, .path = path, .headers = headers})
        .value_or(HttpResponse{.status = 0});
  }

  ScratchFolder folder;
  ProfileStore store{folder / "store", StoreAccess::create};
  std::string log;

 private:
  ProfileRoutes routes_;
};

bool refuses(const HttpResponse& response, int status, std::string_view field) {
  return mentions(fmt::format("{} {}", response.status, response.body), fmt::format("{} {{", status)) &&
         mentions(response.body, fmt::format(R"("field":"{}")", field));
}

TEST_CASE("a profile is stored once, and comes back for ever") {
  Routed server;
  const PackedProfile packed = pack_profile(sample_profile()).value();
  const HttpResponse created = server.post();
  CHECK(created.status == 201);
  CHECK(mentions(created.body, fmt::format(R"("id":"{0}","url":"http://localhost:8080/p/{0}")", packed.id)));
  const HttpResponse again = server.post({{"content-type", "Application/JSON; charset=utf-8"}}, packed.json);
  CHECK(again.status == 200);
  CHECK(again.body == created.body);

  const std::string path = "/api/v1/profiles/" + packed.id;
  const HttpResponse read = server.ask(path);
  CHECK(read.body == packed.json);
  CHECK(mentions(read.headers.at("Cache-Control"), "immutable"));
  CHECK(server.ask(path, {{"if-none-match", read.headers.at("ETag")}}).status == 304);
  CHECK(server.ask(path, {}, "DELETE").status == 405);
  CHECK(server.ask("/api/v1/profiles").status == 405);
  CHECK(mentions(server.ask(path.substr(0, 30)).body, "cut off"));
  const HttpResponse unknown = server.ask("/api/v1/profiles/" + std::string(32, '0'));
  CHECK(refuses(unknown, 404, "id"));
  CHECK(unknown.headers.at("Cache-Control") == "no-store");
}

TEST_CASE("uploads that share a commit each get their own answer") {
  Routed server;
  std::vector<std::future<int>> statuses;
  statuses.reserve(12);
  for (int i = 0; i < 12; ++i) {
    Profile profile = sample_profile();
    profile.device.name = fmt::format("Card {}", i % 4);
    statuses.push_back(std::async(std::launch::async, [&server, json = write_profile(profile)] {
      return server.post({}, json).status;
    }));
  }
  std::map<int, int> counts;
  for (std::future<int>& status : statuses) ++counts[status.get()];
  CHECK(counts == std::map<int, int>{{200, 8}, {201, 4}});
}

TEST_CASE("a link redirects to the page by a relative address") {
  Routed server;
  CHECK(server.ask("/p/abc").status == 302);
  CHECK(server.ask("/p/abc").headers.at("Location") == "../?p=abc");
  CHECK(server.ask("/p/abc/").headers.at("Location") == "../../?p=abc");
  CHECK(server.ask("/p/a\r\nb#").headers.at("Location") == "../?p=a%0D%0Ab%23");
  CHECK(server.ask("/index.html").status == 0);
}

TEST_CASE("a bad upload is refused with the field at fault") {
  Routed server;
  std::string negative = sample_json();
  negative.replace(negative.find("100"), 3, "-1");
  CHECK(refuses(server.post({}, negative), 400, "device.figures.sms.value"));
  CHECK(refuses(server.post({}, ""), 400, ""));
  CHECK(mentions(server.post({}, std::string(100'000, '[')).body, "64 levels"));
  CHECK(refuses(server.post({{"content-type", "text/plain"}}), 415, "Content-Type"));
  CHECK(refuses(server.post({{"content-encoding", "gzip"}}), 415, "Content-Encoding"));
  CHECK(server.post({{"content-length", "1048577"}}).status == 413);
  CHECK(server.post({}, sample_json() + std::string(kMaxProfileBytes, ' ')).status == 413);
  CHECK(server.post().status == 201);
}

TEST_CASE("uploads need a token wherever others can reach the server") {
  CHECK(AccessRules{}.uploads() == UploadPolicy::open);
  CHECK(AccessRules{.public_url = parse_url("https://example.com").value()}.uploads() ==
        UploadPolicy::closed);
  CHECK(AccessRules{.listed_names = {"example.com"}}.uploads() == UploadPolicy::closed);
  CHECK(refuses(Routed({.loopback = false}).post({{"authorization", "Bearer "}}), 401, "Authorization"));
  CHECK(Routed({.loopback = false, .open_uploads = true}).post().status == 201);

  Routed server({.loopback = false, .token = "secret"});
  CHECK(mentions(server.ask("/api/v1/host").body, R"("uploads":"token")"));
  CHECK(refuses(server.post(), 401, "Authorization"));
  for (const char* wrong : {"Bearer secre", "Bearer secrets", "Bearer SECRET", "secret"})
    CHECK(server.post({{"authorization", wrong}}).status == 401);
  CHECK(server.post({{"authorization", "bearer secret"}, {"host", "gpu.example.com"}}).status == 201);
}

TEST_CASE("a forwarded upload needs the token, even on loopback") {
  Routed local({.own_names = {"desk.local", "desk"}});
  for (const auto& header : HttpHeaders{{"forwarded", "for=192.0.2.1"},
                                        {"x-forwarded-for", "192.0.2.1"},
                                        {"x-forwarded-proto", "https"},
                                        {"x-real-ip", "192.0.2.1"},
                                        {"via", "1.1 proxy"},
                                        {"host", "desk"}}) {
    CAPTURE(header.first);
    CHECK(refuses(local.post({header}), 401, "Authorization"));
    CHECK(mentions(local.ask("/api/v1/host", {header}).body, "closed"));
    CHECK(local.ask("/", {header}).status == 0);
  }
  CHECK(AccessRules{}.uploads_for({.version = "HTTP/1.0"}) == UploadPolicy::closed);
  CHECK(local.post({{"host", "desk.local"}}).status == 201);
  CHECK(Routed({.open_uploads = true}).post({{"via", "1.1 proxy"}}).status == 201);
  CHECK(Routed({.token = "secret"}).post({{"via", "1.1 proxy"}, {"authorization", "Bearer secret"}}).status ==
        201);
}

TEST_CASE("another site's name or page is refused") {
  Routed local;
  for (const char* host : {"other.example", "localhost.other.example", "127.0.0.1.other.example",
                           "other.example@localhost", "localhost, other.example", ""}) {
    CAPTURE(host);
    CHECK(refuses(local.ask("/", {{"host", host}}), 403, "Host"));
    CHECK(refuses(local.post({{"host", host}}), 403, "Host"));
  }
  for (const char* host : {"127.0.0.1", "[::1]:9", "LOCALHOST"})
    CHECK(local.ask("/", {{"host", host}}).status == 0);
  for (const char* origin : {"http://other.example", "http://localhost:8081", "null"})
    CHECK(refuses(local.post({{"origin", origin}}), 403, "Origin"));
  CHECK(local.post({{"origin", "http://localhost:8080"}}).status == 201);

  Routed open({.loopback = false, .open_uploads = true});
  CHECK(open.ask("/", {{"host", "gpu.example.com"}}).status == 0);
  CHECK(refuses(open.post({{"host", "gpu.example.com"}}), 403, "Host"));
  CHECK(open.post({{"host", "192.0.2.1"}}).status == 201);

  Routed proxied({.public_url = parse_url("https://example.com/tools/").value(), .open_uploads = true});
  CHECK(mentions(proxied.post({{"origin", "https://example.com"}}).body, "https://example.com/tools/p/"));
}

TEST_CASE("each client has a rate, and is told how long to wait") {
  RateLimit limit(2);
  const auto start = RateLimit::Clock::now();
  CHECK(limit.take("2001:db8::1", start) == 0s);
  CHECK(limit.take("2001:db8::2", start) == 0s);
  CHECK(limit.take("2001:db8::3", start + 10s) == 20s);
  CHECK(limit.take("192.0.2.1", start + 10s) == 0s);
  CHECK(limit.take("2001:db8::1", start + 30s) == 0s);

  Routed server({.token = "secret"}, 1);
  const HttpHeaders token{{"authorization", "Bearer secret"}};
  CHECK(server.post().status == 401);  // A stranger must not use up the allowance.
  CHECK(server.post(token).status == 201);
  const HttpResponse refused = server.post(token);
  CHECK(refused.status == 429);
  CHECK(std::stoi(refused.headers.at("Retry-After")) > 0);
}

TEST_CASE("wrong tokens count against the rate, and a guess over it learns nothing") {
  Routed server({.token = "secret"}, 2);
  const HttpHeaders wrong{{"authorization", "Bearer guess"}};
  CHECK(server.post({{"origin", "http://other.example"}, {"authorization", "Bearer guess"}}).status == 403);
  CHECK(server.post(wrong).status == 401);
  CHECK(server.post(wrong).status == 401);
  CHECK(server.post(wrong).status == 429);
  CHECK(server.post({{"authorization", "Bearer secret"}}).status == 429);
}

TEST_CASE("a failed commit is not acknowledged, and only the log names the file") {
  Routed server;
  server.store.limit_size(1);
  Profile large = sample_profile();
  large.measurements.front().reason = std::string(20'000, 'x');
  const HttpResponse response = server.post({}, write_profile(large));
  CHECK(response.status == 507);
  CHECK(response.body.find("rooftile-test-") == std::string::npos);
  CHECK(mentions(server.log, "rooftile-test-"));
}

}  // namespace
}  // namespace rooftile::test
