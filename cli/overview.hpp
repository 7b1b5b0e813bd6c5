// What `rooftile` alone and `rooftile --help` print: the usual tasks, and then the commands.
#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"

namespace rooftile::cli {

std::string overview_text(std::span<const Command> commands);

}  // namespace rooftile::cli
