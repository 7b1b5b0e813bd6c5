// Trying a request again after a fault that may pass. Uploads are safe to repeat, since the id is a hash.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "web/client/transport.hpp"

namespace rooftile {

// How requests get made. Tests replace the network and the clock.
struct RetryingClient {
  using Seconds = std::chrono::duration<double>;
  using Time = std::chrono::system_clock::time_point;

  int retries = 4;
  LineSink note = [](std::string_view /*line*/) {};  // Told of each wait.
  std::function<Exchange(const OutgoingRequest&)> send = send_request;
  std::function<void(Seconds)> sleep = [](Seconds time) { std::this_thread::sleep_for(time); };
  std::function<Time()> now = std::chrono::system_clock::now;

  // The last answer, whatever its status; or the error if there was none.
  [[nodiscard]] Result<HttpResponse> fetch(const OutgoingRequest& request) const;
};

// "example.com answered 401: Uploads to this server need a token. ..."
std::string describe_answer(const Url& url, const HttpResponse& response);

}  // namespace rooftile
