// The sweep from sheet to report, with ck_driver.py standing in for CK's driver.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;

// The root's name would break any command that passed through a shell.
constexpr const char* kSetUp = R"(mkdir -p 'c k;$x/tile_engine/ops/gemm' && ln -s 'c k;$x' ck &&
  echo '{"ck_root": "c k;$x", "devices": "0,2"}' > bridge.local.json &&
  rooftile bridge export sheet.csv --out sweep && cp )" ROOFTILE_SOURCE_DIR
                               "/tests/cli/ck_driver.py ck/tile_engine/ops/gemm/gemm_full_benchmark.py";

struct Sweep : Shell {
  Sweep() {
    write("sheet.csv",
          "m,n,k,transA,transB,a_type\n64,64,64,T,N,bf16_r\n64,9,64,T,N,bf16_r\n64,64,60,T,N,bf16_r\n"
          "128,64,64,T,N,bf16_r\n64,64,64,N,N,f8_r\n64,64,64,T,N,f32_r\n");
    output_of(kSetUp);
  }

  // Verified, wrong, never ran, unsupported, not attempted.
  [[nodiscard]] std::vector<int> outcomes() const {
    const auto report = nlohmann::ordered_json::parse(output_of("rooftile bridge report sweep --json"));
    std::vector<int> counts;
    for (const auto& count : report.at("outcomes")) counts.push_back(count);
    return counts;
  }
};

TEST_CASE("a sweep runs a smoke test, then each group once", "[bridge]") {
  const Sweep sweep;
  sweep.write("ck/faults.json", R"({"fp8_ccr": "wrong"})");
  sweep.output_of("rooftile bridge run sweep");
  CHECK_THAT(sweep.output_of("rooftile bridge run sweep"), ContainsSubstring("Nothing is left"));
  CHECK(sweep.output_of("cat ck/calls.txt") ==
        "smoke 1 gfx1250 0,2 0.02 True\nbf16_rcr 4 gfx1250 0,2 0.02 True\nfp8_ccr 1 gfx1250 0,2 0.15 True\n");
  CHECK(sweep.outcomes() == std::vector{3, 1, 1, 1, 0});
  const std::string text =
      sweep.output_of("rooftile bridge report \"$PWD/sweep\" && cat sweep/master_results.csv");
  CHECK_THAT(text, ContainsSubstring("Wrong results on 1 shape. 3 of 5 attempted shapes (60.0%) verified."));
  CHECK_THAT(text,
             !ContainsSubstring("against the prediction") && !ContainsSubstring(sweep.folder().string()));

  sweep.check_refused("rooftile bridge export sheet.csv --out sweep --arch gfx950 --force",
                      "results of another");
  sweep.check_refused("rooftile bridge run sweep --arch gfx942", "--arch gfx942");
  sweep.check_refused("rooftile bridge run sweep --shard 5/4", "I/N");
  sweep.check_refused("rooftile bridge run sweep --ck-root .", "gemm_full_benchmark.py");
}

TEST_CASE("a new export leaves no other warp tiles, and settings may hold a list of ids and a ~",
          "[bridge]") {
  const Sweep sweep;
  CHECK(sweep.output_of("rooftile bridge export sheet.csv --out sweep --arch gfx950 --force > /dev/null && "
                        "ls sweep/configs") == "kernels_gfx950_bf16.json\nkernels_gfx950_fp8.json\n");
  sweep.write("bridge.local.json", R"({"ck_root": "~/ck", "devices": [5]})");
  sweep.output_of("HOME=$PWD rooftile bridge run sweep --skip-smoke --shard 3/4");
  CHECK(sweep.output_of("cat ck/calls.txt") == "bf16_rcr 1 gfx950 5, 0.02 True\n");
}

