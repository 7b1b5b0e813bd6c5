// The JSON commands that review a ranking. A workload's is in its own folder, beside the plan that it keeps.
#include "core/commands/request.hpp"
#include "core/commands/review/json.hpp"

namespace rooftile {
namespace {

template <class Args>
struct ReviewRequest {
  Args ranking;
  ReviewArgs review;

  void add_fields(FieldTable& table) {
    ranking.add_fields(table);
    for (const std::string_view name : {"tokens", "max_loss", "config"}) table[name].only_for("");
    review.add_fields(table, "");
  }
};

Result<std::string> review_report(Result<Review> review, const ReviewArgs& args) {
  if (!review) return fail(review.error());
  if (args.link) review->link = *args.link;
  return kReviewJson.text(*review, JsonLayout::compact);
}

Result<std::string> answer_review(const ReviewRequest<RankArgs>& request, const Host& /*host*/) {
  return find_device(request.ranking.device.source).and_then([&](const Profile& profile) {
    return review_report(review_gemm(profile, request.ranking, request.review.maker()), request.review);
  });
}

Result<std::string> answer_moe_review(const ReviewRequest<MoeRankArgs>& request, const Host& /*host*/) {
  return find_device(request.ranking.common.device.source).and_then([&](const Profile& profile) {
    return review_report(review_layer(profile, request.ranking, request.review.maker()), request.review);
  });
}

}  // namespace

void ReviewArgs::add_fields(FieldTable& table, std::string_view commands) {
  table.add_key("site", parsed_value(site, parse_site), "The page's address, for the link")
      .only_for(commands);
  table.add_key("link", parsed_value(link, parse_address), "A link of your own, for the Markdown")
      .only_for(commands);
}

constexpr json::Table<Review> kReviewJson{
    "Review",
    {{json::kInline, kVersionsJson},
     {"markdown", [](auto& review) { return review.markdown(); }},
     {"command", [](auto& review) { return review.command_line; }},
     {"link", [](auto& review) { return review.link ? std::optional(*review.link) : std::nullopt; }},
     {"reason",
      [](auto& review) { return review.link ? std::nullopt : std::optional(review.link.error().message); }}}};

CommandFolder review_folder() {
  return {{json_command<ReviewRequest<RankArgs>, answer_review>("review", "ReviewSettings"),
           json_command<ReviewRequest<MoeRankArgs>, answer_moe_review>("moe_review", "MoeReviewSettings")},
          {{"review", &kReviewJson}, {"moe_review", &kReviewJson}, {"workload_review", &kReviewJson}}};
}

}  // namespace rooftile
