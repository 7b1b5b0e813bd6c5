// A link that opens a question in the page. web/page/src/state/link.ts gives its form, and keys.ts beside it
// its keys.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/device/device_args.hpp"

namespace rooftile {

// Each value is text, as the user typed it.
using PageState = std::map<std::string, std::string>;

// Gives a zlib stream of the text.
using Deflate = std::string (*)(std::string_view text);

// One of stored blocks. The core has no compressor, and a host that has one makes shorter links.
std::string stored_zlib(std::string_view text);

// Where `rooftile serve` shows the page.
inline constexpr std::string_view kUsualSite = "http://localhost:8080/";

// An http or https address that can stand in Markdown.
Result<std::string> parse_address(const FieldText& typed);

// The same without a fragment, as a folder.
Result<std::string> parse_site(const FieldText& typed);

// Whether an http or https link names whichever machine opens it: localhost, 127.x, 0.0.0.0, ::1 or ::.
bool is_local_link(std::string_view link);

// Sets `id_key` for a GPU of the catalogue, and `profile_key` for any other.
void add_device(PageState& state, const Profile& profile, const std::string& id_key = "device",
                const std::string& profile_key = "profile");

// Fails if the page would refuse it for its size.
Result<std::string> page_link(const PageState& state, std::string_view site, Deflate deflate);

}  // namespace rooftile
