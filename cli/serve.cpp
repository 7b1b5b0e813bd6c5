// rooftile serve
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <memory>
#include <stdexcept>
#include <thread>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/serve_options.hpp"
#include "core/base/strings.hpp"
#include "core/commands/review/link.hpp"
#include "web/server/routes.hpp"
#include "web/server/site_server.hpp"

namespace rooftile::cli {
namespace {

constexpr Flag kHost{"--host"};
constexpr Flag kPort{"--port"};
constexpr Flag kPublicUrl{"--public-url"};
constexpr Flag kAllowHost{"--allow-host"};
constexpr Flag kOpenUploads{"--open-uploads"};
constexpr Flag kUploadsPerMinute{"--uploads-per-minute"};
constexpr Flag kMaxStoreMb{"--max-store-mb"};

constexpr int kDefaultPort = 8080;
constexpr int kDefaultUploadsPerMinute = 1000;
constexpr int kDefaultStoreMb = 1000;
constexpr int kMaxLimit = 4'000'000;  // In MB, as much as any SQLite can be asked for.

std::string machine_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return ascii_lower(name.data());
}

// All but what depends on the address that gets bound.
Result<AccessRules> read_rules(const Arguments& arguments) {
  const auto token = read_token();
  if (!token) return fail(token.error());
  AccessRules rules{.token = *token, .open_uploads = !arguments[kOpenUploads].empty()};
  if (!arguments[kPublicUrl].empty()) {
    const auto url = parse_url(arguments[kPublicUrl]);
    if (!url) return fail(ErrorCode::bad_input, "public_url", "--public-url: " + url.error().message);
    rules.public_url = as_folder(*url);
  }
  const std::string names = arguments[kAllowHost];
  for (std::string_view rest = names; !rest.empty();) {
    const std::string_view name = take_until(rest, ",");
    const auto site = requested_site({.headers = {{"host", std::string(trim(name))}}});
    if (!site) {
      return fail(
          ErrorCode::bad_input, "allow_host",
          fmt::format("--allow-host is {}. Give a name alone, such as gpu.example.com.", quote(name)));
    }
    rules.listed_names.push_back(site->host);
  }
  return rules;
}

// Someone who asked for no store, and cannot have one, still gets the page.
std::unique_ptr<ProfileStore> open_store(const Arguments& arguments) {
  try {
    auto store = std::make_unique<ProfileStore>(store_file(arguments), StoreAccess::create);
    store->check();
    return store;
  } catch (const StoreError& error) {
    if (!arguments[kDataFlag].empty() || error.fault == StoreFault::damaged ||
        error.fault == StoreFault::newer || error.fault == StoreFault::busy)
      throw;
    print_note(fmt::format("warning: Only the page is served, with no store. {}", error.what()));
    return nullptr;
  }
}

std::string_view uploads_text(const AccessRules& rules) {
  if (rules.uploads() == UploadPolicy::token) return "Uploads need the token in ROOFTILE_TOKEN.";
  if (rules.open_uploads) return "Anyone who can reach this address may upload.";
  if (rules.uploads() == UploadPolicy::open)
    return "This machine may upload; through a proxy, uploads need ROOFTILE_TOKEN set.";
  return "Uploads are refused, as others can reach this server: set ROOFTILE_TOKEN, or add --open-uploads.";
}

// The address to give colleagues; neither 127.0.0.1 nor 0.0.0.0 is one.
std::string colleagues_text(const AccessRules& rules, const SiteServer& server) {
  if (rules.public_url && !is_local_link(rules.public_url->text()))
    return fmt::format("Colleagues reach it at {}, so upload to that address.", rules.public_url->text());
  if (rules.loopback) {
    return "Only this machine can reach it or open its links. For colleagues, set ROOFTILE_TOKEN and add "
           "--host 0.0.0.0.";
  }
  if (!is_local_link(server.url())) return "Colleagues reach it at that address.";
  const std::string& name = rules.listed_names.empty() ? rules.own_names.back() : rules.listed_names.front();
  const std::string url = Url{.host = name, .port = server.port()}.text();
  return fmt::format(
      "Colleagues reach it {}by this machine's IP address. Upload to the address that they use.",
      is_local_link(url) ? "" : fmt::format("at {}, or ", url));
}

// A signal handler may do almost nothing, so the signals are blocked, and one thread waits for them. Threads
// that start later inherit the block.
sigset_t block_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void serve_until_stopped(SiteServer& server, ProfileRoutes& routes, const sigset_t& signals) {
  std::thread waiter([&] {
    int signal = 0;
    sigwait(&signals, &signal);
    server.stop();
  });
  const bool stopped_cleanly =
      server.run([&](const HttpRequest& request) { return routes.answer(request); }, print_note);
  kill(getpid(), SIGTERM);  // Frees the waiter, if the server ended by itself.
  waiter.join();
  if (!stopped_cleanly) throw std::runtime_error("The server's socket failed. Start it again.");
}

Result<void> run_serve(const Arguments& arguments) {
  const auto port = read_count(arguments, kPort, {.usual = kDefaultPort, .most = kMaxPort});
  const auto rate =
      read_count(arguments, kUploadsPerMinute, {.usual = kDefaultUploadsPerMinute, .most = kMaxLimit});
  const auto store_mb = read_count(arguments, kMaxStoreMb, {.usual = kDefaultStoreMb, .most = kMaxLimit});
  for (const auto* count : {&port, &rate, &store_mb}) {
    if (!*count) return fail(count->error());
  }
  auto rules = read_rules(arguments);
  if (!rules) return fail(rules.error());

  const std::string host = arguments[kHost].empty() ? "127.0.0.1" : arguments[kHost];
  SiteServer server(site_folder(arguments), host, static_cast<int>(*port));
  rules->loopback = server.is_loopback();
  rules->own_names = {ascii_lower(host), machine_name()};
  const std::unique_ptr<ProfileStore> store = open_store(arguments);
  if (store && *store_mb > 0) store->limit_size(*store_mb * 1'000'000);
  ProfileRoutes routes(*rules, store.get(), *rate, print_note);

  const sigset_t signals = block_stop_signals();
  print(fmt::format("Rooftile is at {}\n", server.url()));
  if (store) {
    const std::string cap = *store_mb > 0 ? fmt::format(", up to {} MB", with_commas(*store_mb)) : "";
    print_note(fmt::format("Profiles are kept in {}{}. {}", store_file(arguments).string(), cap,
                           uploads_text(*rules)));
  }
  print_note(colleagues_text(*rules, server) + " Ctrl+C stops it.");
  serve_until_stopped(server, routes, signals);
  return {};
}

}  // namespace

