// What the JSON commands for a review share.
#pragma once

#include <string>
#include <string_view>

#include "core/commands/review/review.hpp"
#include "core/io/json_table.hpp"

namespace rooftile {

struct ReviewArgs {
  Arg<std::string> site;
  Arg<std::string> link;  // The caller's own, in place of one that is made.

  // `commands` are those that read them.
  void add_fields(FieldTable& table, std::string_view commands);

  [[nodiscard]] LinkMaker maker() const { return {.site = site.value_or(std::string(kUsualSite))}; }
};

extern const json::Table<Review> kReviewJson;

}  // namespace rooftile
