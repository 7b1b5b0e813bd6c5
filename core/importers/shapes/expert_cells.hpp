// One of the experts' GEMMs as named cells, which are the options of its MoE layer.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/io/numbers.hpp"
#include "core/workload/experts.hpp"

namespace rooftile {

// Without the types, which are those of its problem.
std::vector<std::pair<std::string_view, std::string>> expert_cells(const ExpertGemm& experts);

// `cell` gives the text under a name, or none. Null if the cells are not those of an MoE layer.
Result<std::shared_ptr<const ExpertGemm>> read_expert_cells(
    const std::function<std::string(std::string_view name)>& cell, NumberStyle style = {});

}  // namespace rooftile
