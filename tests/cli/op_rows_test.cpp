// Rows of attention and all-reduce in a table.
#include <catch2/catch_test_macros.hpp>

#include "tests/cli/program.hpp"
#include "tests/support/errors.hpp"

namespace rooftile::test {
namespace {

TEST_CASE("score takes rows of every operation in one table") {
  const Shell shell;
  shell.write("mixed.csv",
              "op,m,n,k,batch,q_len,kv_len,heads,kv_heads,head_dim,gpus,bytes\n"
              ",64,4096,4096,,,,,,,,\n"
              "attention,,,,8,1,4096,32,8,128,,\n"
              "all_reduce,,,,,,,,,,8,100000000\n");
  shell.write("alone.csv", "batch,q_len,kv_len,heads,kv_heads,head_dim\n8,1,4096,32,8,128\n");
  const std::string mixed = shell.output_of("rooftile score mixed.csv --device h100-sxm");
  CHECK(mentions(mixed, "interconnect"));
  const std::string time =
      shell.output_of("rooftile score alone.csv --device h100-sxm | tail -1 | cut -d, -f7-");
  CHECK(time.size() > 20);
  CHECK(mentions(mixed, time));
}

TEST_CASE("a row of attention or all-reduce that lacks a size names it") {
  const Shell shell;
  shell.write("attention.csv", "q_len,kv_len,heads\n1,4096,32\n");
  shell.check_refused("rooftile score attention.csv --device h100-sxm", "head_dim is missing");
  shell.write("reduce.csv", "gpus,bytes\n1,4096\n");
  shell.check_refused("rooftile score reduce.csv --device h100-sxm", "gpus is 1");
}

}  // namespace
}  // namespace rooftile::test
