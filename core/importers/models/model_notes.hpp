// Sentences on how a config was read, by which a user can check it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/workload/transformer.hpp"

namespace rooftile::models {

// "The model has 32 layers and 8.03 billion parameters."
std::string size_note(const Transformer& model);

// Which parts have which types, and what a GPU with `support` makes of them. `source` says where the
// quantisation is from: "as the config says".
std::vector<std::string> type_notes(const Transformer& model, std::string_view source,
                                    const TypeSupport& support);

}  // namespace rooftile::models
