#include "core/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

namespace rooftile {
namespace {

using Names = std::vector<std::string>;

TEST_CASE("quick numbers are written as fmt writes them, ties included") {
  std::vector<double> values{0, -0.0, -1.25, 1e-9, 0.05, 0.125, 2.5, 9.995, 99.95, 999'999'999.5, 1e300};
  for (int i = 1; i < 3000; ++i) values.insert(values.end(), {i * 0.005, i / 7.0});
  for (int decimals = 0; decimals <= 3; ++decimals) {
    CHECK(std::ranges::all_of(values, [&](double value) {
      return fixed_point(value, decimals) == fmt::format("{:.{}f}", value, decimals);
    }));
  }
  CHECK(with_commas(-123'456) == "-123,456");
  CHECK(with_commas(1'234'567'890) == "1,234,567,890");
}

TEST_CASE("folding keeps lower-case letters and digits") {
  CHECK(fold_name("H100 SXM") == "h100sxm");
  CHECK(fold_name("µ-_ .").empty());
}

TEST_CASE("large numbers get commas") {
  CHECK(with_commas(999) == "999");
  CHECK(with_commas(147456) == "147,456");
  CHECK(with_commas(-1000) == "-1,000");
}

TEST_CASE("a duration has three digits at most, in the unit that suits") {
  CHECK(format_duration(8.44e-6) == "8.4 µs");
  CHECK(format_duration(12.34e-6) == "12.3 µs");
  CHECK(format_duration(190.2e-6) == "190 µs");
  CHECK(format_duration(1.254e-3) == "1.25 ms");
  CHECK(format_duration(2.5) == "2.50 s");
}

TEST_CASE("rounding up does not add a digit to a duration") {
  CHECK(format_duration(9.97e-6) == "10.0 µs");
  CHECK(format_duration(99.97e-6) == "100 µs");
  CHECK(format_duration(999.7e-6) == "1.00 ms");
  CHECK(format_duration(999.7e-3) == "1.00 s");
}

TEST_CASE("choices read as a sentence") {
  CHECK(join_choices(Names{}).empty());
  CHECK(join_choices(Names{"a"}) == "a");
  CHECK(join_choices(Names{"a", "b"}) == "a or b");
  CHECK(join_choices(Names{"a", "b", "c"}, "and") == "a, b and c");
}

TEST_CASE("near names come nearest first") {
  const Names names{"h200", "mi300x", "mi350x", "h100-sxm"};
  CHECK(near_names("H100", names).front() == "h100-sxm");
  CHECK(near_names("mi300", names) == Names{"mi300x", "mi350x"});
  CHECK(near_names("NVIDIA H200 NVL", names) == Names{"h200"});
  CHECK(near_names("abacus", names).empty());
  CHECK(near_names("", names).empty());
}

}  // namespace
}  // namespace rooftile
