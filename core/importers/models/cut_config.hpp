// A model's config.json or hf_quant_config.json, cut down to fit a link.
#pragma once

#include <cstdint>
#include <string>

#include "core/io/text_source.hpp"

namespace rooftile {

// A quantisation may name each projection of each expert, which makes tens of thousands of names.
enum class ExpertNames : std::uint8_t { first_of_like, all };

// Compact JSON, without what says nothing of sizes or types, such as paths, token ids and training settings.
Result<std::string> cut_config(TextSource& source, ExpertNames experts);

}  // namespace rooftile
