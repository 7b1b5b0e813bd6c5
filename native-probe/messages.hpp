// What a child tells its parent, as a line of text. The cache stores the same lines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "native-probe/backend.hpp"

namespace rooftile::probe {

struct ProbeMessage {
  std::optional<Error> error;
  std::vector<FoundDevice> devices;
  std::vector<Measurement> measurements;  // Subjects too, which are `ok` without a value.
  std::int64_t pool_bytes = 0;
  bool needs_new_process = false;
};

std::string write_message(const ProbeMessage& message);
Result<ProbeMessage> read_message(std::string_view line);

}  // namespace rooftile::probe
