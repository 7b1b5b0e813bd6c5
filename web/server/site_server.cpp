#include "web/server/site_server.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <httplib.h>

#include <array>
#include <cerrno>
#include <optional>
#include <stdexcept>
#include <utility>

#include "core/base/strings.hpp"
#include "core/device/profile_json.hpp"
#include "core/io/numbers.hpp"
#include "web/http/url.hpp"
#include "web/server/not_found.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kMaxRequestsPerConnection = 1000;
constexpr std::size_t kMaxLoggedBytes = 200;

constexpr const char* kContentSecurityPolicy =
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; connect-src 'self'; "
    "style-src 'self'; img-src 'self' data:; font-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'";

// The library's default adds SO_REUSEPORT, with which a second server would share a busy port unnoticed.
void reuse_address_only(socket_t socket) {
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

std::string bind_failure(const std::string& host, int port, int cause) {
  if (cause == EADDRINUSE) {
    return fmt::format(
        "Port {} is in use. Stop what holds it, or choose another with --port (0 takes any free one).", port);
  }
  if (cause == EACCES) return fmt::format("Port {} needs root. Choose one from 1024 up with --port.", port);
  return fmt::format("Cannot listen on \"{}\". Give --host an address of this machine, such as 127.0.0.1.",
                     host);
}

// The library hands over each accepted socket at once, and ConnectionPool finds it a thread.
struct NoQueue : httplib::TaskQueue {
  bool enqueue(std::function<void()> task) override {
    task();
    return true;
  }
  void shutdown() override {}
};

struct Endpoint {
  std::string address;
  int port = 0;
};

// `ask` is getsockname or getpeername.
Endpoint endpoint_of(int socket, int (*ask)(int, sockaddr*, socklen_t*)) {
  sockaddr_storage storage{};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  const bool known =
      ask(socket, address, &size) == 0 && getnameinfo(address, size, host.data(), host.size(), port.data(),
                                                      port.size(), NI_NUMERICHOST | NI_NUMERICSERV) == 0;
  return known ? Endpoint{.address = host.data(), .port = std::stoi(port.data())} : Endpoint{.address = "-"};
}

// One request's view of a connection. The library announces that it will close after an error, but would
// read on; so this notes the status as it goes by. It also keeps the head of the request.
class ClientStream : public httplib::Stream {
 public:
  explicit ClientStream(ClientConnection& connection) : connection_(&connection) {}

  [[nodiscard]] bool sent_error() const { return status_class_ >= '4'; }

  // Once, when the library has read the request line and the headers.
  std::string take_head() { return std::exchange(head_, std::nullopt).value_or(""); }

  ssize_t read(char* into, std::size_t size) override {
    const ssize_t count = sent_error() ? -1 : connection_->read({into, size});
    if (head_ && count > 0) head_->append(into, static_cast<std::size_t>(count));
    return count;
  }
  ssize_t write(const char* from, std::size_t size) override {
    constexpr std::string_view kOpening = "HTTP/1.1 ";
    const std::string_view bytes(from, size);
    if (status_class_ == '1' && bytes.starts_with(kOpening)) status_class_ = bytes.at(kOpening.size());
    return connection_->write(bytes);
  }
  [[nodiscard]] bool is_readable() const override { return connection_->has_buffered_input(); }
  [[nodiscard]] bool wait_readable() const override { return true; }
  [[nodiscard]] bool wait_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  [[nodiscard]] socket_t socket() const override { return connection_->socket(); }
  [[nodiscard]] time_t duration() const override { return 0; }

 private:
  ClientConnection* connection_;
  std::optional<std::string> head_ = "";
  char status_class_ = '1';  // Until the final status is sent.
};

// The library undoes percent escapes in a header's value, where HTTP has none: "%41" in a token is not "A".
// It has checked the lines, and passes over those that end without a carriage return.
httplib::Headers headers_as_sent(std::string_view head) {
  httplib::Headers headers;
  take_until(head, "\n");
  while (!head.empty()) {
    std::string_view line = take_until(head, "\n");
    if (line == "\r") break;
    if (!line.ends_with('\r')) continue;
    const std::string_view name = take_until(line, ":");
    headers.emplace(name, trim(line));
  }
  return headers;
}

void prepare_request(httplib::Request& request, ClientStream& stream) {
  request.headers = headers_as_sent(stream.take_head());
  // Every answer is small enough to send whole, and many ranges of one file would multiply it.
  request.ranges.clear();
  // The address that we print ends in a slash, and scripts add another.
  while (request.path.starts_with("//")) request.path.erase(0, 1);
}

HttpRequest to_request(const httplib::Request& from) {
  HttpRequest request{
      .method = from.method, .path = from.path, .client = from.remote_addr, .version = from.version};
  for (const auto& [name, value] : from.headers) {
    std::string& joined = request.headers[ascii_lower(name)];
    joined += joined.empty() ? value : ", " + value;
  }
  return request;
}

void fill(httplib::Response& to, HttpResponse response) {
  to.status = response.status;
  for (const auto& [name, value] : response.headers) {
    to.headers.erase(name);
    to.set_header(name, value);
  }
  to.body = std::move(response.body);
}

Result<std::string> read_body(const httplib::ContentReader& reader) {
  std::string body;
  const bool whole = reader([&](const char* bytes, std::size_t count) {
    return body.append(bytes, count).size() <= kMaxProfileBytes;
  });
  if (body.size() > kMaxProfileBytes) return fail(profile_too_long());
  if (!whole)
    return fail(ErrorCode::failed, "", "The profile arrived cut short or too slowly. Send it again.");
  return body;
}

// The target is quoted and escaped, so that no request can forge a line.
std::string log_line(const httplib::Request& request, const httplib::Response& response) {
  using namespace std::chrono;
  const std::string asked = (request.method + " " + request.target).substr(0, kMaxLoggedBytes);
  return fmt::format("{:%FT%TZ} {} {:?} {} {} B {:.1f} ms", floor<seconds>(system_clock::now()),
                     request.remote_addr, asked, response.status,
                     std::max(response.body.size(), response.content_length_),
                     duration<double, std::milli>(steady_clock::now() - request.start_time_).count());
}

bool is_api_path(std::string_view path) { return path == "/api" || path.starts_with("/api/"); }

// For what the library refuses by itself.
HttpResponse library_error(const httplib::Request& request, int status, const std::filesystem::path& site) {
  if (status == 404 && !is_api_path(request.path)) return not_found_page(site, request.target);
  return refusal(status, "", fmt::format("{} {}.", status, httplib::status_message(status)));
}

}  // namespace

