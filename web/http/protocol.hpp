// What the server and the client agree on. docs/server.md lists the routes.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "rooftile/device/profile.hpp"

namespace rooftile {

// Under the page's folder, on a server and in a static export alike.
inline constexpr std::string_view kProfilesPath = "api/v1/profiles";
inline constexpr std::string_view kHostInfoPath = "api/v1/host";
inline constexpr std::string_view kLinkPath = "p";

inline constexpr const char* kTokenVariable = "ROOFTILE_TOKEN";

// Names are in lower case in what is received.
using HttpHeaders = std::map<std::string, std::string, std::less<>>;

// Empty if it is absent.
std::string header_of(const HttpHeaders& headers, std::string_view name);

struct HttpResponse {
  int status = 200;
  HttpHeaders headers;
  std::string body;
};

// Takes one line, for a log or a terminal.
using LineSink = std::function<void(std::string_view)>;

// From the environment; empty if none is set.
Result<std::string> read_token();

// 128 bits: too many to guess, so that only those who are given a link can read its profile.
inline constexpr std::size_t kProfileIdDigits = 32;

bool is_profile_id(std::string_view text);
bool is_cut_off_profile_id(std::string_view text);

// The opening of a SHA-256, in hexadecimal. What is hashed has its keys sorted and lacks every member that
// is false or empty, so that a release which writes a new optional field, or another order, keeps the ids.
Result<std::string> id_of_profile_json(std::string_view json);

struct PackedProfile {
  std::string id;
  std::string json;  // Compact, and the same however the user's file was laid out.
};
Result<PackedProfile> pack_profile(const Profile& profile);

}  // namespace rooftile
