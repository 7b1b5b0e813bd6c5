// Uploading a profile, and opening a link to one.
#pragma once

#include <string>
#include <string_view>

#include "web/client/retry.hpp"

namespace rooftile {

struct UploadTarget {
  Url site;  // The page's folder.
  std::string token;
};

// Takes the address of a server's page or of its upload route, and the token from the environment. It checks
// the proxy variables too, and sends nothing.
Result<UploadTarget> read_upload_target(std::string_view url);

struct UploadReceipt {
  std::string id;
  std::string link;
  bool is_new = false;
};

// An error is `failed`, unless the server found fault with the profile itself.
Result<UploadReceipt> upload_profile(const PackedProfile& profile, const UploadTarget& target,
                                     const RetryingClient& client);

// With the link's overrides, of which the client is told. No other GPU ever stands in.
Result<Profile> open_link(std::string_view link, const RetryingClient& client);

}  // namespace rooftile
