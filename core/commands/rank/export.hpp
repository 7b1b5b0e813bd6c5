// The cover and the export that a query asks for.
#pragma once

#include <string_view>

#include "core/commands/rank/request.hpp"
#include "rooftile/search/export.hpp"

namespace rooftile {

// The ranking that a why-not stands beside: empty unless the user gave a number of configs.
std::vector<RankedConfig> listed_beside(const Query& query);

Result<Cover> cover_query(const Query& query);

// For a tool. Fails if the query names none.
Result<ExportOptions> export_options(const Query& query);

// To any target, `csv` and `json` included. With tokens, the export is their cover.
Result<Export> export_query(const Query& query);

// What a command line needs to give the export whole: a folder, for several files or for one that an engine
// finds by its name. Otherwise nothing.
std::string_view folder_option(const Export& exported);

}  // namespace rooftile
