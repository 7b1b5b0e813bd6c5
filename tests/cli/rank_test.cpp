#include "tests/cli/program.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"

namespace rooftile::test {
namespace {

std::string rank(const std::string& options) {
  return "rooftile rank 4096x4096x4096 --device h100-sxm " + options;
}

TEST_CASE("A report's command line prints that same report") {
  const Shell shell;
  for (
      const char* changes : {
          R"({})",
          R"({"dtype": "fp16", "b_dtype": "fp8", "out_dtype": "fp32", "layout": "rr", "batch": 2, "groups": 4,
               "accumulate": true, "sms": 114, "clock_mhz": 1500, "dram_gbps": 2000, "top": 3, "portfolio": true})",
          R"({"triton_release": "3.5", "form": "tma", "divisible_by_16": true, "reserved_shared_bytes": 4096})",
          R"({"family": "cutlass3", "model": "closed-form", "pins": "block_m=128 cluster=2x1"})",
          R"({"command": "why_not", "config": "{'BLOCK_SIZE_M': 64}, num_warps=4"})",
          R"({"command": "cover", "tokens": "1..64", "max_loss": "2%"})",
          R"({"command": "export", "target": "triton", "names": "block_m=BM"})",
          R"({"m": 16, "split_k": true, "portfolio": false})",
          R"({"m": 16, "names": "SPLIT_K"})",
          R"({"command": "cover", "tokens": "1..64", "top": 10})",
      }) {
    const Json expected = report(Json::parse(changes));
    CHECK(Json::parse(shell.output_of(expected.at("command").get<std::string>() + " --json")) == expected);
  }
}

TEST_CASE("The closed form gives the worked example's cycles") {
  const Json best =
      Json::parse(Shell().output_of(rank("--family cutlass3 --model closed-form --pin block_m=128 --pin "
                                         "block_n=256 --pin cluster=2x1 --json")))
          .at("configs")
          .at(0);
  CHECK(best.at("predicted_cycles") == 262144);
  CHECK(best.at("cluster_m") == 2);
}

TEST_CASE("The text opens with the answer, and has a row for each config") {
  const Json expected = report({{"top", 3}});
  const std::string text = Shell().output_of(rank("--top 3 --no-portfolio"));
  CHECK(text.starts_with(expected.at("answer").get<std::string>()));
  CHECK(mentions(text, "\n3  "));
  CHECK(text.find("\n4  ") == std::string::npos);
  CHECK(mentions(text, expected.at("configs").at(0).at("why").get<std::string>()));
}

TEST_CASE("Every answer has a form for people") {
  const Shell shell;
  CHECK(mentions(shell.output_of(rank("--why-not '256x256x256 stages=6'")), "fails"));
  CHECK(mentions(shell.output_of(rank("--tokens 1,4096")), "serves"));
  CHECK(mentions(shell.output_of(rank("--top 2 --no-portfolio --explain")), "\n#2 "));
  CHECK(mentions(shell.output_of(rank("--top 2 --no-portfolio --why-not 32x32x32")), "\n  2  "));
  CHECK(mentions(shell.output_of("rooftile rank 64x1024x8192 -d h100-sxm"), "add --split-k"));
  CHECK(shell.output_of(rank("--family library")).find("stages") == std::string::npos);
}

TEST_CASE("A warning names the option that it is about") {
  const Shell shell;
  CHECK(mentions(shell.output_of(rank("--family cutlass3 --form tma --top 1 2>&1")), "--form describes"));
  const std::string unaligned = "rooftile rank 16x4096x4104 -d h100-sxm --top 1 2>&1";
  CHECK(mentions(shell.output_of(unaligned), "4104 is not a multiple of 16"));
  CHECK_FALSE(mentions(shell.output_of(unaligned + " --divisible-by-16 no"), "warning"));
}

