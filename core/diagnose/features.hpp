// How each architecture does what the advice asks for. Nothing here names a feature that the GPU lacks, and
// for a GPU of unknown make nothing names any.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/diagnose/hardware.hpp"

namespace rooftile {

// Each is a whole sentence.
inline constexpr std::string_view kHowToFuseAttention =
    "Replace the two products and the softmax with one fused attention kernel, which never writes the "
    "scores: torch.nn.functional.scaled_dot_product_attention (SDPA), or FlashAttention.";
std::string how_to_prefetch(const Hardware& hardware);
std::string how_to_feed_matrix_units(const Hardware& hardware);
std::string how_to_size_for_matrix_units(const Hardware& hardware);
std::string how_to_vectorise(const Hardware& hardware);
std::string how_to_share_tiles(const Hardware& hardware);
std::string how_to_cut_registers(const Hardware& hardware);
std::string how_to_replay_launches(const Hardware& hardware);
std::string how_to_tune_library(const Hardware& hardware);

// Nothing if the matrix units take no type narrower than the one in use.
std::optional<std::string> how_to_narrow_types(const Hardware& hardware, std::optional<DType> in_use);

// The command that collects all that the flowchart reads, for kernels whose name holds `filter`. Empty if the
// vendor is not known.
std::string counter_command(const Hardware& hardware, std::string_view filter);

}  // namespace rooftile
