// How every function of the core reports bad input.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "rooftile/base/names.hpp"
#include "rooftile/base/tl/expected.hpp"

namespace rooftile {

enum class ErrorCode : std::uint8_t {
  bad_input,
  unknown_device,
  unknown_format,
  unsupported_type,    // The GPU or the family has no unit or kernel for the type.
  unsupported_family,  // The family does not run on this GPU.
  no_candidate,
  limit_exceeded,
  unsupported_here,  // This machine or build lacks what the request needs, such as a GPU driver.
  failed,            // The input was good, but a disk, a network or another program let us down.
};
constexpr auto enum_names(ErrorCode /*tag*/) {
  return name_list("bad_input", "unknown_device", "unknown_format", "unsupported_type", "unsupported_family",
                   "no_candidate", "limit_exceeded", "unsupported_here", "failed");
}

struct Error {
  ErrorCode code = ErrorCode::bad_input;
  std::string field;    // The input at fault, by its JSON name ("m", "device", "pins"); empty if none is.
  std::string message;  // Whole sentences: the cause, then the way out.
};

template <class T>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> fail(Error error) { return tl::unexpected<Error>(std::move(error)); }

inline tl::unexpected<Error> fail(ErrorCode code, std::string field, std::string message) {
  return fail(Error{.code = code, .field = std::move(field), .message = std::move(message)});
}

}  // namespace rooftile
