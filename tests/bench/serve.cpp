// The server under load, on loopback: bench_serve [FOLDER]. It needs 1 GB in FOLDER, by default the system's
// temporary one, and an idle machine. It exits with 1 unless a read among 100,000 profiles takes at most 1.5
// times as long as among 1,000, 64 clients that read and upload get no error, and they keep half their rate
// beside 1,000 clients that each send a byte a second. Both stores are in the system's file cache.
#include <fmt/format.h>
#include <httplib.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <filesystem>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "core/device/catalogue.hpp"
#include "core/device/profile_json.hpp"
#include "web/server/routes.hpp"
#include "web/server/site_server.hpp"

namespace rooftile {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int kClients = 64;
constexpr int kSlowClients = 1000;  // Twice as many as the server has places for.
constexpr int kRequestsPerUpload = 20;
constexpr int kTimedReads = 5000;
constexpr int kReadsPerConnection = 50;
constexpr auto kLoadTime = 5s;
constexpr double kMaxReadRatio = 1.5;
constexpr double kMinShareBesideSlow = 0.5;

Profile card(const std::string& name) {
  Profile profile = find_profile(builtin_catalogue(), "h100-sxm").value();
  profile.device.name = name;
  return profile;
}

// A running server, whose store holds `count` copies of one profile under ids as scattered as real ones.
class Filled {
 public:
  Filled(const fs::path& file, int count) : store_(file, StoreAccess::create) {
    const std::string json = pack_profile(card("Stored"))->json;
    std::vector<StoredProfile> batch;
    for (int i = 0; i < count; ++i) {
      ids_.push_back(id_of_profile_json(std::to_string(i)).value());
      batch.push_back({.id = ids_.back(), .name = "Stored", .json = json});
      if (batch.size() == 5000 || i + 1 == count) store_.add(std::exchange(batch, {}));
    }
    thread_ = std::thread([this] {
      server_.run([this](const HttpRequest& request) { return routes_.answer(request); },
                  [](auto /*line*/) {});
    });
  }
  Filled(const Filled&) = delete;
  Filled& operator=(const Filled&) = delete;
  ~Filled() {
    server_.stop();
    thread_.join();
  }

  [[nodiscard]] int port() const { return server_.port(); }

  // As `rooftile serve` does when it starts, which leaves the file in the system's cache.
  void check() { store_.check(); }

  bool read_any(httplib::Client& client, std::mt19937& random) const {
    const auto answer = client.Get("/api/v1/profiles/" + ids_[random() % ids_.size()]);
    return answer && answer->status == 200;
  }

 private:
  ProfileStore store_;
  ProfileRoutes routes_{{}, &store_, 0, [](std::string_view line) { fmt::println(stderr, "{}", line); }};
  SiteServer server_{"", "127.0.0.1", 0};
  std::vector<std::string> ids_;
  std::thread thread_;
};

struct Tally {
  std::vector<double> times_ms;
  int errors = 0;
  std::clock_t cpu = 0;  // Of the whole process, which means something only with one client.

  template <class Request>
  void time(Request request) {
    const auto start = Clock::now();
    const std::clock_t cpu_before = std::clock();
    errors += request() ? 0 : 1;
    cpu += std::clock() - cpu_before;
    times_ms.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }

  double quantile_ms(double share) {
    std::ranges::sort(times_ms);
    return times_ms[static_cast<std::size_t>(share * static_cast<double>(times_ms.size() - 1))];
  }

  void report(std::string_view title) {
    fmt::println("{:<34} {:>7} requests, {} errors, median {:.3f} ms, 99% {:.3f} ms, worst {:.1f} ms", title,
                 times_ms.size(), errors, quantile_ms(0.5), quantile_ms(0.99), quantile_ms(1));
  }
};

httplib::Client client_of(const Filled& server) {
  httplib::Client client("127.0.0.1", server.port());
  client.set_keep_alive(true);
  client.set_tcp_nodelay(true);
  client.set_read_timeout(20s);  // As `rooftile upload` has.
  return client;
}

double megabytes_from_disk() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_inblock) * 512 / 1e6;
}

