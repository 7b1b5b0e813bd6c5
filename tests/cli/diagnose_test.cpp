#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "core/base/escapes.hpp"
#include "core/base/strings.hpp"
#include "core/io/json.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace rooftile::test {
namespace {

Json diagnosis_of(const std::string& arguments) {
  return Json::parse(Shell().output_of("rooftile diagnose --json " + arguments));
}

std::string sample(const std::string& name) {
  return shell_word(shared_path("samples/" + name).string()) + " ";
}

std::string statistics(int nanoseconds) {
  return "Name,Calls,TotalDurationNs,AverageNs,Percentage\nCijk_Alik_Bljk_BBS_MT64x64x32,1," +
         std::to_string(nanoseconds) + "," + std::to_string(nanoseconds) + ",100\n";
}

TEST_CASE("diagnose takes files, folders, standard input and typed figures") {
  const Shell shell;
  std::filesystem::create_directory(shell.folder() / "run");
  shell.write("run/new.csv", statistics(600'000));
  shell.write("old.csv", statistics(1'200'000));
  CHECK(mentions(shell.output_of("rooftile diagnose run"), "rocprof-compute profile"));
  CHECK(mentions(shell.output_of("rooftile diagnose - --baseline old.csv < run/new.csv"), "2.00× as fast"));
  CHECK(shell.output_of("rooftile diagnose run --markdown").starts_with("## "));
  CHECK(mentions(shell.output_of("rooftile diagnose --compute-pct 12 --dram-pct 10 --l2-pct 94"),
                 "limited by L2"));
  CHECK(mentions(shell.output_of("rooftile diagnose --compute-pct 55 --dram-pct 10 --low-pct 50"),
                 "compute-bound"));

  const std::string text = shell.output_of("rooftile diagnose run --device mi300x --shape 4096x4096x4096");
  const std::size_t command = text.find("rooftile rank");
  REQUIRE(command != std::string::npos);
  CHECK(mentions(shell.output_of(text.substr(command, text.find('\n', command) - command)), "MI300X"));

  shell.check_refused("rooftile diagnose", "Give a profiler's file");
  shell.check_refused("rooftile diagnose absent.csv", "absent.csv");
  shell.check_refused("rooftile diagnose run --device mi301x", "Did you mean");
  shell.check_refused("rooftile diagnose run --sms 100", "--device");
  shell.check_refused("rooftile diagnose run --high-pct 800", "from 0 to 100");
  shell.check_refused("rooftile diagnose - --baseline - < old.csv", "only one");
}

TEST_CASE("diagnose opens with the thing to fix, and a command that runs as printed") {
  const Shell shell;
  shell.write("my model.json", R"({"model_type": "mixtral", "hidden_size": 4096, "intermediate_size": 14336,
"num_attention_heads": 32, "num_key_value_heads": 8, "num_hidden_layers": 1, "vocab_size": 32000,
"num_local_experts": 8, "num_experts_per_tok": 2})");
  Json events = Json::array();
  int now_us = 0;
  for (const std::string name :
       {"gemm", "attn_fwd", "gemm", "gemm", "fused_moe_kernel", "fused_moe_kernel", "gemm"}) {
    const int us = name == "fused_moe_kernel" ? 900 : 20;
    events.push_back({{"ph", "X"}, {"cat", "kernel"}, {"name", name}, {"ts", now_us}, {"dur", us}});
    now_us += us;
  }
  shell.write(
      "trace.json",
      Json{{"deviceProperties", Json::array({{{"name", "NVIDIA H200"}}})}, {"traceEvents", events}}.dump());
  // The device is of another kind, so it is not used, and must not be in the command.
  const std::string text = shell.output_of(
      "rooftile diagnose trace.json 'my model.json' --batch 8 --context 99 --device mi300x 2>notes");
  CHECK(text.starts_with("Work on experts.down first"));
  const std::size_t command = text.find("rooftile workload");
  REQUIRE(command < text.find("\n\n"));
  shell.output_of(text.substr(command, text.find('\n', command) - command) + " 2>&1");
  CHECK(shell.output_of("ls configs/*.json") == "configs/E=8,N=14336,device_name=NVIDIA_H200.json\n");
}

TEST_CASE("workload takes its GPU from a trace, unless one is given or the catalogue lacks it") {
  const Shell shell;
  const auto trace = [](const std::string& gpu) {
    return R"({"deviceProperties": [)" + gpu + R"(], "padding": ")" + std::string(200'000, ' ') +
           R"(", "traceEvents": [
{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "ts": 1, "dur": 2, "args": {"External id": 1, "Input Dims": [[64, 64], [64, 64]]}},
{"ph": "X", "cat": "kernel", "name": "gemm", "ts": 5, "dur": 90, "args": {"External id": 1}}]})";
  };
  shell.write("l4.json", trace(R"({"name": "NVIDIA L4"})"));
  shell.write("new.json", trace(R"({"name": "NVIDIA Z9000"})"));
  shell.write(
      "bare.json",
      trace(
          R"({"computeMajor": 9, "computeMinor": 4, "numSms": 304, "warpSize": 64, "totalGlobalMem": 206141652992})"));
  const auto planned = [&](const std::string& command) {
    return Json::parse(shell.output_of(command + " --json 2>notes"));
  };
  CHECK(planned("cat l4.json | rooftile workload -").at("device").at("id") == "l4");
  std::string late = trace("");
  late.insert(late.size() - 1, R"(, "deviceProperties": [{"name": "NVIDIA L4"}])");
  shell.write("late.json", R"({"traceEvents": [{"ph": "X", "cat": "cpu_op", "name": ")" +
                               std::string(200'000, 'x') + R"(", "ts": 0, "dur": 1},)" +
                               late.substr(late.find(R"({"ph")")));
  CHECK(planned("cat late.json | rooftile workload -").at("device").at("id") == "l4");
  CHECK(planned("rooftile workload l4.json --device t4").at("device").at("id") == "t4");
  CHECK(planned("rooftile workload bare.json").at("shapes").at(0).at("saving_us") > 0);
  CHECK(mentions(shell.output_of("cat notes"), "taken from the MI300X"));
  shell.check_refused("rooftile workload new.json", "Z9000");
}