Command serve_command() {
  return {.name = "serve",
          .summary = "Serve the page, and keep uploaded profiles",
          .groups = {{.title = "Server",
                      .options =
                          {
                              {kHost, "ADDRESS", "Where to listen (default 127.0.0.1, this machine only)"},
                              {kPort, "N", "The port (default 8080); 0 takes any free one"},
                              site_option(),
                              data_option(),
                          }},
                     {.title = "Access (a token for uploads goes in ROOFTILE_TOKEN)",
                      .options =
                          {
                              {kPublicUrl, "URL", "The page's address behind a proxy, for links"},
                              {.target = kAllowHost,
                               .value_name = "NAME",
                               .help = "Another host name to answer to; may repeat",
                               .repeats = true},
                              {kOpenUploads, "", "Let anyone who can reach it upload, with no token"},
                              {kUploadsPerMinute, "N", "From one address (default 1000); 0 for no limit"},
                              {kMaxStoreMb, "N",
                               "Refuse uploads once the store is this large (default 1000); 0 for no limit"},
                          }}},
          .examples = R"(  rooftile serve
  ROOFTILE_TOKEN=... rooftile serve --host 0.0.0.0 --port 9000    # for others on your network too
  ROOFTILE_TOKEN=... rooftile serve --data /var/lib/rooftile --public-url https://rooftile.example.com/)",
          .run = run_serve};
}

}  // namespace rooftile::cli
