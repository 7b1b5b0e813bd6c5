// One JSON Schema of every request and report. The package's TypeScript types are generated from it.
#pragma once

#include <string>

namespace rooftile {

std::string schema_json();

}  // namespace rooftile
