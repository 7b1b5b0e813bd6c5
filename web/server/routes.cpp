#include "web/server/routes.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <ctime>
#include <utility>

#include "core/base/strings.hpp"
#include "core/device/profile_json.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {
namespace {

// What follows "/FOLDER/", if the path opens with that.
std::optional<std::string_view> inside(std::string_view path, std::string_view folder) {
  const std::string prefix = fmt::format("/{}/", folder);
  return path.starts_with(prefix) ? std::optional(path.substr(prefix.size())) : std::nullopt;
}

HttpResponse wrong_method(const std::string& allowed) {
  HttpResponse response = refusal(405, "", fmt::format("This address takes only {}.", allowed));
  response.headers["Allow"] = allowed;
  return response;
}

HttpResponse too_large() { return error_response(413, profile_too_long()); }

HttpResponse our_fault(int status, std::string message) {
  return error_response(status, {.code = ErrorCode::failed, .message = std::move(message)});
}

HttpResponse no_store() {
  return our_fault(501, "This server has no store for profiles. Its operator can give it one with --data.");
}

// A visitor learns the kind of fault, but no path.
HttpResponse store_failure(StoreFault fault) {
  if (fault == StoreFault::full)
    return our_fault(507, "The server's disk or store is full, so nothing was stored. Tell its operator.");
  if (fault == StoreFault::busy) {
    HttpResponse response = our_fault(503, "The server's store is busy. Try again.");
    response.headers["Retry-After"] = "2";
    return response;
  }
  const std::string_view state = fault == StoreFault::damaged ? "is damaged" : "cannot be written or read";
  return our_fault(500, fmt::format("The server's store {}. Tell its operator, whose log says more.", state));
}

// Relative, so that it holds under any prefix; a browser keeps the link's fragment. The page says what is
// wrong with an id, so every id is passed on.
HttpResponse redirect_to_page(std::string_view rest) {
  std::string location = "../";
  for (const char letter : rest) {
    if (letter == '/') location += "../";
  }
  if (rest.ends_with('/')) rest.remove_suffix(1);
  location += "?p=";
  for (const char letter : rest) {
    location += is_letter_or_digit(letter) ? std::string(1, letter)
                                           : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return {.status = 302, .headers = {{"Location", location}}};
}

HttpResponse unknown_profile(std::string_view id) {
  const std::string message =
      is_cut_off_profile_id(id)
          ? fmt::format("The id is cut off: it has {} of its {} digits. Copy the whole link.", id.size(),
                        kProfileIdDigits)
          : "This server has no profile with that id. It was removed, or uploaded to another server.";
  return error_response(404, {.code = ErrorCode::unknown_device, .field = "id", .message = message});
}

// Without --public-url the link is a guess from Host, which a proxy may have changed. `relative_url` then
// lets a client put it after the address that it knows to work.
std::string receipt_json(const AccessRules& rules, const HttpRequest& request, const std::string& id) {
  const std::string link = fmt::format("{}/{}", kLinkPath, id);
  const Url site = rules.public_url ? *rules.public_url : requested_site(request).value();
  return fmt::format("{{\"schema_version\":{},\"id\":\"{}\",\"url\":{:?}{}}}\n", kSchemaVersion, id,
                     site.text() + link,
                     rules.public_url ? "" : fmt::format(R"(,"relative_url":"{}")", link));
}

}  // namespace

ProfileRoutes::ProfileRoutes(AccessRules rules, ProfileStore* store, std::int64_t uploads_per_minute,
                             LineSink log)
    : rules_(std::move(rules)), store_(store), rate_(uploads_per_minute), log_(std::move(log)) {}

std::optional<HttpResponse> ProfileRoutes::answer(const HttpRequest& request) {
  if (auto refused = rules_.check_host(request)) return refused;
  try {
    return route(request);
  } catch (const StoreError& error) {
    log_(fmt::format("error: {}", error.what()));
    return store_failure(error.fault);
  }
}

std::optional<HttpResponse> ProfileRoutes::route(const HttpRequest& request) {
  if (request.path == fmt::format("/{}", kProfilesPath))
    return request.method == "POST" ? upload(request) : wrong_method("POST");
  if (request.method != "GET" && request.method != "HEAD") {
    const auto id = inside(request.path, kProfilesPath);
    if (request.path.find(kProfilesPath) == std::string::npos || (id && !id->empty()))
      return wrong_method("GET, HEAD");
    return refusal(404, "", fmt::format("Profiles go to /{}, with nothing before or after.", kProfilesPath));
  }
  if (const auto id = inside(request.path, kProfilesPath)) {
    HttpResponse response = download(request, *id);
    // The id is the only secret, so a page on another host may read what it has the link to.
    response.headers["Access-Control-Allow-Origin"] = "*";
    return response;
  }
  if (const auto rest = inside(request.path, kLinkPath)) return redirect_to_page(*rest);
  if (request.path == fmt::format("/{}", kHostInfoPath))
    return json_response(
        200, host_info_json(store_ != nullptr ? rules_.uploads_for(request) : UploadPolicy::closed));
  return std::nullopt;
}

// All that can be refused before the body is read.
std::optional<HttpResponse> ProfileRoutes::check_headers(const HttpRequest& request) {
  auto refused = rules_.check_upload(request);
  // A wrong token counts as an upload does, and over the rate a right one gets the same answer. Otherwise
  // guesses could be tried at any speed.
  const bool is_guess = refused && refused->status == 401 && rules_.uploads() == UploadPolicy::token &&
                        request.headers.contains("authorization");
  if (refused && !is_guess) return refused;
  if (const auto wait = rate_.take(request.client, RateLimit::Clock::now()); wait.count() > 0) {
    HttpResponse response = error_response(
        429, {.code = ErrorCode::limit_exceeded,
              .message = fmt::format("This is over the limit of {} a minute. Try again in {} s.",
                                     count_of(rate_.per_minute(), "upload"), wait.count())});
    response.headers["Retry-After"] = std::to_string(wait.count());
    return response;
  }
  if (refused) return refused;
  // No form can send this type, so a browser asks before another site's script may.
  const std::string type = ascii_lower(header_of(request.headers, "content-type"));
  if (trim(std::string_view(type).substr(0, type.find(';'))) != "application/json")
    return refusal(415, "Content-Type", "Send the profile with Content-Type: application/json.");
  if (const std::string coding = header_of(request.headers, "content-encoding");
      !coding.empty() && coding != "identity")
    return refusal(415, "Content-Encoding", "Send the profile uncompressed.");
  if (std::strtoull(header_of(request.headers, "content-length").c_str(), nullptr, 10) > kMaxProfileBytes)
    return too_large();
  return std::nullopt;
}

Result<StoredProfile> ProfileRoutes::validate(std::string_view body) {
  const std::scoped_lock turn(parsers_[next_parser_++ % parsers_.size()]);
  const auto profile = read_profile(body);
  return profile.and_then(pack_profile).map([&](PackedProfile packed) {
    return StoredProfile{.id = std::move(packed.id),
                         .name = profile->device.name,
                         .added_s = std::time(nullptr),
                         .json = std::move(packed.json)};
  });
}

HttpResponse ProfileRoutes::upload(const HttpRequest& request) {
  if (auto refused = check_headers(request)) return *std::move(refused);
  if (store_ == nullptr) return no_store();
  const auto profile = request.read_body().and_then([&](const std::string& body) { return validate(body); });
  if (!profile) {
    const Error& error = profile.error();
    if (error.message == profile_too_long().message) return too_large();
    return error_response(error.code == ErrorCode::failed ? 408 : 400, error);
  }
  const bool is_new = commits_.add(*store_, *profile);
  HttpResponse response = json_response(is_new ? 201 : 200, receipt_json(rules_, request, profile->id));
  if (is_new) response.headers["Location"] = "profiles/" + profile->id;
  return response;
}

HttpResponse ProfileRoutes::download(const HttpRequest& request, std::string_view id) {
  if (store_ == nullptr) return no_store();
  std::optional<std::string> json = is_profile_id(id) ? store_->find(id) : std::nullopt;
  if (!json) return unknown_profile(id);
  const std::string tag = fmt::format("\"{}\"", id);
  const bool unchanged = header_of(request.headers, "if-none-match").find(tag) != std::string::npos;
  HttpResponse response = unchanged ? HttpResponse{.status = 304} : json_response(200, *std::move(json));
  response.headers["ETag"] = tag;
  response.headers["Cache-Control"] = "public, max-age=31536000, immutable";
  return response;
}

}  // namespace rooftile
