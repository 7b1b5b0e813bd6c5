// An error as the module and the server report it.
#pragma once

#include "core/io/json_table.hpp"
#include "rooftile/base/result.hpp"

namespace rooftile {

extern const json::Table<Error> kErrorJson;

}  // namespace rooftile
