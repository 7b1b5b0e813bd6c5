// A GPU together with each operation's fitted parameters for it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rooftile/device/gpu.hpp"

namespace rooftile {

struct Model;           // What fitting produces for an operation.
struct OperationFits;   // The part of it that applies to one GPU.
struct EstimatorMemos;  // What rankings work out once, and share.

struct Estimator {
  Gpu gpu;
  std::string model_version;          // The GEMM's.
  std::vector<std::string> warnings;  // Such as a calibration that was ignored.
  std::shared_ptr<const OperationFits> gemm, moe, attention, collective;
  std::shared_ptr<const EstimatorMemos> memos;
};

// The GEMM's, from data/model/gemm. Parsed on first use.
const Model& builtin_model();

// Make one for a device and keep it, since its first rankings prepare what later ones use. No answer depends
// on an earlier call, and threads may share it. `model` is for its own operation, and must outlive it.
Result<Estimator> make_estimator(const Profile& profile, const Model& model);

}  // namespace rooftile
