#include <catch2/catch_test_macros.hpp>

#include "tests/cli/program.hpp"

namespace rooftile::test {
namespace {

TEST_CASE("fit names what is wrong with its folder before any work") {
  const Shell shell;
  CHECK(shell.output_of("rooftile --help").find("\n  fit ") == std::string::npos);
  shell.check_refused("rooftile fit .", "-o data/model/gemm");
  shell.check_refused("rooftile fit . -o .", "sets.json: Cannot read");
  shell.write("sets.json", "{}");
  shell.check_refused("rooftile fit . -o .", "names no set");
  shell.write("sets.json", R"({"sweeps": {"mine": {"device": "h100-sxm --sms"}}})");
  shell.check_refused("rooftile fit . -o .", "options with their values");
  shell.write("sets.json", R"({"sweeps": {"mine": {"device": "h100-sxm --sms 114"}}})");
  shell.check_refused("rooftile fit . -o .", "sweeps/mine.csv");
}

}  // namespace
}  // namespace rooftile::test
