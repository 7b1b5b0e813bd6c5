#include "web/http/protocol.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/device/profile_json.hpp"
#include "core/io/numbers.hpp"
#include "host/environment.hpp"

namespace rooftile {
namespace {

bool is_hexadecimal(std::string_view text) {
  return text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string canonical_text(const Json& value) {
  if (value.is_primitive()) return dump_json(value, JsonLayout::compact);
  std::vector<std::string> parts;
  for (const auto& item : value.items()) {
    std::string text = canonical_text(item.value());
    if (value.is_array()) {
      parts.push_back(std::move(text));
    } else if (text != "false" && text != R"("")" && text != "[]" && text != "{}" && text != "null") {
      parts.push_back(canonical_text(Json(item.key())) + ":" + text);
    }
  }
  if (value.is_array()) return fmt::format("[{}]", fmt::join(parts, ","));
  std::ranges::sort(parts);
  return fmt::format("{{{}}}", fmt::join(parts, ","));
}

}  // namespace

std::string header_of(const HttpHeaders& headers, std::string_view name) {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Result<std::string> read_token() {
  const std::string given = environment_variable(kTokenVariable);
  std::string token(trim(given));
  if (std::ranges::all_of(token, [](unsigned char letter) { return letter > ' ' && letter < 0x7f; }))
    return token;
  return fail(ErrorCode::bad_input, "token",
              fmt::format("{} may hold only ASCII letters, digits and punctuation. "
                          "`openssl rand -hex 24` makes a good token.",
                          kTokenVariable));
}

bool is_profile_id(std::string_view text) { return text.size() == kProfileIdDigits && is_hexadecimal(text); }

bool is_cut_off_profile_id(std::string_view text) {
  return text.size() < kProfileIdDigits && is_hexadecimal(text);
}

Result<std::string> id_of_profile_json(std::string_view json) {
  return parse_json(json).map([](const std::shared_ptr<const Json>& document) {
    const std::string text = canonical_text(*document);
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    if (SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data()) == nullptr)
      throw std::runtime_error("OpenSSL cannot compute SHA-256. Check the file that OPENSSL_CONF names.");
    return fmt::format("{:02x}", fmt::join(std::span(digest).first(kProfileIdDigits / 2), ""));
  });
}

Result<PackedProfile> pack_profile(const Profile& profile) {
  std::string json = write_profile(profile, JsonLayout::compact);
  // Writing 1e12 in full can take a profile over the limit, and nobody could then read it.
  if (json.size() > kMaxProfileBytes) return fail(profile_too_long());
  return id_of_profile_json(json).map(
      [&](std::string id) { return PackedProfile{.id = std::move(id), .json = std::move(json)}; });
}

}  // namespace rooftile
