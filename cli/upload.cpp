// rooftile upload
#include "cli/upload.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/input.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/output_files.hpp"
#include "core/base/escapes.hpp"
#include "core/commands/review/link.hpp"
#include "core/device/profile_json.hpp"
#include "host/files.hpp"
#include "web/client/profiles.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;

constexpr Flag kTo{"--to"};
constexpr Flag kRetries{"--retries"};
constexpr int kMaxRetries = 100;

// `path` is where the profile is safe meanwhile; empty if it is nowhere.
Result<UploadReceipt> send(const PackedProfile& profile, const std::string& path, const UploadTarget& target,
                           int retries) {
  if (!target.token.empty() && !target.site.tls && !is_loopback_host(target.site.host))
    print_note("warning: The token travels unencrypted. Use an https:// address if the server has one.");
  auto receipt = upload_profile(profile, target, {.retries = retries, .note = print_note});
  if (receipt) {
    print_note(fmt::format("{} Anyone who has the link and can reach the server can read the profile.",
                           receipt->is_new ? "Uploaded." : "The server already had it."));
    if (is_local_link(receipt->link)) {
      print_note(
          "This link opens only on this machine. Send a colleague the file instead, which --device and the "
          "page take.\nOr upload to an address that they can reach: `rooftile serve --host 0.0.0.0` prints "
          "one.");
    }
  } else if (!path.empty()) {
    receipt.error().message +=
        fmt::format("\nThe profile is safe in {}. To try again:\n  rooftile upload {} --to {}", path,
                    shell_path(path), shell_word(target.site.text()));
  }
  return receipt;
}

// What came through a pipe cannot be read twice, so it is saved until the server has it.
Result<UploadReceipt> send_piped(const PackedProfile& profile, const UploadTarget& target, int retries) {
  const std::string path = unused_json_name("profile-" + profile.id, profile.json);
  const bool was_there = is_taken(path);
  if (!was_there && !check_output_file(path)) {
    print_note("warning: This folder cannot be written, so no copy of the profile is kept.");
    return send(profile, "", target, retries);
  }
  if (!was_there) write_own_file(path, profile.json);
  auto receipt = send(profile, path, target, retries);
  if (std::error_code ignored; receipt && !was_there) fs::remove(path, ignored);
  return receipt;
}

Result<UploadReceipt> upload(const std::string& path, const std::string& url, int retries) {
  const auto target = read_upload_target(url);
  if (!target) return fail(target.error());
  const auto profile = load_profile_file(path).and_then(pack_profile);
  if (!profile) return fail(profile.error());
  return path != "-" && fs::is_regular_file(path) ? send(*profile, path, *target, retries)
                                                  : send_piped(*profile, *target, retries);
}

std::string receipt_json(const UploadReceipt& receipt) {
  return dump_json({{"schema_version", kSchemaVersion},
                    {"id", receipt.id},
                    {"url", receipt.link},
                    {"new", receipt.is_new}},
                   JsonLayout::indented);
}

Result<void> run_upload(const Arguments& arguments) {
  if (arguments[kTo].empty()) {
    return fail(
        ErrorCode::bad_input, "to",
        "Name the server with --to, such as https://rooftile.example.com/. `rooftile serve` starts one.");
  }
  const auto retries =
      read_count(arguments, kRetries, {.usual = RetryingClient{}.retries, .most = kMaxRetries});
  if (!retries) return fail(retries.error());
  return upload(arguments.subject(), arguments[kTo], static_cast<int>(*retries))
      .map([&](const UploadReceipt& receipt) {
        print(arguments.json.empty() ? receipt.link + "\n" : receipt_json(receipt));
      });
}

}  // namespace

Result<void> check_upload_url(const std::string& url) {
  return read_upload_target(url).map([](const UploadTarget& /*target*/) {});
}

Result<std::string> upload_profile_file(const std::string& path, const std::string& url) {
  return upload(path, url, RetryingClient{}.retries).map([](const UploadReceipt& receipt) {
    return receipt.link;
  });
}

Command upload_command() {
  return {
      .name = "upload",
      .summary = "Send a profile to a server, and print its link",
      .subject = {.name = "FILE", .help = "A profile; - reads standard input"},
      .groups = {{.title = "Upload",
                  .options =
                      {
                          {kTo, "URL", "The server. Its token, if it needs one, goes in ROOFTILE_TOKEN"},
                          {kRetries, "N", "How often to try again after a fault that may pass (default 4)"},
                          json_option(),
                      }}},
      .examples =
          R"(  rooftile upload my-card.json --to http://127.0.0.1:8080    # a link for this machine only
  ROOFTILE_TOKEN=... rooftile upload my-card.json --to https://rooftile.example.com)",
      .run = run_upload};
}

}  // namespace rooftile::cli
