#include <catch2/catch_test_macros.hpp>
#include <string>

#include "tests/cli/program.hpp"

namespace rooftile::test {
namespace {

TEST_CASE("The help opens with the four usual tasks, and lists the rarer commands last") {
  const std::string help = Shell().output_of("rooftile --help");
  std::size_t place = 0;
  for (const char* next :
       {"rooftile workload config.json", "rooftile rank ", "rooftile diagnose ", "rooftile probe ",
        "\nCommands:\n  workload ", "\nMore commands:", "\n  bridge "}) {
    CAPTURE(next);
    place = help.find(next, place);
    REQUIRE(place != std::string::npos);
  }
}

TEST_CASE("A line that lacks its command, or asks for help, gets the help") {
  const Shell shell;
  for (const std::string group : {"", "bridge", "store"}) {
    const std::string help = shell.output_of("rooftile " + group + " --help");
    CHECK(shell.output_of("rooftile help " + group) == help);
    const Outcome alone = shell.run("rooftile " + group);
    CHECK(alone.status == 2);
    CHECK(alone.err.starts_with(help.substr(0, help.find_last_not_of('\n'))));
  }
}

TEST_CASE("A mistake of usage says what to type") {
  const Shell shell;
  shell.check_refused("rooftile workload", "For example:\n  rooftile workload config.json");
  shell.check_refused("rooftile rank 64 64 64 --device l40s", "For example:\n  rooftile rank 4096x4096x4096");
  shell.check_refused("rooftile rank 64x64x64 --device", "--device needs a value");
  shell.check_refused("rooftile bench 64x64x64", "Python package");
}

TEST_CASE("A binary report is named in the command that exports it, whichever command was given it") {
  const Shell shell;
  shell.output_of(R"(printf 'NVR\0\0\0\0\0' > mine.ncu-rep)");
  for (const std::string command : {"diagnose", "workload", "evaluate"})
    shell.check_refused("rooftile " + command + " mine.ncu-rep --device l40s", "ncu --import mine.ncu-rep");
}

}  // namespace
}  // namespace rooftile::test
