#include <catch2/catch_test_macros.hpp>

#include "tests/cli/program.hpp"
#include "tests/support/errors.hpp"

namespace rooftile::test {
namespace {

TEST_CASE("a profile's text cannot command the terminal") {
  const Shell shell;
  shell.write("card.json", R"({"schema_version": 1, "device": {
    "id": "a", "name": "µ\u009b2J\u202e", "arch": "sm_90",
    "figures": {"sms": {"value": 1, "origin": "measured", "source": "\u001b]0;title\u0007\r\nforged\u007f"}}}})");
  const std::string text = shell.output_of("rooftile devices card.json");
  CHECK(mentions(text, R"(µ\u009b2J\u202e)"));
  CHECK(mentions(text, R"(\u001b]0;title\u0007\u000d\u000aforged\u007f)"));

  // JSON spells them the same way, so it loses nothing.
  CHECK(mentions(shell.output_of("rooftile devices card.json --json | tee copy.json"), R"(\u009b2J)"));
  CHECK(shell.output_of("rooftile devices copy.json") == text);

  shell.write("bad.json", R"({"\u001b[2J": 1, "\u001b[2J": 2})");
  shell.check_refused("rooftile devices bad.json", R"("\u001b[2J" twice)");
}

TEST_CASE("a profile's names stay text in an export, and a cell does in a scored table") {
  const Shell shell;
  shell.output_of(R"(rooftile devices l40s --json |
    sed 's/"id": "l40s"/"id": "=1+1"/; s/^    "name": .*/"name": "coding: utf-7 +AAo-exit(1)#",/' > card.json)");
  const std::string rank = "rooftile rank 64x64x64 --device card.json --top 1 --export ";
  CHECK(mentions(shell.output_of(rank + "triton"), " for the coding? utf-7 +AAo-exit(1)# (sm_89"));
  CHECK(mentions(shell.output_of(rank + "csv"), ",'=1+1,"));

  shell.write("my shapes.csv", "name,offset,m,n,k\n=HYPERLINK(A1),-1,64,64,64\n");
  const std::string score = "rooftile score --device l40s --family library ";
  const std::string row = "\n'=HYPERLINK(A1),-1,64,64,64,";
  CHECK(mentions(shell.output_of(score + "'my shapes.csv' | tee once.csv"), row));
  CHECK(mentions(shell.output_of(score + "once.csv"), row));
}

TEST_CASE("a file's name forges no line, and the command that names it works") {
  const Shell shell;
  shell.write("a\nerror: '$(b)\x9b.ncu-rep", std::string("NVR\0", 4));
  const std::string message = shell.run("rooftile diagnose a*").err;
  CHECK(message.find('\n') == message.size() - 1);
  const std::size_t start = message.find("$'");
  shell.write("show.sh", "head -c 3 " + message.substr(start, message.find(" --csv") - start));
  CHECK(shell.output_of("bash show.sh") == "NVR");
}

}  // namespace
}  // namespace rooftile::test
