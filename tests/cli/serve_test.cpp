#include <httplib.h>
#include <sys/wait.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <csignal>
#include <cstdio>
#include <utility>

#include "tests/cli/program.hpp"
#include "tests/support/errors.hpp"

namespace rooftile::test {
namespace {

// `rooftile serve` on a free port.
class Server {
 public:
  explicit Server(const std::filesystem::path& site, const std::string& token = "") {
    const std::string command = "echo $$; export ROOFTILE_TOKEN='" + token + "'; exec '" +
                                program_path().string() + "' serve --port 0 --site '" + site.string() +
                                "' --data '" + site.parent_path().string() + "/data' 2>'" +
                                site.parent_path().string() + "/log'";
    output_ = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): the shell gives the pid.
    REQUIRE(output_ != nullptr);
    pid_ = std::stoi(read_line());
    const std::string line = read_line();
    REQUIRE(mentions(line, "http://127.0.0.1:"));
    port_ = std::stoi(line.substr(line.rfind(':') + 1));
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    if (output_ != nullptr) stop(SIGKILL);
  }

  [[nodiscard]] int port() const { return port_; }

  // The wait status: 0 for a clean exit.
  int stop(int signal) {
    kill(pid_, signal);
    return pclose(std::exchange(output_, nullptr));
  }

 private:
  std::string read_line() {
    std::array<char, 256> line{};
    return std::fgets(line.data(), line.size(), output_) != nullptr ? line.data() : "";
  }

