#include "native-probe/gpu/driver.hpp"

#include <fmt/format.h>

namespace rooftile::probe::gpu {

std::optional<int> Driver::attribute(int device, int id) const {
  int value = 0;
  if (api.attribute(&value, id, device) != kSuccess || value <= 0) return std::nullopt;
  return value;
}

std::string Driver::explain(int status, std::string_view action) const {
  const char* name = error_name(status);
  const std::string_view next = advice(status);
  return fmt::format("{} failed with {} ({}).{}{}", action, name == nullptr ? "an unknown error" : name,
                     status, next.empty() ? "" : " ", next);
}

Attempt<void> Driver::check(int status, std::string_view action) const {
  if (status == kSuccess) return {};
  Fault what{.reason = explain(status, action)};
  switch (status) {
    case kOutOfMemory:
      what.status = MeasurementStatus::allocation;
      break;
    case kInvalidImage:
    case kNoBinaryForGpu:
    case kPtxTooNew:
    case kNotFound:
      what.status = MeasurementStatus::unsupported;
      break;
    case kInvalidValue:
    case kOutOfResources:
      break;  // The call was refused, and nothing ran.
    default:
      // Faults and time-outs spoil the process for good. To take another error for one costs only a restart.
      what.needs_new_process = true;
  }
  return fault(std::move(what));
}

Error library_error(const SharedLibrary& library, std::string_view name, std::string_view needed) {
  std::string cause = "was not found";
  if (library.is_loaded()) {
    cause = fmt::format("is too old: it lacks {}", library.missing().value_or("a function"));
  } else if (!library.load_error().empty()) {
    cause = fmt::format("did not load ({})", library.load_error());
  }
  return {.code = ErrorCode::unsupported_here,
          .field = "backend",
          .message = fmt::format("{} {}. {}", name, cause, needed)};
}

}  // namespace rooftile::probe::gpu
