#include "web/server/not_found.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "host/files.hpp"

namespace rooftile {
namespace {

std::string not_found_html(const std::filesystem::path& site) {
  const std::string head = R"(<!doctype html>
<html lang="en">
<meta name="color-scheme" content="light dark">
<title>Not found · Rooftile</title>
)";
  if (site.empty()) {
    return head +
           "<p>This server has no page. <code>rooftile rank --device LINK</code> opens a link; its operator "
           "can add the page with <code>--site</code>.</p>\n";
  }
  return content_of(site / kNotFoundFile)
      .value_or(head + R"(<p>There is nothing at this address. <a href="./">Open Rooftile</a></p>)");
}

}  // namespace

HttpResponse not_found_page(const std::filesystem::path& site, std::string_view target) {
  std::string up;
  for (auto slashes = std::ranges::count(target.substr(0, target.find('?')), '/'); slashes > 1; --slashes)
    up += "../";
  std::string html = not_found_html(site);
  // The scripts at its end search for the site's folder, which only a static host needs.
  html.erase(std::min(html.find("<script"), html.size()));
  constexpr std::string_view kRelative = R"(="./)";
  for (std::size_t at = html.find(kRelative); at != std::string::npos; at = html.find(kRelative, at + 1))
    html.insert(at + kRelative.size(), up);
  return {.status = 404, .headers = {{"Content-Type", "text/html; charset=utf-8"}}, .body = std::move(html)};
}

}  // namespace rooftile