TEST_CASE("diagnose names the manual's files where they are, and writes as many sections as asked") {
  const Shell shell;
  std::string text = "Name,Calls,TotalDurationNs,AverageNs,Percentage\n";
  for (const char* name : {"a", "b", "c", "d", "e"}) text += std::string(name) + ",100,100000,1000,20\n";
  shell.write("run.csv", text);
  CHECK(shell.output_of("rooftile diagnose run.csv --markdown | grep -c '^###'") == "3\n");
  CHECK(shell.output_of("rooftile diagnose run.csv --markdown --top 5 | grep -c '^###'") == "5\n");

  const std::string last = "/rooftile diagnose run.csv | tail -n 1";
  shell.output_of("mkdir -p a/bin a/share/doc/rooftile/docs/tiers && cp " +
                  shell_word(program_path().string()) + " a/bin/rooftile");
  CHECK(shell.output_of("a/bin" + last + " | cut -c1-11") == "     - Tier\n");
  CHECK_FALSE(mentions(shell.output_of("a/bin" + last), "docs/"));
  shell.output_of("cd a/share/doc/rooftile/docs/tiers && touch 3-compute.md 4-scheduling.md");
  CHECK(mentions(shell.output_of("a/bin/rooftile diagnose run.csv"),
                 "/a/share/doc/rooftile/docs/tiers/4-scheduling.md"));
}

