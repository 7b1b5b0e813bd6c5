#include "core/commands/review/review.hpp"

#include <fmt/format.h>

#include "core/commands/review/link.hpp"
#include "core/commands/shown_rows.hpp"

namespace rooftile {

// A command is one line that opens with a word, so nothing in it can close its fence.
std::string Review::markdown() const {
  std::string text = fmt::format("{}```sh\n{}\n```\n\n", body, command_line);
  if (link && is_local_link(*link))
    text += "The link is to your own machine. Run `rooftile serve`, or paste it on any Rooftile page.\n\n";
  if (link) return text + fmt::format("[Open it in Rooftile](<{}>)\n", *link);
  text += markdown_paragraph("There is no link. " + link.error().message);
  text.pop_back();
  return text;
}

std::string markdown_warnings(std::span<const std::string> warnings) {
  std::string text;
  for (const std::string& warning : warnings) text += "> " + markdown_paragraph(warning);
  return text;
}

}  // namespace rooftile
