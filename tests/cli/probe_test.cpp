// A whole run, Ctrl-C and the terminal are in tests/system/check-probe.
#include <catch2/catch_test_macros.hpp>
#include <filesystem>

#include "core/device/profile_json.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace rooftile::test {
namespace {

constexpr std::string_view kOpening = "ROOFTILE_CACHE_DIR=../cache rooftile probe --backend cpu --quick ";

std::string probe_with(const char* options) { return std::string(kOpening) + options; }

TEST_CASE("probe gives a script the profile, and a person the table") {
  const Shell shell;
  const Outcome piped = shell.run(probe_with("--probes compute.fp32"));
  REQUIRE(piped.status == 0);
  const auto profile = read_profile(piped.out);
  REQUIRE(profile);
  REQUIRE(profile->measurements.size() == 1);
  CHECK(profile->measurements[0].status == MeasurementStatus::ok);
  CHECK(mentions(piped.err, "fp32 vector"));
  CHECK(!mentions(piped.err, "\r"));

  const std::string table = shell.output_of(probe_with("--probes compute.fp32 -o cpu.json"));
  CHECK(mentions(table, "1 result came from the cache"));
  CHECK(read_file(shell.folder() / "cpu.json") == piped.out);
  CHECK(shell.output_of(probe_with("--probes compute.fp32 -o cpu.json --json")) == piped.out);
  CHECK(
      mentions(shell.output_of("rooftile bound --device cpu.json --dtype fp32 --flops 1e9 --bytes 0 --json"),
               "limit_us"));
}

TEST_CASE("probe lists devices and probes") {
  const Shell shell;
  CHECK(mentions(shell.output_of(probe_with("--list")), "Highway"));
  CHECK(mentions(shell.output_of(probe_with("--list --json")), R"("backend": "cpu")"));
  CHECK(mentions(shell.output_of(probe_with("--list-probes")), "memory.copy.cold"));
  CHECK(!std::filesystem::exists(shell.folder() / "../cache"));
}

TEST_CASE("probe refuses a bad request before it measures") {
  const Shell shell;
  shell.check_refused("rooftile probe --backend opencl", "cpu, cuda or hip");
  shell.check_refused(probe_with("--probes cpy"), "Unknown probe");
  shell.check_refused(probe_with("--probes shared"), "none of those probes");
  shell.check_refused(probe_with("--devices 1"), "no device");
  shell.check_refused(probe_with("--deadline 0"), "positive number");
  shell.check_refused(probe_with("-o missing/cpu.json"), "Cannot write");
  CHECK(!std::filesystem::exists(shell.folder() / "../cache"));
  CHECK(shell.run(probe_with("--probes fp4")).status == 3);
}

}  // namespace
}  // namespace rooftile::test
