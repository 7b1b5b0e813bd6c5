// The JSON Schema of each command's request, from its table of fields.
#pragma once

#include "core/io/json.hpp"

namespace rooftile {

// An object with a schema for each command's name. The key `command` itself is in none of them. The types
// that they refer to are added to `definitions`, which belongs under "$defs".
Json request_schemas(Json& definitions);

}  // namespace rooftile
