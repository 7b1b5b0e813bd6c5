// Apart from the rest of the public header's functions, so that they link no command.
#include <rooftile/rooftile.hpp>

#include "core/commands/answer.hpp"

namespace rooftile {

std::string ask_json(std::string_view request) { return answer_json(request); }

}  // namespace rooftile
