// What a kernel does, and whose it is, by its name.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/base/names.hpp"
#include "core/base/strings.hpp"
#include "core/diagnose/capture.hpp"

namespace rooftile {

// What a run's time is split by.
enum class KernelKind : std::uint8_t { gemm, moe, attention, communication, norm, elementwise, other };
constexpr auto enum_names(KernelKind /*tag*/) {
  return name_list("gemm", "moe", "attention", "communication", "norm", "elementwise", "other");
}

// Finer than a kind: it decides the advice, and tells an operation's main kernel from its helpers.
enum class KernelJob : std::uint8_t {
  other,
  gemm,
  gemm_helper,  // Sums the slices of a split K, or prepares a GEMM's arguments.
  expert_gemm,
  routing,  // Chooses the experts, and sorts, gathers and sums their tokens.
  attention,
  attention_helper,  // Merges the splits of the keys, or prepares their indices.
  kv_cache,
  communication,
  rms_norm,
  layer_norm,  // Any that subtracts a mean.
  softmax,
  cross_entropy,
  rotary,
  activation,
  quantisation,
  elementwise,
  copy,     // PyTorch's copy of one tensor to another.
  runtime,  // The driver's own fills and copies.
  reduction,
  sampling,
  convolution,
};

enum class KernelSource : std::uint8_t {
  open,       // The user's own, or one whose source they can edit.
  library,    // Prebuilt, so only its caller can change anything.
  framework,  // PyTorch's own.
};

struct KernelClass {
  KernelJob job = KernelJob::other;
  KernelSource source = KernelSource::open;

  bool operator==(const KernelClass&) const = default;

  [[nodiscard]] KernelKind kind() const;
  [[nodiscard]] bool is_editable() const { return source == KernelSource::open; }
  // It is built around matrix products.
  [[nodiscard]] bool multiplies() const {
    return job == KernelJob::gemm || job == KernelJob::expert_gemm || job == KernelJob::attention ||
           job == KernelJob::convolution;
  }
};

KernelClass classify_kernel(std::string_view name);

// Whether a kernel of fp32 operands rounds them to tf32, by the name that cuBLAS, CUTLASS or Tensile gave it.
inline bool is_tf32_kernel(std::string_view name) {
  return contains(name, "tf32") || contains(name, "s1688gemm") || contains(name, "_MX_");
}

// The same, with what a record's shape shows. It reads each name once.
class KernelClassifier {
 public:
  KernelClass operator()(const KernelRecord& record);

 private:
  std::map<std::string, KernelClass> by_name_;
};

}  // namespace rooftile