// The two are read in turn, each going first as often, so that both meet the same noise. A connection keeps
// its thread, which may share a core with the client or with other work, so each side gets many.
bool compare_sizes(Filled& small, Filled& large) {
  large.check();
  small.check();
  const double disk_before_mb = megabytes_from_disk();
  httplib::Client to_small = client_of(small);
  httplib::Client to_large = client_of(large);
  std::mt19937 random(1);
  Tally few;
  Tally many;
  for (int i = 0; i < kTimedReads; ++i) {
    if (i % kReadsPerConnection == 0) {
      to_small.stop();
      to_large.stop();
    }
    for (const bool is_small : {i % 2 == 0, i % 2 != 0}) {
      if (is_small) few.time([&] { return small.read_any(to_small, random); });
      if (!is_small) many.time([&] { return large.read_any(to_large, random); });
    }
  }
  few.report("Reads among 1,000");
  many.report("Reads among 100,000");
  const double ratio = many.quantile_ms(0.5) / few.quantile_ms(0.5);
  fmt::println("Ratio of the medians: {:.2f}; of the CPU time: {:.2f}. {:.1f} MB came from the disk.\n",
               ratio, static_cast<double>(many.cpu) / static_cast<double>(few.cpu),
               megabytes_from_disk() - disk_before_mb);
  return few.errors + many.errors == 0 && ratio <= kMaxReadRatio;
}

// Each client reads, and now and then connects afresh and uploads a new profile.
Tally load(const Filled& server, std::string_view title) {
  std::vector<Tally> tallies(kClients);
  const auto end = Clock::now() + kLoadTime;
  const auto work = [&](int number) {
    httplib::Client client = client_of(server);
    std::mt19937 random(number);
    for (int i = number; Clock::now() < end; ++i) {
      if (i % kRequestsPerUpload != 0) {
        tallies[number].time([&] { return server.read_any(client, random); });
        continue;
      }
      client.stop();
      const std::string json = write_profile(card(fmt::format("{} {} {}", title, number, i)));
      tallies[number].time([&] {
        const auto answer = client.Post("/api/v1/profiles", json, "application/json");
        return answer && answer->status == 201;
      });
    }
  };
  std::vector<std::jthread> threads;
  threads.reserve(kClients);
  for (int number = 0; number < kClients; ++number) threads.emplace_back(work, number);
  threads.clear();
  Tally all;
  for (const Tally& tally : tallies) {
    all.times_ms.insert(all.times_ms.end(), tally.times_ms.begin(), tally.times_ms.end());
    all.errors += tally.errors;
  }
  all.report(title);
  return all;
}

// Half stall in their headers and half in their body.
int connect_slowly(int port, bool in_body) {
  const int socket = ::socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<std::uint16_t>(port)),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw std::system_error(errno, std::generic_category(), "A slow client cannot connect");
  const std::string opening =
      fmt::format("POST /api/v1/profiles HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n{}",
                  in_body ? "Content-Length: 100000\r\n\r\n" : "X-Slow: ");
  send(socket, opening.data(), opening.size(), MSG_NOSIGNAL);
  return socket;
}

// Each sends a byte a second, and comes back when it is dropped.
void trickle(int port, std::atomic<bool>& begun, const std::stop_token& stop) {
  std::vector<int> sockets(kSlowClients, -1);
  while (!stop.stop_requested()) {
    for (std::size_t i = 0; i < sockets.size(); ++i) {
      if (send(sockets[i], " ", 1, MSG_NOSIGNAL) == 1) continue;
      close(sockets[i]);
      sockets[i] = connect_slowly(port, i % 2 == 0);
    }
    begun = true;
    begun.notify_one();
    std::this_thread::sleep_for(1s);
  }
  std::ranges::for_each(sockets, close);
}

bool measure(const fs::path& folder) {
  Filled small(folder / "small", 1000);
  Filled large(folder / "large", 100'000);
  const bool scales = compare_sizes(small, large);
  const Tally alone = load(large, "64 clients");
  std::atomic<bool> begun = false;
  const std::jthread slow([&](const std::stop_token& stop) { trickle(large.port(), begun, stop); });
  begun.wait(false);
  const Tally beside = load(large, "64 clients beside 1,000 slow ones");
  const double share =
      static_cast<double>(beside.times_ms.size()) / static_cast<double>(alone.times_ms.size());
  fmt::println("Share of the requests kept beside slow clients: {:.2f}", share);
  return scales && alone.errors + beside.errors == 0 && share >= kMinShareBesideSlow;
}

}  // namespace
}  // namespace rooftile

int main(int argc, char** argv) try {
  namespace fs = std::filesystem;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  const fs::path folder =
      (argc > 1 ? argv[1] : fs::temp_directory_path()) / fmt::format("bench_serve-{}", getpid());
  const bool met = rooftile::measure(folder);
  fs::remove_all(folder);
  std::puts(met ? "Every target is met." : "A target is missed.");
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
