// Which GPU a driver describes, without measuring it.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/device/probed.hpp"

namespace rooftile {

struct IdentifiedGpu {
  Profile profile;
  // What was assumed, in sentences. Absent for a whole card that the catalogue has by that name.
  std::optional<std::string> notice;
};

// `facts` needs the name of a catalogue card, or an architecture. The less it has, the more is estimated.
Result<IdentifiedGpu> identify_gpu(const DeviceFacts& facts, std::span<const Profile> catalogue);

}  // namespace rooftile