  std::FILE* output_ = nullptr;
  pid_t pid_ = 0;
  int port_ = 0;
};

TEST_CASE("serve gives the site and nothing beside it, and stops cleanly") {
  const Shell shell;
  shell.output_of("mkdir site && printf page > site/index.html && touch site/core.wasm beside.txt");
  Server server(shell.folder() / "site");
  httplib::Client client("127.0.0.1", server.port());
  const auto get = [&](const std::string& path) {
    const auto result = client.Get(path);
    REQUIRE(result);
    return *result;
  };
  CHECK(get("/").body == "page");
  CHECK(get("/healthz").status == 200);
  CHECK(get("/core.wasm").get_header_value("Content-Type") == "application/wasm");
  CHECK(get("/absent").status == 404);
  CHECK(get("/../beside.txt").status == 404);
  CHECK(mentions(get("/").get_header_value("Content-Security-Policy"), "default-src 'none'"));
  CHECK(get("/").get_header_value("Referrer-Policy") == "same-origin");
  CHECK(server.stop(SIGTERM) == 0);
}

TEST_CASE("a mistyped path gets a page that leads back under any prefix, and an API route gets JSON") {
  const Shell shell;
  shell.output_of("mkdir site && touch site/index.html");
  const Server server(shell.folder() / "site");
  httplib::Client client("127.0.0.1", server.port());
  client.set_path_encode(false);
  const auto missing = [&](const std::string& path, const std::string& type) {
    const auto result = client.Get(path);
    REQUIRE(result);
    CHECK(result->status == 404);
    CHECK(result->get_header_value("Content-Type").starts_with(type));
    return result->body;
  };
  CHECK(mentions(missing("/a/b", "text/html"), R"(<a href="./../">)"));

  shell.write("site/404.html", R"(<a href="./">a</a><a href="./b">b</a><script src="./c.js"></script>)");
  CHECK(missing("/%3Cb%3E%2Frnak?x=/", "text/html") == R"(<a href="./">a</a><a href="./b">b</a>)");
  CHECK(missing("/docs/a/", "text/html") == R"(<a href="./../../">a</a><a href="./../../b">b</a>)");
  for (const auto* path : {"/api", "/api/v2/profiles", "/api/v1/profiles/1"})
    CHECK(missing(path, "application/json").starts_with(R"({"error":)"));
}

TEST_CASE("a link to the reader's own machine comes with what works for a colleague") {
  const Shell shell;
  shell.output_of("mkdir site && touch site/index.html && rooftile devices h200 --json > card.json");
  const Server server(shell.folder() / "site");
  const Outcome upload =
      shell.run("rooftile upload card.json --to http://127.0.0.1:" + std::to_string(server.port()));
  CHECK(mentions(upload.err, "opens only on this machine. Send a colleague the file"));

  const auto advises = [&](const std::string& site) {
    CAPTURE(site);
    const Outcome review = shell.run("rooftile rank 64x64x64 -d l4 --pin block_k=64 --markdown " + site);
    REQUIRE(review.status == 0);
    CHECK(mentions(review.out, "paste it on any") == mentions(review.err, "paste it on any"));
    return mentions(review.err, "paste it on any");
  };
  for (const auto* local :
       {"", "--site http://127.0.0.1:9000", "--site http://0.0.0.0", "--site 'http://[::1]:1'"})
    CHECK(advises(local));
  for (const auto* shared : {"--site https://127.example.com/localhost", "--site http://192.0.2.1"})
    CHECK_FALSE(advises(shared));
}

TEST_CASE("serve takes an upload, whose link names the device until it is removed") {
  const Shell shell;
  shell.output_of(
      "mkdir site && touch site/index.html && rooftile devices h200 --sms 100 --json > card.json");
  Server server(shell.folder() / "site");
  const auto run = [&](const std::string& command) {
    return shell.output_of("export no_proxy='*'; " + command);
  };
  run("rooftile upload card.json --to http://127.0.0.1:" + std::to_string(server.port()) + " > link");
  CHECK(run("rooftile devices $(cat link) --json") == run("cat card.json"));
  CHECK(mentions(run("rooftile store list --data data"), "H200"));
  run("rooftile store remove $(cat link) --data data");
  shell.check_refused("no_proxy='*' rooftile devices $(cat link)", "The link is unknown");
  CHECK(server.stop(SIGTERM) == 0);
  CHECK(mentions(run("cat log"), "up to 1,000 MB"));
}

TEST_CASE("serve reads headers as they were sent, and a refused upload keeps its copy") {
  const Shell shell;
  shell.output_of("mkdir site && touch site/index.html && rooftile devices h200 --json > card.json");
  const Server server(shell.folder() / "site", "a%41%0Ab%");
  const auto upload = [&](const std::string& token) {
    return shell.run("cat card.json | no_proxy='*' ROOFTILE_TOKEN='" + token +
                     "' rooftile upload - --to http://127.0.0.1:" + std::to_string(server.port()));
  };
  const Outcome taken = upload("a%41%0Ab%");
  REQUIRE(taken.status == 0);
  const std::string stem = "profile-" + taken.out.substr(taken.out.rfind('/') + 1, 32);
  shell.write(stem + ".json", "mine");
  const Outcome refused = upload("a%2541%250Ab%25");
  CHECK(mentions(refused.err, "token is wrong"));
  CHECK(mentions(refused.err, "safe in " + stem + "-2.json"));
  CHECK(shell.output_of("cat " + stem + ".json") == "mine");

  const auto named = httplib::Client("127.0.0.1", server.port()).Get("/", {{"Host", "loc%61lhost"}});
  REQUIRE(named);
  CHECK(named->status == 403);
}

TEST_CASE("serve names a busy port, a missing site and a bad port") {
  const Shell shell;
  const Outcome missing = shell.run("rooftile serve --port 0 --site .");
  CHECK(missing.status == 1);
  CHECK(mentions(missing.err, "scripts/build"));

  shell.write("index.html", "page");
  Server first(shell.folder());
  const Outcome second = shell.run("rooftile serve --site . --port " + std::to_string(first.port()));
  CHECK(second.status == 1);
  CHECK(mentions(second.err, "is in use"));
  CHECK(first.stop(SIGINT) == 0);

  shell.check_refused("rooftile serve --port 70000", "65535");
}

}  // namespace
}  // namespace rooftile::test
