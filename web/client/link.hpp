// Which GPU a link names. The forms are SITE/p/ID, SITE/?p=ID, SITE/api/v1/profiles/ID and an address that
// ends in .json. web/page/src/state/link.ts writes the fragment, whose own GPU wins over an id.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/device/device_args.hpp"
#include "web/http/url.hpp"

namespace rooftile {

// One of `address`, `profile_json` and the `source` of `device` is given.
struct DeviceLink {
  std::optional<Url> address;  // Of the profile's JSON.
  std::string id;              // As the link spells it. Empty if the address is that of a plain file.
  std::string profile_json;
  DeviceArgs device;  // The fragment's `device`, `sms`, `clock_mhz` and `dram_gbps`.
};

// Whether the text is meant as a link, well formed or not.
bool looks_like_link(std::string_view text);

// It fetches nothing. An error says whether the link is cut off, altered or newer.
Result<DeviceLink> read_link(std::string_view link);

Error cut_off_link(std::string_view evidence);
Error newer_link(std::string_view evidence);

}  // namespace rooftile