TEST_CASE("The command that a sample's diagnosis hands over gives its config and its rank") {
  const Shell shell;
  for (const std::string& arguments :
       {sample("torch_trace/h100_bert_small.json.gz"), sample("torch_trace/mi300_bert_small.json.gz"),
        sample("ncu_details_csv/blackwell_fp8_gemm_latency.log") + "--device b200 --shape 2208x2048x5608",
        sample("ncu_details_csv/blackwell_fp8_gemm_latency.log") + "--device b200 --shape 2208x2048x5616"}) {
    const Json diagnosis = diagnosis_of(arguments);
    const std::string commands =
        shell.output_of("rooftile diagnose --top 99 " + arguments + " | grep '^ *rooftile rank'");
    std::string_view rest = commands;
    for (const Json& kernel : diagnosis.at("kernels")) {
      if (kernel.at("tile").is_null() || kernel.at("tile").at("ranking").is_null()) continue;
      const std::string command(take_until(rest, "\n"));
      CAPTURE(command);
      const Json placed = Json::parse(shell.output_of(command + " --json")).at("config");
      CHECK(placed.at("fit") == "fits");
      for (const char* key : {"rank", "text", "predicted_us"})
        CHECK(placed.at(key) == kernel.at("tile").at("ranking").at("current").at(key));
      if (const Json& stages = kernel.at("tile").at("stages"); !stages.is_null())
        CHECK(placed.at("stages") == stages);
    }
    CHECK(rest.empty());
  }
  const std::string step = "rooftile workload --device h100-sxm " +
                           sample("torch_trace/h100_bert_small.json.gz") + " 2>&1 | grep -e --why-not";
  CHECK(Json::parse(shell.output_of(shell.output_of(step + " | tr -d '\\n'") + " --json"))
            .at("config")
            .at("fit") == "fits");
}

TEST_CASE("diagnose agrees with every verdict that Nsight Compute printed") {
  const std::map<std::string, std::string> ours{{"memory", "memory"},      {"compute", "compute"},
                                                {"balanced", "mixed"},     {"latency", "latency"},
                                                {"small_grid", "latency"}, {"high", "memory"}};
  std::int64_t agreed = 0;
  for (const char* folder : {"ncu_details_csv", "ncu_text"}) {
    for (const auto& file : std::filesystem::directory_iterator(shared_path("samples/") / folder)) {
      const Json diagnosis = diagnosis_of(shell_word(file.path().string()));
      for (const Json& kernel : diagnosis.at("kernels")) {
        const Json& printed = kernel.at("printed_verdict");
        if (printed.is_null()) continue;
        CAPTURE(file.path(), kernel.at("name"));
        CHECK(kernel.at("verdict") == ours.at(printed));
        CHECK((printed == "small_grid") == (kernel.at("limiter") == "small_grid"));
        agreed += kernel.at("calls").get<std::int64_t>();
      }
    }
  }
  CHECK(agreed == 24);
}

TEST_CASE("diagnose gives the samples their known launches and verdicts") {
  struct Fact {
    std::string file;
    std::int64_t calls;
    std::string verdict;
    std::string limiter;  // Of the first kernel.
  };
  for (const Fact& fact : std::initializer_list<Fact>{
           {"ncu_details_csv/rtx5090_cache_bound_not_dram.csv", 1, "memory", "l2"},
           {"ncu_details_csv/v100_2020_excel_resaved.csv", 7, "memory", "dram"},
           {"ncu_details_csv/sm80_print_summary_min_max_avg.csv", 200, "unknown", "unknown"},
           {"ncu_gui_csv/h800_softmax_two_column.csv", 1, "memory", "dram"},
           {"ncu_raw_csv/b200_cudnn_sdpa_decode.csv", 16, "unknown", "unknown"},
           {"ncu_text/failed_profile_all_nan.txt", 1, "unknown", "unknown"},
           {"rocprof_v1/hipblas_results.stats.csv", 11, "unknown", "unknown"},
           {"rocprofv3_kernel_trace/hipkittens_kernel_trace.csv", 70, "unknown", "unknown"},
           {"rocprofv3_counter_collection/mi350x_gemm_lds_conflict.csv", 362, "latency", "short_kernel"},
           {"rocprof_compute_text/mi300x_sgemm_wrong_peaks.txt", 1, "latency", "bank_conflicts"},
           {"rocprof_compute_workload/mi200_vcopy", 3, "memory", "dram"},
           {"rocprof_compute_workload/mi325x_bf16_gemm", 70, "compute", "matrix"},
           {"torch_trace/h100_bert_small.json.gz", 60, "latency", "launch_overhead"},
           {"torch_trace/amd_replay_trace.json", 29, "unknown", "unknown"}}) {
    CAPTURE(fact.file);
    const Json diagnosis = diagnosis_of(sample(fact.file));
    std::int64_t calls = 0;
    for (const Json& kernel : diagnosis.at("kernels")) calls += kernel.at("calls").get<std::int64_t>();
    CHECK(calls == fact.calls);
    CHECK(diagnosis.at("verdict") == fact.verdict);
    CHECK(diagnosis.at("kernels").at(0).at("limiter") == fact.limiter);
  }
}

