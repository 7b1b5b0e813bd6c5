#include "core/ops/gemm/family.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/ops/gemm/families/families.hpp"

namespace rooftile {

const FamilyRules& rules_of(Family family) {
  static constexpr EnumArray<Family, const FamilyRules*> kRules{{&kTritonRules, &kCutlass2Rules,
                                                                 &kCutlass3Rules, &kDeepGemmRules, &kCkRules,
                                                                 &kTensileRules, &kLibraryRules}};
  return *kRules[family];
}

Result<Release> parse_release(std::string_view text) {
  const std::string digits(text);
  const char* last = digits.data() + digits.size();
  Release release{.major_number = 0, .minor_number = -1};
  const char* next = std::from_chars(digits.data(), last, release.major_number).ptr;
  if (next != last && *next == '.') next = std::from_chars(next + 1, last, release.minor_number).ptr;
  // What follows, such as ".1+git4d2a", changes no rule.
  if (release.major_number < 2 || release.minor_number < 0 || (next != last && *next != '.')) {
    return fail(
        ErrorCode::bad_input, "triton_release",
        fmt::format("\"{}\" is not a Triton release. Give one such as 3.6, from triton.__version__.", text));
  }
  return release;
}

std::string release_text(Release release) {
  return fmt::format("{}.{}", release.major_number, release.minor_number);
}

}  // namespace rooftile
