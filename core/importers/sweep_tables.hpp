// Telling the tables of a bridge sweep by their headers. core/bridge reads them.
#pragma once

#include <string_view>

#include "core/io/table.hpp"

namespace rooftile::bridge {

bool is_index_header(const TableHeader& header);
bool is_results_header(const TableHeader& header);
bool is_master_header(const TableHeader& header);

bool is_index(std::string_view opening);
bool is_results(std::string_view opening);  // The driver's, or merged ones.
bool is_master(std::string_view opening);

}  // namespace rooftile::bridge
