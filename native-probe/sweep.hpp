// A plan's experiments, made one after another on an open device.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "native-probe/plan.hpp"
#include "native-probe/sampling.hpp"

namespace rooftile::probe {

// It takes one pool at the first point of a curve, and frees it at the first experiment that is not one.
class DeviceSweep {
 public:
  DeviceSweep(OpenDevice& opened, Device device, std::int64_t pool_bytes, bool quick);
  DeviceSweep(const DeviceSweep&) = delete;
  DeviceSweep& operator=(const DeviceSweep&) = delete;
  ~DeviceSweep() { free_pool(); }

  Sampled run(const Measurement& subject);

  // Less than was planned, if the device would not give that much.
  [[nodiscard]] std::int64_t pool_bytes() const { return pool_bytes_; }

 private:
  Attempt<Experiment> experiment_for(const Measurement& subject);
  Attempt<void> hold_pool();
  void free_pool();
  void shortlist(Experiment& experiment) const;

  OpenDevice& opened_;
  Device device_;
  std::int64_t pool_bytes_;
  bool quick_;
  std::vector<Experiment> experiments_;
  std::optional<Attempt<void>> pool_;                // Absent until it is asked for.
  std::string warmed_for_;                           // A kind of probe, or a GPU's curve.
  EnumArray<Access, std::string> remembered_shape_;  // A CPU's best count of workers, beyond its caches.
};

}  // namespace rooftile::probe