TEST_CASE("diagnose keeps a sample's printed shares, and counts its trace once") {
  const Json partial = diagnosis_of(sample("nsys_kern_sum/climate_unquoted_names.csv")).at("kernels").at(0);
  CHECK(std::abs(partial.at("share").get<double>() - 0.211) < 1e-9);
  CHECK(std::abs(partial.at("total_us").get<double>() - 7'374'618.646) < 1e-3);
  CHECK(diagnosis_of(sample("rocprofv3_kernel_stats/aorta_sgemm_kernel_stats.csv") +
                     sample("rocprofv3_kernel_trace/aorta_sgemm_kernel_trace.csv"))
            .at("calls") == 5);
  CHECK(diagnosis_of(sample("rocprofv3_counter_collection/sdk_docs_old.csv"))
            .at("kernels")
            .at(0)
            .at("total_us")
            .is_null());
  Shell().check_refused("rooftile diagnose " + sample("rocprofv3_kernel_stats/NOT_kernels_hip_api_stats.csv"),
                        "API");
}

TEST_CASE("The serving samples are matched to their own configs, and refuse each other's") {
  const std::string qwen = sample("torch_trace/sglang_qwen3_8b_decode.json.gz");
  const std::string oss = sample("torch_trace/vllm_gpt_oss_20b_decode.json.gz");
  const std::string qwen_config = sample("hf_config/qwen3_8b.json");
  std::map<std::string, double> measured_us;
  for (const std::string& files : {sample("hf_config/gpt_oss_20b.json") + oss, qwen + qwen_config}) {
    const Json report = diagnosis_of(files + "--top 12");
    CHECK(report.at("verdict_us").at("unknown").get<double>() < 0.2 * report.at("total_us").get<double>());
    for (const Json& kernel : report.at("kernels")) {
      if (const Json& operation = kernel.at("operation"); !operation.is_null())
        measured_us[operation.at("name").get<std::string>()] = operation.at("measured_us").get<double>();
    }
  }
  CHECK(std::lround(measured_us["qkv_proj"]) == 25);
  CHECK(std::lround(measured_us["gate_up_proj"]) == 67);
  CHECK(std::lround(measured_us["experts.down"]) == 157);
  CHECK(mentions(Shell().output_of("rooftile diagnose " + oss + qwen_config + "2>&1 || true"),
                 "36 layers with attention, and a step of the trace has 24"));
}

TEST_CASE("diagnose prints no command that a profile's name would break") {
  const Shell shell;
  const std::string diagnose = "rooftile diagnose " +
                               source_path("docs/examples/serving-trace.json").string() + " " +
                               source_path("docs/examples/moe-config.json").string() + " --device ";
  const auto advice_with = [&](const std::string& name) {
    return shell.output_of("rooftile devices h200 --json > " + name + " && " + diagnose + name);
  };
  CHECK(mentions(advice_with("'my card.json'"), "--device 'my card.json' "));
  CHECK_FALSE(mentions(advice_with("'a`b`.json'"), "--export vllm"));
}

}  // namespace
}  // namespace rooftile::test
