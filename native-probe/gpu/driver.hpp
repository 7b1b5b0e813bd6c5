// The CUDA driver or the HIP runtime. Most of their calls differ only in name, and are `api`; the rest are
// the virtual functions.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "native-probe/backend.hpp"
#include "native-probe/gpu/api.hpp"
#include "native-probe/gpu/library.hpp"

namespace rooftile::probe::gpu {

class Driver {
 public:
  Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  CommonApi api;
  AttributeIds ids{};
  std::string version;  // "CUDA 12.4"

  // Adds the architecture, and what only this vendor reports.
  virtual void describe(int device, FoundDevice& found) const = 0;

  // `attach` claims a device until `detach`. `activate` makes it the one that this thread's calls go to.
  virtual Attempt<Handle> attach(int device) const = 0;
  virtual void detach(int device) const = 0;
  [[nodiscard]] virtual int activate(int device, Handle context) const = 0;

  [[nodiscard]] virtual int allow_shared_bytes(Handle kernel, unsigned bytes) const = 0;

  // Null for a status that the library does not know.
  [[nodiscard]] virtual const char* error_name(int status) const = 0;
  // A sentence on what to do about a status, or nothing.
  [[nodiscard]] virtual std::string_view advice(int status) const = 0;

  // Absent if the driver is too old for it, or reports zero.
  [[nodiscard]] std::optional<int> attribute(int device, int id) const;

  // "Launching memory_read failed with CUDA_ERROR_ILLEGAL_ADDRESS (700)."
  [[nodiscard]] std::string explain(int status, std::string_view action) const;
  Attempt<void> check(int status, std::string_view action) const;
};

// These bind the library's functions and check its version, but do not start it.
Result<std::unique_ptr<Driver>> load_cuda(SharedLibrary library);
Result<std::unique_ptr<Driver>> load_hip(SharedLibrary library);

// `needed` is whole sentences on what to install.
Error library_error(const SharedLibrary& library, std::string_view name, std::string_view needed);

}  // namespace rooftile::probe::gpu
