// What comes from a request's table of fields.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/commands/request_schema.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"

namespace rooftile::test {
namespace {

namespace fs = std::filesystem;

// C++ and TypeScript that people write.
std::vector<std::string> sources_naming(std::string_view key) {
  std::vector<std::string> found;
  for (const char* folder : {"cli", "core", "host", "native-probe", "wasm", "web"}) {
    for (const auto& entry : fs::recursive_directory_iterator(fs::path(ROOFTILE_SOURCE_DIR) / folder)) {
      const std::string path = entry.path().lexically_relative(ROOFTILE_SOURCE_DIR);
      const auto ending = entry.path().extension();
      const bool is_source = ending == ".cpp" || ending == ".hpp" || ending == ".ts" || ending == ".tsx";
      if (!is_source || mentions(path, "generated") || mentions(path, "/built/") || mentions(path, "/dist/"))
        continue;
      const std::string text = (std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str();
      if (mentions(text, key) || mentions(text, option_of(key))) found.push_back(path);
    }
  }
  return found;
}

TEST_CASE("An option is named in at most eight source files") {
  const std::vector<std::string> sources = sources_naming("divisible_by_16");
  CAPTURE(sources);
  CHECK(sources.size() <= 8);
  CHECK(std::ranges::count(sources, "core/ops/gemm/args.cpp") == 1);
}

// With the definitions that it refers to spelt out.
Json properties_of(const Json& schema, const Json& definitions) {
  if (schema.contains("$ref"))
    return definitions.at(fs::path(schema.at("$ref").get<std::string>()).filename().string())
        .at("properties");
  Json properties = schema.value("properties", Json::object());
  for (const Json& part : schema.value("allOf", Json::array()))
    properties.update(properties_of(part, definitions));
  return properties;
}

TEST_CASE("A row of the table gives the echoed option and the schema") {
  CHECK(report({{"divisible_by_16", "no"}, {"portfolio", 0}, {"split_k", "yes"}, {"form", "plain"}})
            .at("command") ==
        "rooftile rank 4096x4096x4096 --device h100-sxm --divisible-by-16 no --split-k --no-portfolio");
  Json definitions;
  const Json schemas = request_schemas(definitions);
  const Json rank = properties_of(schemas.at("rank"), definitions);
  CHECK(rank.at("divisible_by_16").at("type") == Json{"string", "boolean"});
  CHECK(rank.at("top").at("minimum") == 1);
  CHECK_FALSE(rank.contains("max_m"));
  CHECK(properties_of(schemas.at("sweep"), definitions).contains("max_m"));
  CHECK(definitions.at("ShapeFilter").at("properties").contains("rising"));
}

TEST_CASE("Every key of a schema is read, and a bad value is blamed on it") {
  Json definitions;
  const Json schemas = request_schemas(definitions);
  for (const auto& [command, schema] : schemas.items()) {
    const Json properties = properties_of(schema, definitions);
    for (const auto& [key, unused] : properties.items()) {
      CAPTURE(command, key);
      const Json request{{"command", command}, {key, Json::array({Json::array()})}};
      const std::string field = Json::parse(ask_json(request.dump())).at("error").at("field");
      CHECK(field.starts_with(key));
    }
  }
}

TEST_CASE("A config may use the kernel's own names, in whatever order the keys come") {
  const Json asked = report({{"command", "why_not"},
                             {"config", "triton.Config({'X': 64, 'Y': 128, 'Z': 32})"},
                             {"names", "block_m=X,block_n=Y,block_k=Z"}});
  CHECK(asked.at("config").at("block_m") == 64);
  CHECK(asked.at("config").at("block_k") == 32);
}

TEST_CASE("A request's own profile is echoed as a file") {
  const Json profile =
      report({{"command", "profile"}, {"m", nullptr}, {"n", nullptr}, {"k", nullptr}}).at("profile");
  CHECK(report({{"device", profile}, {"pins", {{"stages", 3}}}}).at("command") ==
        "rooftile rank 4096x4096x4096 --device profile.json --pin stages=3");
}

}  // namespace
}  // namespace rooftile::test
