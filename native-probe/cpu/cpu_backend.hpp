// The processors that this process may use, as one device.
#pragma once

#include "native-probe/backend.hpp"

namespace rooftile::probe {

Result<std::unique_ptr<Backend>> cpu_backend();

}  // namespace rooftile::probe
