// All that the probe asks of a CPU, CUDA or HIP. A back end launches and checks; it never chooses a size, an
// iteration count or a winner. It is made and used in a child process, on one thread, so it may crash or
// hang.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/device/probed.hpp"

namespace rooftile::probe {

struct Fault {
  // `unsupported`: no kernel for this device. `implausible`: a wrong result. Else `allocation` or `launch`.
  MeasurementStatus status = MeasurementStatus::launch;
  std::string reason;  // Whole sentences, which go into the profile: no path, host name or serial number.
  bool needs_new_process = false;  // A sticky error, after which every call would fail.
};

template <class T>
using Attempt = tl::expected<T, Fault>;

inline tl::unexpected<Fault> fault(Fault what) { return tl::unexpected<Fault>(std::move(what)); }

struct FoundDevice {
  DeviceFacts facts;
  std::string identity;            // A UUID or the like, never an index. It is only hashed into a cache key.
  std::string driver;              // As ProbeRun::driver.
  std::vector<std::string> notes;  // As ProbeRun::notes: a watchdog, MPS.
};

// One way to run an experiment. The fastest is reported.
struct LaunchShape {
  std::string name;         // "528 blocks of 256", "4 workers"
  std::string instruction;  // If not empty, it replaces the subject's: the vector width and operand type.
  // Bytes or operations, of the whole device. For launch overhead an iteration is one launch, and this is 1.
  double work_per_iteration = 0;
  std::int64_t min_iterations = 1;
  std::int64_t max_iterations = std::int64_t{1} << 24;
  std::size_t tag = 0;  // The back end's own: a count of blocks or workers, or a row of its table.
};

struct Experiment {
  // What is measured, without a value. One that the device lacks is `unsupported` with a reason, needs no
  // shapes, and is never launched.
  Measurement subject;
  std::vector<LaunchShape> shapes;  // The likeliest winner first: a quick run tries only the first few.
  std::size_t tag = 0;              // The back end's own.
};

// One device, ready to launch. A new process must list the same experiments in the same order.
class OpenDevice {
 public:
  OpenDevice() = default;
  OpenDevice(const OpenDevice&) = delete;
  OpenDevice& operator=(const OpenDevice&) = delete;
  virtual ~OpenDevice() = default;

  // All but the curves of global memory: shared memory, arithmetic, matrix units and launch overhead.
  [[nodiscard]] virtual std::vector<Experiment> experiments() = 0;

  // One point of a curve, whose size is a power of two from 8 KiB to the pool's. It is asked for, and
  // launched, only while a pool is held. An iteration passes once over the working set. A cold window moves
  // on through the pool at each pass, and the next launch goes on from where the last one stopped.
  [[nodiscard]] virtual Experiment memory_experiment(const MemoryPattern& pattern) = 0;

  // The most that a pool may take, leaving room for others.
  [[nodiscard]] virtual std::int64_t allocation_cap_bytes() = 0;
  // Allocates a power of two of bytes, for sources and destinations together, and fills them pseudo-randomly.
  // After an `allocation` fault the caller tries half.
  virtual Attempt<void> hold_pool(std::int64_t bytes) = 0;
  virtual void free_pool() = 0;

  // Seconds for one launch, without any setting up. A timer's zero is passed on as it is.
  virtual Attempt<double> time_launch(const Experiment& experiment, const LaunchShape& shape,
                                      std::int64_t iterations) = 0;
  // Called once for the winning shape, straight after its last timed launch. It checks that launch's results,
  // or makes a short launch of its own.
  virtual Attempt<void> verify(const Experiment& experiment, const LaunchShape& shape) = 0;
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  // Without a driver, a device or kernels, the error is `unsupported_here` and says what to install.
  virtual Result<std::vector<FoundDevice>> devices() = 0;
  // By its place in `devices()`, which was called first. The back end outlives the device.
  virtual Attempt<std::unique_ptr<OpenDevice>> open(std::size_t index) = 0;
};

// Errors are as for `Backend::devices`.
using BackendFactory = Result<std::unique_ptr<Backend>> (*)();

}  // namespace rooftile::probe
