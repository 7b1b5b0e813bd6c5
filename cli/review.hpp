// --markdown, --link and --site, which `rank` and `workload` share.
#pragma once

#include <optional>

#include "cli/command.hpp"
#include "core/commands/review/review.hpp"

namespace rooftile::cli {

OptionGroup review_options();

// Empty unless a review is asked for. It takes the place of any other output, such as an export.
Result<std::optional<LinkMaker>> read_review_options(const Arguments& arguments, bool exports);

// `carries` names what the link holds besides the GPU and the options; it may be empty.
Result<void> print_review(const Arguments& arguments, const Review& review, std::string_view carries = "");

}  // namespace rooftile::cli
