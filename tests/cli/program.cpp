#include "tests/cli/program.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <fstream>

#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace rooftile::test {

namespace fs = std::filesystem;

fs::path program_path() { return ROOFTILE_PROGRAM; }

Shell::Shell() { fs::create_directory(folder_); }

Outcome Shell::run(const std::string& command) const {
  const std::string script = fmt::format("cd '{}' && PATH='{}':$PATH && ({}) </dev/null >../out 2>../err",
                                         folder_.string(), program_path().parent_path().string(), command);
  const int status =
      std::system(script.c_str());  // NOLINT(bugprone-command-processor): a shell is the point.
  return {.status = WEXITSTATUS(status),
          .out = read_file(folder_ / "../out"),
          .err = read_file(folder_ / "../err")};
}

std::string Shell::output_of(const std::string& command) const {
  const Outcome outcome = run(command);
  CAPTURE(command, outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

void Shell::check_refused(const std::string& command, const std::string& says) const {
  const Outcome outcome = run(command);
  CAPTURE(command);
  CHECK(mentions(outcome.err, says));
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
}

void Shell::write(const std::string& name, const std::string& text) const {
  std::ofstream(folder_ / name, std::ios::binary) << text;
}

}  // namespace rooftile::test
