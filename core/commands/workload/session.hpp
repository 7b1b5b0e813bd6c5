// The JSON commands about a workload. Planning may take long and the plan may be large, so a host can keep it
// here between requests, and fetch its rows a page at a time.
#pragma once

#include <memory>

namespace rooftile {

struct KeptPlan;

// Every request is complete, so what is kept saves time and changes no answer. A request's `key` is the
// host's promise that the same key means the same files; without one, nothing is kept.
struct WorkloadSession {
  std::shared_ptr<KeptPlan> kept;
};

}  // namespace rooftile