TEST_CASE("Bad input exits with 2, the cause and the way out") {
  const Shell shell;
  shell.check_refused("rooftile rank 0x8x8 -d h100-sxm", "m is 0");
  shell.check_refused("rooftile rank -8x8x8 -d h100-sxm", "m is -8");
  shell.check_refused("rooftile rank 8x8x99999999999999999999 -d h100-sxm", "overflows");
  shell.check_refused("rooftile rank 8x8 -d h100-sxm", "MxNxK");
  shell.check_refused("rooftile rank 8x8x8", "--device");
  shell.check_refused("rooftile rank 8x8x8 -d h101", "h100-sxm");
  shell.check_refused("rooftile rank 8x8x8 -d missing.json", "missing.json: Cannot read");
  shell.check_refused("rooftile rank 8x8x8 -d a100-sxm-80 --dtype fp8", "no fp8");
  shell.check_refused(rank("--pin 256x256x256 --pin stages=8"), "bytes");
  shell.check_refused(rank("--family ck"), "AMD");
  shell.check_refused(rank("--family cublas"), "cuBLAS and the like are library");
  shell.check_refused(rank("--dtype fp8 --scales tensor"), "counts as none");
  shell.check_refused("rooftile rank 8x8x8 -d l40s --dtype int4", "w4a16");
  shell.check_refused(rank("--dtype ''"), "empty");
  shell.check_refused(rank("--famly ck"), "--family");
  shell.check_refused(rank("--max-loss 2%"), "--tokens");
  shell.check_refused(rank("-o out.py"), "--export");
  shell.check_refused("rooftile rnak", "Did you mean rank");
  shell.check_refused("rooftile rank 64x64x64 --gpu h200", "Did you mean --device");
  shell.check_refused("rooftile", "rank");
}

TEST_CASE("An export goes to standard output, a file or a folder, with the same bytes") {
  const Shell shell;
  const std::string text = shell.output_of(rank("--export triton"));
  CHECK(mentions(text, "triton.Config("));
  CHECK(shell.output_of(rank("--export triton -o configs.py && cat configs.py")) == text);
  CHECK(shell.output_of(rank("--export triton -o new/folder/ && cat new/folder/*")) == text);
  CHECK(shell
            .output_of("ln -s configs.py link && " +
                       rank("--export csv -o link && test -L link && cat configs.py"))
            .starts_with("family,"));
  CHECK(shell.output_of("ls -A") == "configs.py\nlink\nnew\n");
}

TEST_CASE("A failed export leaves the old file, and a failed write is an error") {
  const Shell shell;
  shell.write("configs.py", "mine");
  shell.check_refused(rank("--export triton --pin 256x256x256,stages=8 -o configs.py"), "error");
  CHECK(shell.output_of("ls -A && cat configs.py") == "configs.py\nmine");
  shell.check_refused(rank("--export triton -o absent/configs.py"), "Cannot write absent/configs.py");
  CHECK(shell.run(rank("> /dev/full")).status == 1);
}

TEST_CASE("The catalogue lists its devices, and prints each as a profile that ranks the same") {
  const Shell shell;
  CHECK(Json::parse(shell.output_of("rooftile devices --json")) ==
        report({{"command", "devices"}, {"device", ""}}));
  CHECK(mentions(shell.output_of("rooftile devices"), "\nmi300x "));
  CHECK(mentions(shell.output_of("rooftile devices mi300x"), "datasheet"));
  const std::string text = shell.output_of(
      "rooftile devices h100-sxm --sms 114 --json | rooftile rank 4096x4096x4096 -d - --json");
  CHECK(Json::parse(text).at("configs") == report({{"sms", 114}}).at("configs"));
}

TEST_CASE("Every command has help with examples") {
  const Shell shell;
  CHECK(shell.output_of("rooftile --version").starts_with("rooftile 0."));
  CHECK(mentions(shell.output_of("rooftile --help"), "Exit status"));
  for (const std::string command : {"devices", "rank", "score", "evaluate", "calibrate", "serve"}) {
    CHECK(mentions(shell.output_of("rooftile " + command + " --help"), "\n  rooftile " + command));
  }
}

}  // namespace
}  // namespace rooftile::test
