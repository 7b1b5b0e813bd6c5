// Finding attention that runs as a batched product, a softmax and another batched product.
#pragma once

#include "core/diagnose/capture.hpp"

namespace rooftile {

// Sets each kernel's `unfused_s`: from the order of launches in a trace, and otherwise from their counts.
void find_unfused_attention(Capture& capture);

// Most of its time goes to such attention.
inline bool is_unfused_attention(const KernelRecord& record) {
  return 2 * record.unfused_s > record.total_s.value_or(0);
}

}  // namespace rooftile
