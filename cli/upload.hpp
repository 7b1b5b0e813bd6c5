// Sending a saved profile to a server, for `upload` and `probe --upload`.
#pragma once

#include <string>

#include "rooftile/base/result.hpp"

namespace rooftile::cli {

// To call before the work, so that a mistyped address, proxy or token costs no wait. It sends nothing.
Result<void> check_upload_url(const std::string& url);

// Returns the link. If another try could succeed, the error ends with the command for it.
Result<std::string> upload_profile_file(const std::string& path, const std::string& url);

}  // namespace rooftile::cli
