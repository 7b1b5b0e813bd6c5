// Serves the built page and any routes over HTTP. It is the server's only use of cpp-httplib.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "web/server/connections.hpp"
#include "web/server/messages.hpp"

namespace rooftile {

// Throws std::runtime_error unless the folder holds a built page.
void require_page(const std::filesystem::path& site);

class SiteServer {
 public:
  // Binds at once; port 0 takes any free one. An empty `site` serves no page. Throws std::runtime_error with
  // the cause and the way out.
  SiteServer(const std::filesystem::path& site, std::string host, int port,
             const ConnectionLimits& limits = {});
  ~SiteServer();

  // "http://127.0.0.1:8080/"
  [[nodiscard]] std::string url() const;
  [[nodiscard]] int port() const { return port_; }

  // Whether only this machine can connect.
  [[nodiscard]] bool is_loopback() const;

  // Returns after `stop`, once the requests in hand are answered; false if the socket failed first.
  // `log` gets a line for each request.
  bool run(const HttpRoutes& routes = {}, const LineSink& log = {});

  // For another thread to call. It waits for `run` to start.
  void stop();

 private:
  class Listener;

  std::unique_ptr<Listener> server_;
  std::string host_;
  int port_;
  std::filesystem::path site_;
};

}  // namespace rooftile
