#include "web/client/profiles.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/escapes.hpp"
#include "core/device/catalogue.hpp"
#include "core/device/profile_json.hpp"
#include "core/io/json_fields.hpp"
#include "web/client/link.hpp"
#include "web/client/proxy.hpp"

namespace rooftile {
namespace {

constexpr int kMaxRedirects = 5;

tl::unexpected<Error> failure(std::string message) { return fail(ErrorCode::failed, "", std::move(message)); }

bool is_redirect(const HttpResponse& response) {
  return response.status / 100 == 3 && response.headers.contains("location");
}

Result<UploadReceipt> read_receipt(const HttpResponse& response, const Url& site) {
  auto not_ours = failure(fmt::format(
      "{} answered, but not as a Rooftile server does, so the profile may not be stored. Check the address.",
      site.authority()));
  const auto document = parse_json(response.body);
  if (!document) return not_ours;
  std::optional<Error> fault;
  JsonFields fields(**document, fault);
  const std::string id = fields.text("id");
  const auto link = resolve_url(site, fields.text(fields.has("relative_url") ? "relative_url" : "url"));
  if (fault || !link) return not_ours;
  return UploadReceipt{.id = id, .link = link->text(), .is_new = response.status == 201};
}

Error upload_refusal(const HttpResponse& response, const Url& url) {
  std::string message = describe_answer(url, response);
  if (response.status == 401) message += fmt::format(" Put the token in {}.", kTokenVariable);
  if (response.status == 404 || response.status == 405 || response.status == 501)
    message += " Check that this is the address of `rooftile serve`: a static copy takes no uploads.";
  // The token must go only where the user sent it.
  if (is_redirect(response)) {
    message +=
        fmt::format(" It redirects to {}, which an upload does not follow. If you trust that, upload there.",
                    header_of(response.headers, "location"));
  }
  const bool profile_at_fault = response.status == 400 && parse_json(response.body);
  return {.code = profile_at_fault ? ErrorCode::bad_input : ErrorCode::failed, .message = message};
}

// Static hosts redirect freely. No token is sent, and HTTPS is never left.
Result<HttpResponse> download(Url url, const RetryingClient& client) {
  for (int hop = 0; hop <= kMaxRedirects; ++hop) {
    auto response = client.fetch({.url = url});
    if (!response || !is_redirect(*response)) return response;
    const auto next = resolve_url(url, header_of(response->headers, "location"));
    if (!next || (url.tls && !next->tls))
      return failure(fmt::format("{} redirects to an address that is not safe to follow.", url.authority()));
    url = *next;
  }
  return failure(
      fmt::format("{} redirects more than {} times. Tell its operator.", url.authority(), kMaxRedirects));
}

Error missing_profile(const DeviceLink& link) {
  if (!link.id.empty() && is_cut_off_profile_id(link.id))
    return cut_off_link(fmt::format("its id has {} of its {} digits", link.id.size(), kProfileIdDigits));
  const std::string_view cause = link.id.empty() || is_profile_id(link.id)
                                     ? "It was removed, or uploaded to another server. Ask for a new link."
                                     : "Its id was altered, or has something added. Copy it again.";
  return {.code = ErrorCode::unknown_device,
          .field = "device",
          .message = fmt::format("The link is unknown: {} has no such profile. {}", link.address->authority(),
                                 cause)};
}

Result<Profile> read_linked_profile(const std::string& json) {
  return read_profile(json).map_error([&](Error error) {
    std::optional<Error> ignored;
    const auto document = parse_json(json);
    const std::int64_t version = document ? JsonFields(**document, ignored).count("schema_version") : 0;
    if (version > kSchemaVersion)
      return newer_link(
          fmt::format("its profile has version {}, and this release reads {}", version, kSchemaVersion));
    // A server stores only what its own release could read.
    if (error.message.find("is not a known field") != std::string::npos)
      return newer_link(fmt::format("this release does not know its profile's {}", error.field));
    error.message = "The link's profile cannot be read: " + error.message;
    return error;
  });
}

Result<Profile> fetch_profile(const DeviceLink& link, const RetryingClient& client) {
  const auto response = download(*link.address, client);
  if (!response) return fail(response.error());
  // Some static hosts answer for any missing file with a page.
  const bool is_page = response->status == 200 && trim(response->body).starts_with('<');
  if (response->status == 404 || response->status == 410 || is_page) return fail(missing_profile(link));
  if (response->status != 200) return failure(describe_answer(*link.address, *response));
  auto profile = read_linked_profile(response->body);
  if (!profile || !is_profile_id(link.id) || id_of_profile_json(response->body) == link.id) return profile;
  return failure(
      fmt::format("The profile at {} does not match the link's id, so it was altered. Ask for a new link.",
                  link.address->authority()));
}

Result<Profile> named_profile(const DeviceLink& link, const RetryingClient& client) {
  if (link.address) return fetch_profile(link, client);
  if (!link.profile_json.empty()) return read_linked_profile(link.profile_json);
  return find_profile(builtin_catalogue(), link.device.source.text).map_error([](Error error) {
    error.message = "The link's GPU is unknown here, and may be from a newer Rooftile. " + error.message;
    return error;
  });
}

}  // namespace

Result<UploadTarget> read_upload_target(std::string_view url) {
  const auto parsed = parse_url(trim(url));
  if (!parsed) {
    return fail(ErrorCode::bad_input, "url",
                parsed.error().message + " Give the server's, such as https://rooftile.example.com/.");
  }
  if (!parsed->credentials.empty()) {
    return fail(ErrorCode::bad_input, "url",
                fmt::format("The address may not hold a password. Put the token in {}.", kTokenVariable));
  }
  if (const auto proxy = proxy_for(*parsed); !proxy) return fail(proxy.error());
  Url site = as_folder(*parsed);
  if (const std::string route = fmt::format("/{}/", kProfilesPath); site.path.ends_with(route))
    site.path.resize(site.path.size() - route.size() + 1);
  return read_token().map(
      [&](const std::string& token) { return UploadTarget{.site = site, .token = token}; });
}

Result<UploadReceipt> upload_profile(const PackedProfile& profile, const UploadTarget& target,
                                     const RetryingClient& client) {
  Url url = target.site;
  url.path += kProfilesPath;
  const auto response = client.fetch({.url = url, .json = profile.json, .token = target.token});
  if (!response) return fail(response.error());
  if (response->status != 200 && response->status != 201) return fail(upload_refusal(*response, url));
  return read_receipt(*response, target.site);
}

Result<Profile> open_link(std::string_view link, const RetryingClient& client) {
  auto named = read_link(link);
  if (!named) return fail(named.error());
  const auto profile = named_profile(*named, client);
  if (!profile) return fail(profile.error());
  for (const RequestField& field : fields_of(named->device.changes).rows) {
    if (const std::string_view text = field.stated_text(); !text.empty())
      client.note(fmt::format("The link sets {} {}.", field.option(), shell_word(text)));
  }
  return named->device.apply(*profile);
}

}  // namespace rooftile
