// The real `rooftile probe`, on the stand-ins, with each of their faults.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "core/io/json.hpp"
#include "tests/cli/program.hpp"
#include "tests/gpu/stand_ins.hpp"
#include "tests/gpu/stand_ins/rates.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace rooftile::test {
namespace {

struct ProbeOutcome : Outcome {
  std::string log;

  [[nodiscard]] Json profile() const { return Json::parse(out); }

  // Those whose JSON mentions all of `words`.
  [[nodiscard]] std::vector<Json> measurements(const std::vector<std::string>& words = {}) const {
    std::vector<Json> found = profile().at("measurements");
    std::erase_if(found, [&](const Json& measurement) {
      return !std::ranges::all_of(
          words, [text = measurement.dump()](const auto& word) { return mentions(text, word); });
    });
    return found;
  }
  [[nodiscard]] std::map<std::string, int> statuses(const std::vector<std::string>& words = {}) const {
    std::map<std::string, int> counts;
    for (const Json& measurement : measurements(words)) ++counts[measurement.at("status")];
    return counts;
  }
  [[nodiscard]] int lines(const std::string& opening) const {
    int count = 0;
    for (std::size_t at = 0; (at = log.find(opening, at)) != std::string::npos; ++at) ++count;
    return count;
  }
};

// `library` is a stand-in's folder, and `variables` set it up.
ProbeOutcome run_probe(const Shell& shell, const std::string& library, const std::string& variables,
                       const std::string& options) {
  need_kernels();
  const bool is_hip = library.starts_with("hip");
  shell.write("log", "");
  const ProbeOutcome outcome{
      shell.run(
          fmt::format("ulimit -c 0; {}='{}{}' ROOFTILE_CACHE_DIR=cache STAND_IN_LOG=log {} rooftile probe "
                      "--backend {} --quick {}",
                      is_hip ? "ROCM_PATH" : "LD_LIBRARY_PATH", stand_in_root(library), is_hip ? "" : "/lib",
                      variables, is_hip ? "hip" : "cuda", options)),
      read_file(shell.folder() / "log")};
  INFO(outcome.log);
  CHECK(outcome.lines("BROKEN RULE") == 0);
  return outcome;
}

using Counts = std::map<std::string, int>;

TEST_CASE("A whole probe finds the stand-in's rates, and its profile ranks") {
  const std::string library = GENERATE("cuda", "hip");
  const Shell shell;
  const ProbeOutcome run = run_probe(shell, library, "", "");
  CAPTURE(library, run.err);
  REQUIRE(run.status == 0);
  Counts statuses = run.statuses();
  statuses.erase("unsupported");
  CHECK(statuses.size() == 1);
  CHECK(statuses["ok"] > 40);
  CHECK(run.profile().at("probe").at("driver") == (library == "hip" ? "HIP 7.1" : "CUDA 12.9"));

  const auto value = [&](const std::vector<std::string>& words) {
    return Catch::Approx(run.measurements(words).at(0).at("value").get<double>());
  };
  for (const char* access : {"\"read\"", "\"write\"", "\"copy\""}) {
    CHECK(run.measurements({access, "cold"}).size() >= 5);
    CHECK(value({access, "cold"}) == stand_in::kDramBytesPerS);
    CHECK(value({access, "hot", ":8192"}) == stand_in::kCacheBytesPerS);
  }
  CHECK(value({"shared"}) == stand_in::kSharedBytesPerS);
  CHECK(value({"matrix", "fp16"}) == stand_in::kMatrixOpsPerS);
  CHECK(value({"\"launch\""}) == stand_in::kLaunchSeconds);
  CHECK(value({"compute", "\"fp16\""}) == stand_in::kVectorOpsPerS);

  // Neither GPU has fp8, so nothing of the kind was launched. One pool served all, and all was freed.
  CHECK(run.statuses({"\"fp8\""}) == Counts{{"unsupported", 2}});
  CHECK(run.lines("fp8") == 0);
  CHECK(run.lines("allocate 16777216") == 1);
  CHECK(run.lines("free 16777216") == 1);
  CHECK_FALSE(
      (mentions(run.out, "serial") || mentions(run.out, "0000:") || mentions(run.out, ROOFTILE_STAND_INS)));

  shell.write("gpu.json", run.out);
  CHECK(mentions(shell.output_of("rooftile rank 1024x1024x1024 --dtype fp16 --device gpu.json --json"),
                 "predicted_us"));
}

TEST_CASE("Results follow a GPU to another index, but not to another driver") {
  need_kernels();
  const Shell shell;
  CHECK(run_probe(shell, "cuda", "STAND_IN_GPUS=t4,h100", "--probes launch --devices 1").lines("launch ") ==
        1);
  const ProbeOutcome moved = run_probe(shell, "cuda", "STAND_IN_GPUS=h100,t4", "--probes launch");
  CHECK(moved.lines("launch ") == 0);
  CHECK(moved.statuses() == Counts{{"ok", 1}});
  CHECK(run_probe(shell, "cuda", "STAND_IN_GPUS=t4", "--probes launch").lines("launch ") == 1);
  CHECK(run_probe(shell, "cuda", "STAND_IN_VERSION=12040", "--probes launch").lines("launch ") == 1);
}

TEST_CASE("The files of several devices replace no other, and are written together") {
  need_kernels();
  const Shell shell;
  const auto probe = [&](const std::string& options) {
    return run_probe(shell, "cuda", "STAND_IN_GPUS=t4,h100", "--devices all -o card.json " + options).status;
  };
  shell.write("card-1.json", "mine");
  CHECK(probe("--probes launch") == 2);
  CHECK(shell.output_of("cat card*") == "mine");
  CHECK(probe("--probes launch --force") == 0);
  CHECK(probe("--probes launch") == 0);
  shell.output_of("rm card-0.json");
  CHECK(probe("--probes launch,shared") == 2);
  CHECK(shell.output_of("ls card*") == "card-1.json\n");
}

TEST_CASE("An old driver without the newer symbols still serves") {
  const auto [library, variables, driver] = GENERATE(table<std::string, std::string, std::string>(
      {{"cuda_old", "STAND_IN_VERSION=12000 STAND_IN_GPUS=h100", "CUDA 12.0"},
       {"hip_old", "STAND_IN_VERSION=50731921", "HIP 5.7"}}));
  const ProbeOutcome run = run_probe(Shell(), library, variables, "--probes tf32,fp32,launch");
  CAPTURE(run.err);
  REQUIRE(run.status == 0);
  CHECK(run.profile().at("probe").at("driver") == driver);
  CHECK(run.profile().at("device").at("arch") == (library == "hip_old" ? "gfx90a" : "sm_90"));
  CHECK(run.statuses()["ok"] >= 4);
}

TEST_CASE("A back end that cannot run exits with 3, and says what to do") {
  const auto [library, variables, says] = GENERATE(table<std::string, std::string, std::string>({
      {"cuda", "STAND_IN_FAULT=no_device", "CUDA_VISIBLE_DEVICES"},
      {"hip", "STAND_IN_FAULT=no_device", "HIP_VISIBLE_DEVICES"},
      {"cuda", "STAND_IN_FAULT=stub", "the toolkit's stub"},
      {"cuda_ancient", "STAND_IN_VERSION=10020", "it supports CUDA 10.2"},
      {"cuda_ancient", "", "lacks cuDevicePrimaryCtxRelease_v2. Install NVIDIA's driver, version 525"},
      {"hip_ancient", "", "lacks hipRuntimeGetVersion. Install ROCm"},
      {"cuda", "STAND_IN_GPUS=sm_61", "no kernels for sm_61"},
      {"hip", "STAND_IN_GPUS=gfx1030", "no kernels for gfx1030"},
      {"cuda", "STAND_IN_FAULT=no_binary", "CUDA_ERROR_NO_BINARY_FOR_GPU"},
      {"hip", "STAND_IN_FAULT=no_binary", "need ROCm 5.6"},
      {"cuda", "STAND_IN_GPUS=sm_130 STAND_IN_VERSION=12080", "version 575"},
  }));
  const ProbeOutcome run = run_probe(Shell(), library, variables, "");
  CAPTURE(library, variables);
  CHECK(run.status == 3);
  CHECK(mentions(run.err, says));
  CHECK(run.out.empty());
}

TEST_CASE("A kernel's failure costs only its own measurement, and is not cached") {
  const std::string library = GENERATE("cuda", "hip");
  const auto [fault, status, restarts] = GENERATE(table<std::string, std::string, bool>({
      {"sticky", "launch", true},
      {"abort", "launch", true},
      {"hang", "launch", true},
      {"zero_timer", "no_timing", false},
      {"fast_timer", "implausible", false},
      {"wrong_result", "implausible", false},
  }));
  const Shell shell;
  const std::string tiny = library == "hip" ? "STAND_IN_GPUS=gfx90a" : "STAND_IN_GPUS=sm_80";
  // Launch overhead comes before the kernel that is struck, and arithmetic after it.
  const std::string options =
      std::string("--probes launch,shared,fp64") + (fault == "hang" ? " --deadline 2" : "");
  const ProbeOutcome run =
      run_probe(shell, library, fmt::format("{} STAND_IN_FAULT={}:shared", tiny, fault), options);
  CAPTURE(library, fault, run.err);
  REQUIRE(run.status == 0);
  CHECK(run.statuses({"shared"}) == Counts{{status, 1}});
  CHECK(run.statuses({"\"kind\":\"launch\""}) == Counts{{"ok", 1}});
  CHECK(run.statuses({"compute"}) == Counts{{"ok", 1}});

  const ProbeOutcome again = run_probe(shell, library, tiny, "--probes launch,shared,fp64");
  CHECK(again.statuses({"shared"}) == Counts{{"ok", 1}});
  CHECK(again.lines("launch ") == 1);
  CHECK(run.lines("start") - again.lines("start") == (restarts ? 1 : 0));
}

TEST_CASE("Without room for a pool, the other measurements are still made") {
  const std::string library = GENERATE("cuda", "hip");
  const ProbeOutcome run =
      run_probe(Shell(), library, "STAND_IN_FAULT=out_of_memory", "--probes copy,launch,fp64");
  CAPTURE(library, run.err);
  REQUIRE(run.status == 0);
  CHECK(run.statuses({"copy", "cold"}).size() == 1);
  CHECK(run.statuses({"copy", "cold"}).contains("allocation"));
  CHECK(run.statuses({"compute"}) == Counts{{"ok", 1}});
}

TEST_CASE("A pool that does not fit is halved") {
  const ProbeOutcome run = run_probe(Shell(), "cuda", "STAND_IN_FAULT=tight_memory", "--probes write");
  REQUIRE(run.status == 0);
  CHECK(run.lines("allocate 8388608") == 1);
  CHECK(run.statuses({"cold"})["ok"] >= 5);
}

TEST_CASE("HIP is found on the loader's path, and inside PyTorch") {
  need_kernels();
  const Shell shell;
  const std::string folder = stand_in_root("hip/lib");
  const std::string list = " ROCM_PATH= HIP_PATH= STAND_IN_GPUS=gfx950 rooftile probe --backend hip --list";
  CHECK(mentions(shell.output_of("LD_LIBRARY_PATH='" + folder + "'" + list), "Stand-in gfx950"));
  if (!mentions(shell.run(list).err + shell.run(list).out, "was not found"))
    SKIP("This machine's own ROCm comes first.");
  const std::string torch = "venv/lib/python3.12/site-packages/torch/lib";
  shell.output_of(
      fmt::format("mkdir -p {0} && ln -s '{1}/libamdhip64.so.7' {0}/libamdhip64.so", torch, folder));
  CHECK(mentions(shell.output_of("VIRTUAL_ENV=venv" + list), "Stand-in gfx950"));
}

}  // namespace
}  // namespace rooftile::test