TEST_CASE("a driver that breaks down is no coverage gap, and the sweep resumes", "[bridge]") {
  const std::string fault = GENERATE("crash", "raise", "half", "hang", "lose");
  CAPTURE(fault);
  const Sweep sweep;
  sweep.write("ck/faults.json", R"({"bf16_rcr": ")" + fault + "\"}");
  CHECK(sweep
            .run(std::string("rooftile bridge run sweep --skip-smoke") +
                 (fault == "hang" ? " --timeout 4" : ""))
            .status == 1);
  // Only a driver that reached its end shows that no kernel took the third shape.
  CHECK(sweep.outcomes() == (fault == "lose" ? std::vector{3, 0, 1, 1, 1} : std::vector{3, 0, 0, 1, 2}));

  sweep.output_of("rm ck/faults.json && rooftile bridge run sweep --skip-smoke");
  CHECK(sweep.outcomes() == std::vector{4, 0, 1, 1, 0});
  CHECK_THAT(sweep.output_of("tail -n +3 ck/calls.txt | cut -d ' ' -f 1,2"),
             Catch::Matchers::Equals(fault == "lose" ? "bf16_rcr 1\n" : "bf16_rcr 3\n"));
}

TEST_CASE("a signal ends the driver's workers, and one run holds a shard", "[bridge]") {
  const Sweep sweep;
  sweep.write("ck/faults.json", R"({"bf16_rcr": "hang"})");
  const Outcome outcome = sweep.run(R"(rooftile bridge run sweep --skip-smoke & first=$!
    while kill -0 $first && [ ! -s ck/worker.pid ]; do sleep 0.05; done
    rooftile bridge run sweep; kill $first; wait $first; echo $?
    for try in $(seq 100); do grep -qs 'State:.[RS]' /proc/$(cat ck/worker.pid)/status || exit 0; sleep 0.1; done; exit 9)");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "1\n");
  CHECK_THAT(outcome.err, ContainsSubstring("Another `bridge run`") && ContainsSubstring("was interrupted"));
  CHECK(sweep.outcomes() == std::vector{2, 0, 0, 1, 3});
}

TEST_CASE("shards merge, and a failed smoke test stops the sweep", "[bridge]") {
  const Sweep sweep;
  sweep.write("ck/faults.json", R"({"smoke": "wrong"})");
  const Outcome refused = sweep.run("rooftile bridge run sweep");
  CHECK(refused.status == 1);
  CHECK_THAT(refused.err, ContainsSubstring("verified none"));
  sweep.output_of("rm ck/faults.json && rooftile bridge run sweep --shard 1/2");
  CHECK(sweep.outcomes() == std::vector{2, 0, 0, 1, 3});
  sweep.output_of("rooftile bridge run sweep --shard 2/2");
  CHECK(sweep.outcomes() == std::vector{4, 0, 1, 1, 0});
}

TEST_CASE("a run replaces none of the files in runs/", "[bridge]") {
  const Sweep sweep;
  const std::string names = "smoke.csv problems_smoke.2.json results_bf16_rcr.log problems_fp8_ccr.json";
  sweep.output_of("mkdir sweep/runs && cd sweep/runs && echo mine | tee " + names);
  sweep.output_of(
      "rooftile bridge run sweep && test -s sweep/runs/smoke.3.log && test -s sweep/results_bf16_rcr.csv");
  CHECK(sweep.output_of("cd sweep/runs && cat " + names) == "mine\nmine\nmine\nmine\n");

  const std::string whole = sweep.output_of("rooftile bridge report sweep | head -n 6");
  sweep.output_of("mkdir alone && cp sweep/master_results.csv alone");
  for (const std::string subject : {"alone", "alone/master_results.csv", "- < alone/master_results.csv"})
    CHECK("gfx1250: " + sweep.output_of("rooftile bridge report " + subject + " | head -n 6") == whole);
  // Merged results do not name their architecture, on which the kernels' names depend.
  const std::string json = sweep.output_of("rooftile bridge report alone --json");
  CHECK(mentions(json, R"("arch": null)"));
  CHECK(mentions(json, R"("kernels": [])"));
  CHECK(sweep.output_of("ls -A alone") == "master_results.csv\n");
  sweep.check_refused("rooftile bridge report sheet.csv", "bridge export");
}

}  // namespace
}  // namespace rooftile::test
