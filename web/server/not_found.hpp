// The page that answers a mistyped path.
#pragma once

#include <filesystem>
#include <string_view>

#include "web/http/protocol.hpp"

namespace rooftile {

inline constexpr std::string_view kNotFoundFile = "404.html";

// The site's 404.html, with links that lead back from `target`, the request's path and query as they were
// sent. They are relative, so they hold under a proxy's prefix. Nothing of `target` goes into the page.
HttpResponse not_found_page(const std::filesystem::path& site, std::string_view target);

}  // namespace rooftile
