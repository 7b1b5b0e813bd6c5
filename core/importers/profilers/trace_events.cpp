#include "core/importers/profilers/trace_events.hpp"

namespace rooftile {
namespace {

std::string_view* slot_of(TraceEvent& event, std::string_view key) {
  if (key == "ph") return &event.phase;
  if (key == "cat") return &event.category;
  if (key == "name") return &event.name;
  if (key == "pid") return &event.process;
  if (key == "tid") return &event.thread;
  if (key == "ts") return &event.start_us;
  if (key == "dur") return &event.duration_us;
  return key == "args" ? &event.args : nullptr;
}

TraceEvent read_event(JsonCursor& cursor) {
  TraceEvent event;
  if (!cursor.enter('{')) {
    cursor.value();
    return event;
  }
  for (std::string_view key; cursor.next_member(key);) {
    const std::string_view value = cursor.value();
    if (std::string_view* slot = slot_of(event, key)) *slot = value;
  }
  return event;
}

Result<bool> visit_events(JsonStream& stream, const TraceVisitor& visitor) {
  TraceEvent event;
  bool more = true;
  const std::function<void(JsonCursor&)> read = [&](JsonCursor& cursor) {
    more = cursor.next_element();
    if (more) event = read_event(cursor);
  };
  while (true) {
    if (auto whole = stream.step(read); !whole || !*whole || !more) return whole;
    visitor.event(event);
  }
}

}  // namespace

Result<bool> visit_trace(JsonStream& stream, const TraceVisitor& visitor) {
  bool at_events = false;
  auto whole = stream.step([&](JsonCursor& cursor) { at_events = !cursor.enter('{') && cursor.enter('['); });
  if (!whole || !*whole) return whole;
  if (at_events) return visit_events(stream, visitor);

  for (bool more = true; more && whole && *whole;) {
    std::string_view key;
    std::string_view value;
    whole = stream.step([&](JsonCursor& cursor) {
      more = cursor.next_member(key);
      at_events = more && key == "traceEvents" && cursor.enter('[');
      if (more && !at_events) value = cursor.value();
    });
    if (!whole || !*whole || !more) break;
    if (at_events) {
      whole = visit_events(stream, visitor);
    } else {
      visitor.member(key, value);
    }
  }
  return whole;
}

void visit_members(std::string_view object,
                   const std::function<void(std::string_view key, std::string_view value)>& visit) {
  JsonCursor cursor(object);
  if (!cursor.enter('{')) return;
  for (std::string_view key; cursor.next_member(key);) visit(key, cursor.value());
}

}  // namespace rooftile