class SiteServer::Listener : public httplib::Server {
 public:
  explicit Listener(const ConnectionLimits& limits) : pool_(limits) {
    new_task_queue = [] { return new NoQueue; };
    set_keep_alive_timeout(std::chrono::floor<std::chrono::seconds>(limits.idle).count());
    set_keep_alive_max_count(kMaxRequestsPerConnection);
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() override {
    if (!has_run_ && svr_sock_ != INVALID_SOCKET) close(svr_sock_);
  }

  [[nodiscard]] std::string address() const { return endpoint_of(svr_sock_, getsockname).address; }

  bool run() {
    has_run_ = true;
    const bool stopped_cleanly = listen_after_bind();
    pool_.drain();
    return stopped_cleanly;
  }

 private:
  bool process_and_close_socket(socket_t socket) override {
    pool_.serve(socket, [this](ClientConnection& connection) {
      try {
        serve_requests(connection);
      } catch (const std::exception&) {
        return;  // Such as running out of memory. It costs this client its connection, and nobody else.
      }
    });
    return true;
  }

  void serve_requests(ClientConnection& connection) {
    const Endpoint peer = endpoint_of(connection.socket(), getpeername);
    for (std::size_t count = 1; connection.await_request(); ++count) {
      ClientStream stream(connection);
      const bool last = count == kMaxRequestsPerConnection || svr_sock_ == INVALID_SOCKET;
      bool closed = false;
      const bool answered =
          process_request(stream, peer.address, peer.port, "", 0, last, closed,
                          [&](httplib::Request& request) { prepare_request(request, stream); });
      if (!answered || last || closed || stream.sent_error()) return connection.finish();
    }
  }

  ConnectionPool pool_;
  bool has_run_ = false;
};

void require_page(const std::filesystem::path& site) {
  if (std::error_code ignored; std::filesystem::exists(site / "index.html", ignored)) return;
  throw std::runtime_error(fmt::format(
      "There is no page in {}. Run scripts/build, or name its folder with --site.", site.string()));
}

SiteServer::SiteServer(const std::filesystem::path& site, std::string host, int port,
                       const ConnectionLimits& limits)
    : server_(std::make_unique<Listener>(limits)), host_(std::move(host)), port_(port), site_(site) {
  if (!site.empty()) {
    require_page(site);
    server_->set_mount_point("/", site.string());
  }
  // A browser checks back each time, so that it never keeps the page of an older build. A link is a secret,
  // so no other site gets it as a referrer; "no-referrer" lets a browser hide an upload's Origin from us too.
  server_->set_default_headers({{"Accept-Ranges", "none"},
                                {"Cache-Control", "no-cache"},
                                {"Content-Security-Policy", kContentSecurityPolicy},
                                {"Referrer-Policy", "same-origin"},
                                {"X-Content-Type-Options", "nosniff"}});
  server_->set_payload_max_length(2 * kMaxProfileBytes);  // `read_body` stops sooner, and names the limit.
  server_->set_tcp_nodelay(true);
  server_->set_socket_options(reuse_address_only);

  errno = 0;
  if (port == 0) port_ = server_->bind_to_any_port(host_);
  if (port == 0 ? port_ < 0 : !server_->bind_to_port(host_, port))
    throw std::runtime_error(bind_failure(host_, port, errno));
}

SiteServer::~SiteServer() = default;

std::string SiteServer::url() const {
  const bool is_ipv6 = host_.find(':') != std::string::npos;
  return fmt::format("http://{}:{}/", is_ipv6 ? "[" + host_ + "]" : host_, port_);
}

bool SiteServer::is_loopback() const { return is_loopback_host(server_->address()); }

bool SiteServer::run(const HttpRoutes& routes, const LineSink& log) {
  using enum httplib::Server::HandlerResponse;
  const auto answer = [&](const HttpRequest& request, httplib::Response& to) {
    std::optional<HttpResponse> response = routes ? routes(request) : std::nullopt;
    if (!response && request.path == "/healthz") response = HttpResponse{.body = "ok\n"};
    if (response) fill(to, *response);
    return response ? Handled : Unhandled;
  };
  // Only a handler of the second kind can read a body.
  server_->set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    const bool is_upload =
        routes && request.method == "POST" && request.path == fmt::format("/{}", kProfilesPath);
    return is_upload ? Unhandled : answer(to_request(request), response);
  });
  server_->Post("/api/v1/:collection", [&](const httplib::Request& from, httplib::Response& response,
                                           const httplib::ContentReader& reader) {
    HttpRequest request = to_request(from);
    request.read_body = [&] { return read_body(reader); };
    if (answer(request, response) == Unhandled) response.status = 404;
  });
  server_->set_error_handler([&](const httplib::Request& request, httplib::Response& response) {
    if (response.body.empty()) fill(response, library_error(request, response.status, site_));
  });
  server_->set_logger([&](const httplib::Request& request, const httplib::Response& response) {
    if (log) log(log_line(request, response));
  });
  return server_->run();
}

void SiteServer::stop() {
  server_->wait_until_ready();
  server_->stop();
}

}  // namespace rooftile
