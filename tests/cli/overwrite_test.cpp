// No command loses a file that it was not told to, and none replaces its input.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>

#include "tests/cli/program.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace rooftile::test {
namespace {

constexpr const char* kSheet = "m,n,k,transA,transB,a_type\n64,64,64,T,N,bf16_r\n64,64,64,N,N,f8_r\n";
constexpr const char* kResultsHeader = "kernel,problem_idx,M,N,K,latency_ms,tflops,verified\n";

struct Folder : Shell {
  // Every name in it, and what each file holds.
  [[nodiscard]] std::string contents() const {
    return output_of("find . | sort && find . -type f | sort | xargs cksum");
  }

  void check_untouched(const std::string& command, const std::string& says) const {
    const std::string before = contents();
    check_refused(command, says);
    CHECK(contents() == before);
  }

  void copy_released(const char* names) const {
    output_of(fmt::format("for name in {}; do cp -r '{}'/$name .; done", names,
                          source_path("tests/released/0.1.0/files").string()));
  }
};

TEST_CASE("an export into a folder replaces a different file only with --force") {
  const Folder folder;
  folder.write("shapes.txt", "64x512x512\n");
  for (const std::string command : {"rooftile rank 1x512x512 -d h200 --export vllm --tokens 1,16 -o out/in/",
                                    "rooftile workload shapes.txt -d l40s --export csv -o out/in/"}) {
    const std::string written = folder.output_of(fmt::format("{0} && {0} && cat out/in/*", command));
    const std::string name =
        folder.output_of("for file in out/in/*; do echo tuned > \"$file\"; echo \"$file\"; done");
    folder.check_untouched(command + " --json", name);
    CHECK(folder.output_of(command + " --force && cat out/in/* && rm -r out") == written);
  }
  folder.check_untouched("rooftile workload absent.txt -d l40s --export csv -o new/", "Cannot read");
  folder.check_untouched("rooftile rank 64x64x64 -d l40s --export csv --force", "--force is for");
  // The user named this one.
  folder.output_of("echo old > mine.csv && rooftile rank 64x64x64 -d l40s --export csv -o mine.csv");
  CHECK(mentions(folder.output_of("cat mine.csv"), "block_m"));
}

TEST_CASE("no output replaces an input, even with --force") {
  const Folder folder;
  folder.output_of(
      "mkdir logs && echo 64x512x512 > logs/a.txt && echo 64x64x64 > logs/rooftile-workload.csv && "
      "ln -s logs/a.txt soft && ln logs/a.txt hard && rooftile devices l40s --json > card.json");
  folder.copy_released("timings.csv");
  folder.write("shape_index.csv", kSheet);
  for (const char* command : {
           "rank 64x64x64 -d card.json --export json -o ./card.json",
           "rank 64x64x64 -d - --export json -o card.json < card.json",
           "workload logs/a.txt -d l40s --export csv -o soft",
           "workload soft -d l40s --export csv -o hard",
           "workload - -d l40s --export csv -o logs/a.txt < hard",
           "workload logs -d l40s --export csv -o logs/a.txt",
           "workload logs -d l40s --export csv -o logs/",
           "workload soft -d h200 --compare card.json --export csv -o card.json",
           "calibrate timings.csv -d card.json -o card.json",
           "calibrate - -d l40s -o timings.csv < timings.csv",
           "bridge export shape_index.csv --out .",
           "bridge export - --out . < shape_index.csv",
       })
    folder.check_untouched(fmt::format("rooftile {} --force", command), "this command's input");
}

TEST_CASE("calibrate and probe replace only a profile that the new one supersedes") {
  const Folder folder;
  folder.copy_released("timings.csv gpu.json calibrated.json");
  folder.output_of("head -3 timings.csv > few.csv && mv few.csv timings.csv");
  const std::string calibrate = "rooftile calibrate timings.csv --dtype fp16 ";
  folder.check_untouched(calibrate + "-d h200 -o calibrated.json", "another device, L40S");
  folder.check_untouched(calibrate + "-d mi210 -o gpu.json", "a probe's measurements");
  folder.output_of("sed s/triton/cutlass2/ calibrated.json > other.json");
  folder.check_untouched(calibrate + "-d l40s -o other.json", "a calibration for cutlass2");
  folder.output_of(calibrate + "-d l40s -o calibrated.json");
  CHECK(
      mentions(folder.output_of(calibrate + "-d h200 -o other.json --force && cat other.json"), R"("h200")"));

  const std::string probe =
      "ROOFTILE_CACHE_DIR=cache rooftile probe --backend cpu --quick --probes launch -o gpu.json";
  folder.check_untouched(probe, "another device, MI210");
  folder.output_of(probe + " --force && " + probe + " --refresh");
}

TEST_CASE("bridge export writes all of its files or none") {
  const Folder folder;
  folder.write("sheet.csv", kSheet);
  folder.output_of("mkdir sweep && echo mine > sweep/sweep.json && ln -s nowhere sweep/shape_index.csv");
  const std::string command = "rooftile bridge export sheet.csv --out sweep";
  folder.check_untouched(command, "  sweep/sweep.json\n  sweep/shape_index.csv\n");
  folder.output_of(command + " --force && " + command);
  folder.output_of("echo mine > sweep/inputs/problems_fp16_rrr.json");
  folder.check_untouched(command, "problems_fp16_rrr.json (would be removed)");
  folder.check_untouched("rooftile bridge export sheet.csv --out sheet.csv/inner", "Cannot write");
}

TEST_CASE("bridge report keeps its own master file up to date, and no other") {
  const Folder folder;
  folder.write("sheet.csv", kSheet);
  const std::string report = "rooftile bridge report sweep";
  folder.output_of("rooftile bridge export sheet.csv --out sweep && echo theirs > sweep/master_results.csv");
  folder.check_untouched(report, "sweep/master_results.csv");
  folder.output_of(report + " --force");
  for (const char* tflops : {"2.5", "3.5"}) {
    folder.write("sweep/results_bf16_rcr.csv",
                 fmt::format("{}k,0,64,64,64,1,{},True\n", kResultsHeader, tflops));
    CHECK(mentions(folder.output_of(report + " > /dev/null && cat sweep/master_results.csv"), tflops));
  }
  SECTION("edited") { folder.output_of("sed -i 's/not run on it/out of order/' sweep/master_results.csv"); }
  SECTION("the only copy of its results") { folder.output_of("rm sweep/results_*"); }
  folder.check_untouched(report, "sweep/master_results.csv");
}

TEST_CASE("a sweep without a ledger is reported again as its results come in") {
  const Folder folder;
  folder.copy_released("sweep");
  const std::string report = "rooftile bridge report sweep > /dev/null && rm sweep/.rooftile-ledger";
  const std::string whole = folder.output_of("cat sweep/master_results.csv");
  folder.output_of(report + " && mkdir later && mv sweep/results_fp8* later");
  folder.check_untouched(report, "sweep/master_results.csv");
  // The driver had given three rows of the first shape.
  folder.output_of(
      "rm sweep/master_results.csv && cp sweep/results_bf16* later && sed -i '5,$d' "
      "sweep/results_bf16_rcr.csv && " +
      report);
  CHECK(folder.output_of("mv later/* sweep && " + report + " && cat sweep/master_results.csv") == whole);
}

TEST_CASE("store export withdraws only what its own store removed") {
  const Folder folder;
  folder.copy_released("store export");
  const std::string id = "225c5462424c869f4d7ec713451d75bc";
  folder.output_of(
      "mkdir site && echo page | tee site/404.html > site/index.html && rooftile store backup before/ --data "
      "store");
  const std::string command = "rooftile store export export --site site --data ";
  folder.output_of("mv export/404.html ours.html && echo mine > export/404.html");
  folder.check_untouched(command + "store", "export/404.html");
  folder.output_of("mv ours.html export/404.html");
  folder.output_of(command + "store && echo newer > site/index.html && " + command + "store");
  CHECK(folder.output_of("cat export/index.html") == "newer\n");

  const std::string foreign = "export/api/v1/profiles/" + std::string(32, 'a');
  folder.output_of("echo theirs > " + foreign + " && echo newest > site/index.html");
  folder.check_untouched(command + "store", foreign);
  CHECK(mentions(folder.output_of(command + "store --force"), "withdrew 1"));

  folder.output_of(
      fmt::format("rooftile store remove {0} --data store && echo mine > export/p/{0}/notes.txt && "
                  "rooftile store backup after/ --data store",
                  id));
  CHECK(mentions(folder.output_of(command + "after"), "withdrew 1"));
  CHECK(folder.output_of("ls export/p/" + id) == "notes.txt\n");
  CHECK(folder.run("grep -r " + id + " store after export").status == 1);

  folder.output_of("echo mine | tee export/404.html > export/index.html");
  folder.check_untouched(command + "before", "  export/404.html\n  export/index.html\n");
}

}  // namespace
}  // namespace rooftile::test
