// Keeps slow clients from starving the others. Each connection has a thread of its own; a client has only so
// long to make it wait; and when every place is taken, the one that has stalled longest gives way.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <span>
#include <string_view>
#include <thread>

namespace rooftile {

struct ConnectionLimits {
  std::size_t connections = 512;
  std::chrono::milliseconds idle{5000};  // Before a request.
  // The longest stall within a request. Moving data earns it back, so that a client must keep up the rate.
  std::chrono::milliseconds patience{10000};
  std::int64_t least_bytes_per_s = 4096;
  std::chrono::milliseconds stop_grace{2000};  // For the requests in hand, once the server stops.
};

// One client's socket, for its own thread. `read` and `write` return -1 once patience has run out.
class ClientConnection {
 public:
  using Clock = std::chrono::steady_clock;

  ClientConnection(int socket, const ConnectionLimits& limits) : socket_(socket), limits_(limits) {}

  // False if the client stays silent, or has gone.
  bool await_request();
  ssize_t read(std::span<char> into);
  ssize_t write(std::string_view bytes);

  // Closing a socket with input unread resets it, and the client may then lose our answer.
  void finish();

  [[nodiscard]] bool has_buffered_input() const { return !unread_.empty(); }
  [[nodiscard]] int socket() const { return socket_; }

 private:
  friend class ConnectionPool;
  enum class Phase : std::uint8_t { working, idle, stalled, cut };

  bool wait_for(short event, Phase phase);
  ssize_t refill(Phase phase);
  void credit(ssize_t bytes);

  int socket_;
  ConnectionLimits limits_;
  Clock::duration patience_{};
  std::array<char, 16384> buffer_{};
  std::string_view unread_;
  std::atomic<Phase> phase_ = Phase::working;
  std::atomic<Clock::time_point> since_ = Clock::now();  // When the wait for this request began.
};

class ConnectionPool {
 public:
  explicit ConnectionPool(const ConnectionLimits& limits);
  ConnectionPool(const ConnectionPool&) = delete;
  ConnectionPool& operator=(const ConnectionPool&) = delete;
  ~ConnectionPool() { drain(); }

  // Takes the socket, and runs `converse` on a new thread. It waits while every thread is at real work.
  void serve(int socket, std::function<void(ClientConnection&)> converse);

  // Returns once every connection has ended.
  void drain();

 private:
  struct Entry {
    Entry(int socket, const ConnectionLimits& limits) : connection(socket, limits) {}
    ClientConnection connection;
    std::thread thread;
    bool cut = false;
  };

  void cut_slowest();
  void join_ended();

  ConnectionLimits limits_;
  std::mutex mutex_;
  std::condition_variable one_ended_;
  std::list<Entry> open_;
  std::list<Entry> ended_;
};

}  // namespace rooftile
