#include "web/server/connections.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace rooftile {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kLookAgain{10};
constexpr milliseconds kFairWait{250};  // A sound client may take this long, and keeps its place.
constexpr milliseconds kLinger{1000};
constexpr ssize_t kMaxDiscardedBytes = ssize_t{64} << 20;

// A connection may hold a file of the page open too, and the store needs a few descriptors.
std::size_t descriptors_allow() {
  constexpr rlim_t kReserved = 24;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return (std::max(limit.rlim_cur, kReserved + 2) - kReserved) / 2;
}

}  // namespace

bool ClientConnection::wait_for(short event, Phase phase) {
  if (errno != EAGAIN && errno != EINTR) return false;
  if (patience_ <= Clock::duration::zero()) return false;
  pollfd wanted{.fd = socket_, .events = event};
  const Clock::time_point start = Clock::now();
  phase_ = phase;
  const int ready = poll(&wanted, 1, static_cast<int>(std::chrono::ceil<milliseconds>(patience_).count()));
  // A request may have come just before the cut. It must not be served, since it could get no answer.
  if (phase_.exchange(Phase::working) == Phase::cut) return false;
  patience_ -= Clock::now() - start;
  return ready != 0;
}

void ClientConnection::credit(ssize_t bytes) {
  const auto earned = Clock::duration(std::chrono::seconds(1)) * bytes / limits_.least_bytes_per_s;
  patience_ = std::min<Clock::duration>(patience_ + earned, limits_.patience);
}

ssize_t ClientConnection::refill(Phase phase) {
  ssize_t count = 0;
  while ((count = recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT)) < 0) {
    if (!wait_for(POLLIN, phase)) return -1;
  }
  credit(count);
  unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
  return count;
}

bool ClientConnection::await_request() {
  since_ = Clock::now();
  patience_ = limits_.idle;
  const bool begun = has_buffered_input() || refill(Phase::idle) > 0;
  patience_ = limits_.patience;
  return begun;
}

ssize_t ClientConnection::read(std::span<char> into) {
  if (unread_.empty()) {
    if (const ssize_t count = refill(Phase::stalled); count <= 0) return count;
  }
  const std::size_t count = unread_.copy(into.data(), into.size());
  unread_.remove_prefix(count);
  return static_cast<ssize_t>(count);
}

ssize_t ClientConnection::write(std::string_view bytes) {
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = send(socket_, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && !wait_for(POLLOUT, Phase::stalled)) return -1;
    if (count < 0) continue;
    credit(count);
    rest.remove_prefix(static_cast<std::size_t>(count));
  }
  return static_cast<ssize_t>(bytes.size());
}

void ClientConnection::finish() {
  shutdown(socket_, SHUT_WR);
  patience_ = std::min<Clock::duration>(patience_, kLinger);
  for (ssize_t discarded = 0, count = 1; count > 0 && discarded < kMaxDiscardedBytes; discarded += count)
    count = refill(Phase::idle);
}

ConnectionPool::ConnectionPool(const ConnectionLimits& limits) : limits_(limits) {
  limits_.connections = std::min(limits_.connections, descriptors_allow());
}

// Its thread wakes to a dead socket, and ends. One that is at work, as on a commit, is never cut.
void ConnectionPool::cut_slowest() {
  const auto dawdling_since = ClientConnection::Clock::now() - kFairWait;
  Entry* slowest = nullptr;
  for (Entry& entry : open_) {
    if (entry.cut || entry.connection.phase_ == ClientConnection::Phase::working) continue;
    if (slowest == nullptr || entry.connection.since_.load() < slowest->connection.since_.load())
      slowest = &entry;
  }
  if (slowest == nullptr || slowest->connection.since_.load() > dawdling_since) return;
  slowest->cut = true;
  shutdown(slowest->connection.socket(), SHUT_RDWR);
}

void ConnectionPool::join_ended() {
  for (Entry& entry : ended_) entry.thread.join();
  ended_.clear();
}

void ConnectionPool::serve(int socket, std::function<void(ClientConnection&)> converse) {
  std::unique_lock lock(mutex_);
  while (open_.size() >= limits_.connections) {
    // Several at once, so that a queue of new clients does not wait for threads to end one by one.
    const auto wanted = static_cast<std::ptrdiff_t>(limits_.connections / 16) + 1;
    for (auto cut = std::ranges::count_if(open_, &Entry::cut); cut < wanted; ++cut) cut_slowest();
    one_ended_.wait_for(lock, kLookAgain);
  }
  join_ended();
  const auto entry = open_.emplace(open_.end(), socket, limits_);
  try {
    entry->thread = std::thread([this, entry, converse = std::move(converse)] {
      converse(entry->connection);
      // Under the lock, so that nobody cuts a descriptor that has been given to another connection.
      const std::scoped_lock ending(mutex_);
      close(entry->connection.socket());
      ended_.splice(ended_.end(), open_, entry);
      one_ended_.notify_all();
    });
  } catch (const std::system_error&) {
    // The system allows no more threads. This client must try again, and will then find room.
    close(socket);
    open_.erase(entry);
    cut_slowest();
  }
}

void ConnectionPool::drain() {
  using enum ClientConnection::Phase;
  std::unique_lock lock(mutex_);
  const auto deadline = ClientConnection::Clock::now() + limits_.stop_grace;
  while (!open_.empty()) {
    const bool late = ClientConnection::Clock::now() > deadline;
    for (Entry& entry : open_) {
      auto phase = entry.connection.phase_.load();
      const bool waits = phase == idle || (late && phase == stalled);
      if (waits && entry.connection.phase_.compare_exchange_strong(phase, cut))
        shutdown(entry.connection.socket(), SHUT_RDWR);
    }
    one_ended_.wait_for(lock, kLookAgain);
  }
  join_ended();
}

}  // namespace rooftile
