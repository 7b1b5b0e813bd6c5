// An answer to paste into a review: Markdown, and a link that opens the same question in the page.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/commands/rank/moe_request.hpp"
#include "core/commands/review/link.hpp"

namespace rooftile {

struct Review {
  std::string body;  // Markdown, which ends in a blank line.
  std::string command_line;
  Result<std::string> link;

  // The body, the command, and the link or why there is none.
  [[nodiscard]] std::string markdown() const;
};

struct LinkMaker {
  std::string site{kUsualSite};
  Deflate deflate = stored_zlib;
};

// The ranking, with the why-not or the cover that the query asks for. `profile` is without the overrides.
Result<Review> review_gemm(const Profile& profile, const RankArgs& args, const LinkMaker& maker);

// The same for a layer. Without one token count, it is the best config at each.
Result<Review> review_layer(const Profile& profile, const AnyRankArgs& args, const LinkMaker& maker);

// Each as a quotation.
std::string markdown_warnings(std::span<const std::string> warnings);

}  // namespace rooftile
