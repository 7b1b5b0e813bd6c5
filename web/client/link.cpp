#include "web/client/link.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "core/base/strings.hpp"
#include "core/io/json_fields.hpp"
#include "web/http/protocol.hpp"

namespace rooftile {
namespace {

constexpr std::uint64_t kLinkVersion = 1;
constexpr std::size_t kMaxStateBytes = std::size_t{4} << 20;

Error bad_link(std::string message) { return {.field = "device", .message = std::move(message)}; }

Error altered_link() {
  return bad_link(
      "The link is broken: what follows its # was altered, or has something added. Copy it again, and put "
      "it in quotes.");
}

// A last, incomplete byte is dropped, so that a link cut anywhere shows as a short stream.
std::optional<std::string> from_base64url(std::string_view text) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  while (text.ends_with('=')) text.remove_suffix(1);
  std::string bytes;
  std::uint32_t bits = 0;
  int count = 0;
  for (const char letter : text) {
    const std::size_t digit = kDigits.find(letter);
    if (digit == std::string_view::npos) return std::nullopt;
    bits = (bits << 6U) | static_cast<std::uint32_t>(digit);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

Result<std::string> inflated(std::string packed) {
  std::string text(kMaxStateBytes + 1, '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = reinterpret_cast<Bytef*>(text.data()),
                  .avail_out = static_cast<uInt>(text.size())};
  const int status = inflateInit(&stream) == Z_OK ? inflate(&stream, Z_FINISH) : Z_MEM_ERROR;
  inflateEnd(&stream);
  if (stream.avail_out == 0)
    return fail(ErrorCode::limit_exceeded, "device", "The link unpacks to more than the limit of 4 MiB.");
  if (status == Z_STREAM_END && stream.avail_in == 0) return text.substr(0, stream.total_out);
  return fail(status == Z_BUF_ERROR ? cut_off_link("what follows its # ends too soon") : altered_link());
}

// "1." and then the page's state as JSON, in zlib and base64url.
Result<std::string> unpack_fragment(std::string_view fragment) {
  const std::size_t dot = fragment.find_first_not_of("0123456789");
  if (dot == std::string_view::npos) return fail(cut_off_link("what follows its # ends too soon"));
  const std::uint64_t version = std::strtoull(std::string(fragment.substr(0, dot)).c_str(), nullptr, 10);
  if (fragment[dot] != '.' || version == 0) return fail(altered_link());
  if (version > kLinkVersion)
    return fail(
        newer_link(fmt::format("its format is {}, and this release reads {}", version, kLinkVersion)));
  // Chat programs show a long link with an ellipsis, which then gets copied.
  if (fragment.ends_with("...") || fragment.ends_with("…")) return fail(cut_off_link("it ends in dots"));
  auto packed = from_base64url(fragment.substr(dot + 1));
  return packed ? inflated(*std::move(packed)) : fail(altered_link());
}

// The other keys describe the page's view, which a command's own options replace.
Result<DeviceLink> read_state(const std::string& json) {
  const auto document = parse_json(json);
  if (!document) {
    const Error& error = document.error();
    return fail(error.code == ErrorCode::limit_exceeded ? Error{error.code, "device", error.message}
                                                        : altered_link());
  }
  std::optional<Error> fault;
  JsonFields fields(**document, fault);
  DeviceLink link{.profile_json = fields.optional_text("profile")};
  for (const RequestField& field : fields_of(link.device).rows) {
    if (const auto read = field.read(fields.optional_text(field.name)); !read) return fail(read.error());
  }
  if (fault || (!link.profile_json.empty() && link.device.source)) return fail(altered_link());
  return link;
}

// Removes a closing "/FOLDER/ID" from the path, and returns the id, which may be empty.
std::optional<std::string> take_id(Url& url, std::string_view folder) {
  std::string path = as_folder(url).path;
  const std::string mark = fmt::format("/{}/", folder);
  const std::size_t at = path.rfind(mark);
  if (at == std::string::npos) return std::nullopt;
  std::string id = path.substr(at + mark.size());
  if (!id.empty()) id.pop_back();
  if (id.find('/') != std::string::npos) return std::nullopt;
  url.path = path.substr(0, at + 1);
  return id;
}

std::optional<std::string> id_in_query(const Url& url) {
  for (const std::string_view pair : words_of(url.query, "&")) {
    if (pair == "p" || pair.starts_with("p=")) return std::string(pair).erase(0, 2);
  }
  return std::nullopt;
}

Result<DeviceLink> with_address(DeviceLink link, Url url) {
  if (!url.credentials.empty()) return fail(bad_link("A link may not hold a user name or a password."));
  if (url.path.ends_with(".json")) {
    link.address = url;
    return link;
  }
  std::optional<std::string> id = id_in_query(url);
  if (!id) id = take_id(url, kProfilesPath);
  if (!id) id = take_id(url, kLinkPath);
  if (!id || id->empty()) return fail(cut_off_link("it names no GPU, by /p/ID or after a #"));
  link.id = *id;
  link.address = as_folder(url);
  link.address->path += fmt::format("{}/{}", kProfilesPath, link.id);
  return link;
}

}  // namespace

Error cut_off_link(std::string_view evidence) {
  return bad_link(
      fmt::format("The link is cut off: {}. Copy the whole of it, and put it in quotes.", evidence));
}

Error newer_link(std::string_view evidence) {
  return bad_link(fmt::format("The link is from a newer Rooftile: {}. Update Rooftile.", evidence));
}

bool looks_like_link(std::string_view text) {
  return text.find("://") != std::string_view::npos || text.starts_with('#');
}

Result<DeviceLink> read_link(std::string_view link) {
  link = trim(link);
  if (std::ranges::any_of(link, [](unsigned char letter) { return letter < ' '; }))
    return fail(bad_link("The link is broken by a line break or a control character. Copy it as one line."));
  const std::size_t mark = std::min(link.find('#'), link.size());
  const std::string_view fragment = link.substr(std::min(mark + 1, link.size()));
  auto state = fragment.empty() ? DeviceLink{} : unpack_fragment(fragment).and_then(read_state);
  if (!state || !state->profile_json.empty() || state->device.source) return state;
  if (mark == 0) return fail(cut_off_link("it lacks the address before its #"));
  return parse_url(link).and_then([&](const Url& url) { return with_address(*state, url); });
}

}  // namespace rooftile
