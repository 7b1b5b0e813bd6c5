// Which proxy the environment names for an address.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "host/environment.hpp"
#include "web/http/url.hpp"

namespace rooftile {

// Reads https_proxy or http_proxy, then all_proxy, and no_proxy; each in lower case, then in upper.
// `lookup` gives a variable's value.
Result<std::optional<Url>> proxy_for(
    const Url& url, const std::function<std::string(const char*)>& lookup = environment_variable);

}  // namespace rooftile
