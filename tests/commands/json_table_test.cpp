#include "core/io/json_table.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <limits>

#include "core/io/json_schema.hpp"
#include "rooftile/device/measurement.hpp"

namespace rooftile {
namespace {

struct Reading {
  std::string label;
  std::vector<double> values;
  std::optional<Access> access;
};

constexpr json::Table<Reading> kReadingJson{
    "Reading",
    {{"label", [](auto& reading) { return reading.label; }},
     {"values", [](auto& reading) -> auto& { return reading.values; }},
     {"access", [](auto& reading) { return reading.access; }},
     {"again", [](auto& reading) { return json::omit_null(reading.access); }}}};

struct Readings {
  std::size_t count;
  ParallelFor run = run_in_order;
};

constexpr auto kNthReading = [](std::size_t index) {
  return Reading{.label = std::to_string(index) + " µs"};
};

constexpr json::Table<Readings> kReadingsJson{
    "",
    {{"list", [](auto& all) { return json::List{all.count, kNthReading}; }, kReadingJson},
     {"lines", [](auto& all) { return json::Lines{all.count, all.run, kNthReading}; }, kReadingJson}}};

}  // namespace

// A profile's id is a hash of its text.
TEST_CASE("a table's text is byte for byte that of the same JSON value") {
  const JsonLayout layout = GENERATE(JsonLayout::compact, JsonLayout::indented);
  const std::string label = GENERATE("", "plain", "a \"b\" \\ c", "\n\t\x01\x7f", "µs 四千", "cut \xe5\x9b");
  const std::vector<double> values{0,
                                   -0.0,
                                   132,
                                   0.1,
                                   1e-5,
                                   1e15,
                                   1.979e15,
                                   5e-324,
                                   1.7e308,
                                   2.0 / 3,
                                   std::numeric_limits<double>::infinity(),
                                   std::numeric_limits<double>::quiet_NaN()};
  CHECK(kReadingJson.text({label, values, Access::copy}, layout) ==
        dump_json({{"label", label}, {"values", values}, {"access", "copy"}, {"again", "copy"}}, layout));
  CHECK(kReadingJson.text({label}, layout) ==
        dump_json({{"label", label}, {"values", Json::array()}, {"access", nullptr}}, layout));
}

TEST_CASE("long lists leave in pieces, which join to the whole text") {
  const JsonLayout layout = GENERATE(JsonLayout::compact, JsonLayout::indented);
  const Readings readings{GENERATE(0UL, 1UL, 10'000UL)};
  std::string joined;
  std::size_t longest = 0;
  kReadingsJson.stream(readings, layout, [&](std::string_view piece) {
    joined += piece;
    longest = std::max(longest, piece.size());
  });
  CHECK((joined == kReadingsJson.text(readings, layout)));
  if (readings.count > 1) CHECK(longest < joined.size() / 3);

  const Json parsed = Json::parse(joined);
  CHECK(parsed.at("list").size() == readings.count);
  CHECK((parsed.at("lines") == parsed.at("list")));
}

TEST_CASE("a field's schema follows from its getter's type") {
  json::Schema schema;
  schema.name<Access>("Access");
  CHECK(schema.describe(kReadingJson) == Json::parse(R"({"$ref": "#/$defs/Reading"})"));
  CHECK(schema.definitions() == Json::parse(R"({
    "Access": {"type": "string", "enum": ["read", "write", "copy"]},
    "Reading": {
      "type": "object",
      "properties": {
        "label": {"type": "string"},
        "values": {"type": "array", "items": {"type": "number"}},
        "access": {"anyOf": [{"$ref": "#/$defs/Access"}, {"type": "null"}]},
        "again": {"$ref": "#/$defs/Access"}},
      "required": ["label", "values", "access"]}})"));
}

}  // namespace rooftile
