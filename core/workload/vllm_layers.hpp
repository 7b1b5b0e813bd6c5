// The layers of a workload for which vLLM would load a file of its block-fp8 matmul.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/workload/workload.hpp"
#include "rooftile/search/export.hpp"

namespace rooftile {

struct VllmLayer {
  Problem problem;
  std::int64_t block_side = kScaleBlock;
};

struct VllmLayers {
  std::vector<VllmLayer> layers;  // One for each file.
  std::int64_t refused = 0;       // Dense fp8 shapes that get none.
  std::optional<Error> refusal;   // The first one's cause. It is set if there are no layers.
  std::vector<std::string> notes;
};

// In `order`, which lists places in `shapes`.
VllmLayers find_vllm_layers(std::span<const WorkShape> shapes, std::span<const std::size_t> order);

// The request's own problem plays no part.
Result<Export> export_vllm_layer(const Estimator& estimator, RankRequest request, const VllmLayer& layer,
                                 const ExportOptions& options);

}  // namespace rooftile
