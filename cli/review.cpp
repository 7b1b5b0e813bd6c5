#include "cli/review.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <new>

#include "cli/output.hpp"

namespace rooftile::cli {
namespace {

constexpr Flag kReviewMarkdown{"--markdown"};
constexpr Flag kReviewLink{"--link"};
constexpr Flag kReviewSite{"--site"};

std::string deflated(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string stream(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(stream.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
               text.size()) != Z_OK)
    throw std::bad_alloc();
  stream.resize(size);
  return stream;
}

}  // namespace

OptionGroup review_options() {
  return {.title = "Output",
          .options = {{kReviewMarkdown, "", "Print Markdown for a review, with the command and the link"},
                      {kReviewLink, "", "Print a link that opens the same question in the page"},
                      {kReviewSite, "URL",
                       fmt::format("The page's address, for that link (default {})", kUsualSite)}}};
}

Result<std::optional<LinkMaker>> read_review_options(const Arguments& arguments, bool exports) {
  const std::string site = arguments[kReviewSite];
  if (arguments[kReviewMarkdown].empty() && arguments[kReviewLink].empty()) {
    if (site.empty()) return std::nullopt;
    return fail(ErrorCode::bad_input, "site", "--site is for a link. Add --link or --markdown.");
  }
  if (exports || !arguments.json.empty() || !arguments.output.empty()) {
    return fail(ErrorCode::bad_input, "",
                "--markdown and --link go with none of --json, --export and --output. Ask one at a time.");
  }
  return parse_site({.text = site.empty() ? kUsualSite : site, .name = "site"})
      .map([](const std::string& address) {
        return std::optional(LinkMaker{.site = address, .deflate = deflated});
      });
}

Result<void> print_review(const Arguments& arguments, const Review& review, std::string_view carries) {
  const bool is_markdown = !arguments[kReviewMarkdown].empty();
  if (!is_markdown && !review.link) return fail(review.link.error());
  print(is_markdown ? review.markdown() : *review.link + "\n");
  if (!review.link) return {};
  print_note(fmt::format(
      "Whoever has the link can read {}{}the options and the GPU's profile. Nothing was uploaded.", carries,
      carries.empty() ? "" : ", "));
  if (is_local_link(*review.link)) {
    print_note(
        "The link is to the reader's own machine. A colleague can paste it on any Rooftile page, such as "
        "that of `rooftile serve`. For a link to click, give --site the address of a shared page.");
  }
  return {};
}

}  // namespace rooftile::cli
