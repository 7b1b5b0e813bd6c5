// Choosing the configs of an engine's MoE file, or a short list for its tuner, and writing them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ops/moe/checkpoint.hpp"
#include "rooftile/ops/moe/layer.hpp"
#include "rooftile/search/export.hpp"

namespace rooftile {

inline constexpr std::int64_t kUsualShortList = 8;

// The tuners' own batch sizes, and `tokens`. An engine runs every batch on the nearest entry of its file, so
// a file with only a few would be slower than none.
std::vector<std::int64_t> with_engine_token_counts(std::span<const std::int64_t> tokens);

// The engines' kernels apply one scale a step, and are modelled with blocks of 128. This pins block_k for a
// checkpoint whose scales cover fewer elements, since a deeper step would give wrong results.
Result<void> pin_to_scale_block(Pins& pins, std::int64_t block_k);

// The same, if the layer has blocks of scales.
Result<void> keep_within_blocks(const MoeCheckpoint& checkpoint, MoeRequest& request);

// At `with_engine_token_counts`. The target's engine takes the place of the layer's,
// and the layer's tokens and part play no part. For a tuner, `most_configs` is each list's length.
// SGLang gets its `_down` file too, if the options allow several.
// Fails, with the way out, if the target is no engine's, or the engine would load no file for the layer.
Result<Export> export_moe(const Estimator& estimator, MoeRequest request, const ExportOptions& options,
                          const MoeCheckpoint& checkpoint = {});

}  // namespace rooftile
