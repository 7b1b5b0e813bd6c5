// The events of a Chrome trace, as PyTorch's profiler writes it, one at a time.
#pragma once

#include <functional>
#include <string_view>

#include "core/io/json_cursor.hpp"

namespace rooftile {

// Each is a JSON value as written, or empty. They last only for the call that is given them.
struct TraceEvent {
  std::string_view phase;
  std::string_view category;
  std::string_view name;
  std::string_view process;
  std::string_view thread;
  std::string_view start_us;
  std::string_view duration_us;
  std::string_view args;
};

struct TraceVisitor {
  std::function<void(const TraceEvent&)> event;
  std::function<void(std::string_view key, std::string_view value)> member;  // Those beside "traceEvents".
};

// Takes an object with "traceEvents", or a bare list of events. False if the trace is cut off.
Result<bool> visit_trace(JsonStream& stream, const TraceVisitor& visitor);

// Calls `visit` on each member of `object`, if it is one.
void visit_members(std::string_view object,
                   const std::function<void(std::string_view key, std::string_view value)>& visit);

}  // namespace rooftile
