// A GPU of either vendor, as the probe's shared code sees it.
#pragma once

#include <memory>

#include "native-probe/backend.hpp"
#include "native-probe/gpu/session.hpp"

namespace rooftile::probe::gpu {

Attempt<std::unique_ptr<OpenDevice>> open_device(std::unique_ptr<Session> session, const DeviceFacts& facts);

}  // namespace rooftile::probe::gpu
