#include "core/commands/review/link.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "core/base/strings.hpp"
#include "core/device/catalogue.hpp"
#include "core/device/profile_json.hpp"

namespace rooftile {
namespace {

constexpr int kLinkVersion = 1;
constexpr std::size_t kMaxLinkStateBytes = std::size_t{4} << 20;
constexpr std::string_view kBase64UrlDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

std::uint32_t adler32_of(std::string_view text) {
  constexpr std::uint32_t kModulus = 65'521;
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const unsigned char byte : text) {
    low = (low + byte) % kModulus;
    high = (high + low) % kModulus;
  }
  return (high << 16U) | low;
}

std::string to_base64url(std::string_view bytes) {
  std::string text;
  std::uint32_t bits = 0;
  unsigned count = 0;
  for (const unsigned char byte : bytes) {
    bits = (bits << 8U) | byte;
    for (count += 8; count >= 6; count -= 6) text += kBase64UrlDigits[(bits >> (count - 6)) & 63U];
  }
  if (count > 0) text += kBase64UrlDigits[(bits << (6 - count)) & 63U];
  return text;
}

}  // namespace

// RFC 1950 and 1951.
std::string stored_zlib(std::string_view text) {
  constexpr std::size_t kLongestBlock = 65'535;
  std::string stream = "\x78\x01";
  const auto append = [&](std::size_t value, std::initializer_list<unsigned> shifts) {
    for (const unsigned shift : shifts) stream += static_cast<char>(value >> shift);
  };
  std::string_view rest = text;
  do {
    const std::string_view block = rest.substr(0, kLongestBlock);
    rest.remove_prefix(block.size());
    append(rest.empty() ? 1 : 0, {0});
    append(block.size(), {0, 8});
    append(~block.size(), {0, 8});
    stream += block;
  } while (!rest.empty());
  append(adler32_of(text), {24, 16, 8, 0});
  return stream;
}

Result<std::string> parse_address(const FieldText& typed) {
  const std::string_view text = typed.text;
  const auto is_plain = [](unsigned char letter) {
    return letter > ' ' && letter < 0x7F && letter != '<' && letter != '>' && letter != '\\';
  };
  const bool is_http = text.starts_with("http://") || text.starts_with("https://");
  if (is_http && !text.ends_with("://") && std::ranges::all_of(text, is_plain)) return std::string(text);
  return fail(ErrorCode::bad_input, typed.name,
              fmt::format("{} is {}. Give the page's address, such as https://example.com/rooftile/.",
                          typed.name, quote(text)));
}

Result<std::string> parse_site(const FieldText& typed) {
  return parse_address(typed).map([](std::string site) {
    site.erase(std::min(site.find_first_of("?#"), site.size()));
    return site.ends_with('/') || site.ends_with(".html") ? site : site + "/";
  });
}

bool is_local_link(std::string_view link) {
  take_until(link, "/");
  link = strip(link, "/");
  const std::string host = ascii_lower(take_until(link, link.starts_with('[') ? "]" : ":/?#"));
  const bool is_ipv4 = host.find_first_not_of("0123456789.") == std::string::npos;
  if (is_ipv4) return host.starts_with("127.") || host == "0.0.0.0";
  return host == "localhost" || host.ends_with(".localhost") || host == "[::1" || host == "[::";
}

void add_device(PageState& state, const Profile& profile, const std::string& id_key,
                const std::string& profile_key) {
  const std::string json = write_profile(profile, JsonLayout::compact);
  const auto listed = find_profile(builtin_catalogue(), profile.device.id);
  if (listed && write_profile(*listed, JsonLayout::compact) == json) {
    state[id_key] = profile.device.id;
  } else {
    state[profile_key] = json;
  }
}

Result<std::string> page_link(const PageState& state, std::string_view site, Deflate deflate) {
  json::Writer out(JsonLayout::compact);
  json::write_value(out, state, nullptr);
  const std::string text = out.finish();
  if (text.size() > kMaxLinkStateBytes) {
    return fail(ErrorCode::limit_exceeded, "link",
                "The link would unpack to more than the limit of 4 MiB. Share the files themselves.");
  }
  return fmt::format("{}#{}.{}", site, kLinkVersion, to_base64url(deflate(text)));
}

}  // namespace rooftile
