// score, evaluate and calibrate
#include <fmt/format.h>

#include "tests/cli/program.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"

namespace rooftile::test {
namespace {

// From a card that takes half as long again as the model says.
std::string slow_timings() {
  std::string csv = "m,n,k,block_m,block_n,block_k,stages,warps,split_k,group_m,time_us\n";
  for (const int m : {256, 512, 1024, 2048, 3072, 4096}) {
    const Json ranking = report({{"m", m}, {"top", 5}});
    for (const Json& config : ranking.at("configs")) {
      csv += fmt::format("{},4096,4096,", m);
      for (const char* key : {"block_m", "block_n", "block_k", "stages", "warps", "split_k", "group_m"})
        csv += config.at(key).dump() + ",";
      csv += fmt::format("{}\n", 1.5 * config.at("predicted_us").get<double>());
    }
  }
  return csv;
}

TEST_CASE("score keeps every row and cell in order, and gives a time even to a row that fails") {
  const Shell shell;
  shell.write("in.csv",
              "name,family,dtype,m,n,k,block_m,block_n,block_k,stages,shared_bytes\n"
              "\"a, b\",,,4096,4096,4096,128,128,32,3,1\n"
              "too big,,,4096,4096,4096,128,256,64,4,2\n"
              "no units,,fp4,4096,4096,4096,128,128,64,3,3\n"
              "no family,ck,,4096,4096,4096,128,128,64,,4\n"
              "no config,,,4096,4096,4096,,,,,5\n");
  const std::string scored = shell.output_of("rooftile score - --device l40s < in.csv | tee out.csv");
  CHECK(
      scored.starts_with("name,family,dtype,m,n,k,block_m,block_n,block_k,stages,input_shared_bytes,"
                         "predicted_us,predicted_cycles,shared_bytes,fit,"));
  CHECK(mentions(scored, "\n\"a, b\",,,4096,4096,4096,128,128,32,3,1,"));
  CHECK(mentions(scored, ",147456,fails,"));
  CHECK(shell.output_of("tail -n 4 out.csv | awk -F, '{ print $11, ($12 > 0), $15 }'") ==
        "2 1 fails\n3 1 fails\n4 1 fails\n5 1 fits\n");
}

TEST_CASE("score prints the very time that rank predicts") {
  const std::string time = Shell().output_of(
      "rooftile rank 4096x4096x4096 -d h100-sxm --top 1 --export csv | cut -d, -f1-19 | rooftile score - -d "
      "h100-sxm | tail -n 1 | cut -d, -f20");
  CHECK(std::stod(time) == report().at("configs").at(0).at("predicted_us").get<double>());
}

TEST_CASE("score keeps a row that it cannot weigh, and warns") {
  const Shell shell;
  shell.write("in.csv",
              "family,dtype,m,n,k\nlibrary,fp8,64,64,64\nlibrary,int32,64,64,64\nlibrary,fp16,64,64,64\n");
  const Outcome outcome = shell.run("rooftile score in.csv -d a100-sxm-80");
  CHECK(outcome.status == 0);
  CHECK(std::ranges::count(outcome.out, '\n') == 4);
  CHECK(mentions(outcome.out, "int32,64,64,64,,,,fails,"));
  CHECK(mentions(outcome.err, "without a prediction (line 3)"));
}

TEST_CASE("A bad table is refused with its name and line") {
  const Shell shell;
  shell.write("in.csv", "m,n,k,time_us\n8,8,8,1\n8,-8,8,1\n");
  shell.check_refused("rooftile score in.csv -d h200", "in.csv: Line 3: n is -8");
  shell.check_refused("rooftile evaluate - -d h200 < in.csv", "standard input: Line 3");
  shell.check_refused("rooftile score in.csv -d h200 --dtype fp17", "error: Unknown dtype");
  shell.check_refused("rooftile score absent.csv -d h200", "No such file");
  shell.check_refused("rooftile score . -d h200", "Is a directory");
  shell.check_refused("rooftile score - -d h200", "empty");
}

TEST_CASE("calibrate writes a profile on which evaluate finds less error") {
  const Shell shell;
  shell.write("times.csv", slow_timings());
  const Json before = Json::parse(shell.output_of("rooftile evaluate times.csv -d h100-sxm --json"));
  CHECK(before == report({{"command", "evaluate"}, {"text", slow_timings()}}));
  CHECK(mentions(shell.output_of("rooftile evaluate times.csv -d h100-sxm"), "33.3% at the median"));

  const Json calibration =
      Json::parse(shell.output_of("rooftile calibrate times.csv -d h100-sxm -o mine.json --json"));
  CHECK(calibration.at("families").at(0).at("adopted") == true);
  const Json after = Json::parse(shell.output_of("rooftile evaluate times.csv -d mine.json --json"));
  CHECK(after.at("physical").at("median_error") < 0.1);
}

TEST_CASE("calibrate checks its output before it reads anything") {
  const Shell shell;
  shell.write("times.csv", "not a table");
  shell.check_refused("rooftile calibrate times.csv -d h200 -o absent/mine.json", "Cannot write");
  shell.check_refused("rooftile calibrate times.csv -d h200 -o ./times.csv", "this command's input");
  shell.check_refused("rooftile calibrate times.csv -d h200", "-o ");
}

}  // namespace
}  // namespace rooftile::test
