// rooftile schema
#include "core/commands/schema.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"

namespace rooftile::cli {

Command schema_command() {
  return {.name = "schema",
          .summary = "Print the JSON Schema of every request and report",
          .examples = "  rooftile schema > rooftile.schema.json",
          .run = [](const Arguments& /*arguments*/) -> Result<void> {
            print(schema_json());
            return {};
          },
          .hidden = true};
}

}  // namespace rooftile::cli
