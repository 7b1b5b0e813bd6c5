// Invented PyTorch traces: their steps, graphs and attention, and the advice that rests on those.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "core/importers/profilers/import.hpp"
#include "tests/diagnose/runs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"

namespace rooftile::test {
namespace {

using Catch::Approx;

// The host launches each kernel in a microsecond of its own, long before the GPU runs it.
class InventedTrace {
 public:
  explicit InventedTrace(std::string gpu = "AMD Instinct MI300X") : gpu_(std::move(gpu)) {}

  InventedTrace& kernel(std::string_view name, double us, double gap_us = 1) {
    if (!in_graph_)
      host_event("cuda_runtime", "hipLaunchKernel", 0.5, fmt::format(R"("correlation":{})", ++launch_));
    gpu_us_ += gap_us;
    events_ += fmt::format(
        R"({{"ph":"X","cat":"kernel","name":"{}","pid":0,"ts":{},"dur":{},"args":{{"correlation":{}}}}},)",
        name, gpu_us_, us, launch_);
    gpu_us_ += us;
    host_us_ += 1;
    return *this;
  }

  // The operator of the next kernel.
  InventedTrace& op(std::string_view name, std::string_view dims, std::string_view values = "[]") {
    return host_event(
        "cpu_op", name, 0.75,
        fmt::format(R"("Input Dims":{},"Concrete Inputs":{},"Input type":["c10::Half","c10::Half"])", dims,
                    values));
  }

  InventedTrace& annotate(std::string_view name, int launches) {
    return host_event("user_annotation", name, launches - 0.25, "");
  }

  InventedTrace& layers(int count, double gap_us = 1) {
    for (int i = 0; i < count; ++i)
      kernel("rms_norm_kernel", 4, gap_us).kernel("my_gemm", 40, gap_us).kernel("attn_fwd", 30, gap_us);
    return *this;
  }

  InventedTrace& graph(int count, double gap_us = 1) {
    host_event("cuda_runtime", "hipGraphLaunch", 0.5, fmt::format(R"("correlation":{})", ++launch_));
    in_graph_ = true;
    layers(count, gap_us);
    in_graph_ = false;
    return *this;
  }

  InventedTrace& pause(double us) {
    gpu_us_ += us;
    return *this;
  }

  [[nodiscard]] std::string text() const {
    return fmt::format(R"({{"deviceProperties":[{{"id":0,"name":"{}"}}],"traceEvents":[{}{{}}]}})", gpu_,
                       events_);
  }

  [[nodiscard]] ProfiledRun run() const {
    return merge_captures(import_captures(std::vector{memory_file("trace", text())}, nullptr).value());
  }

 private:
  InventedTrace& host_event(std::string_view category, std::string_view name, double us,
                            std::string_view args) {
    events_ +=
        fmt::format(R"({{"ph":"X","cat":"{}","name":"{}","pid":1,"tid":1,"ts":{},"dur":{},"args":{{{}}}}},)",
                    category, name, host_us_, us, args);
    return *this;
  }

  std::string gpu_;
  std::string events_;
  double host_us_ = 0;
  double gpu_us_ = 10'000;
  int launch_ = 0;
  bool in_graph_ = false;
};

Json asked_of(Json request) {
  if (!request.contains("command")) request["command"] = "diagnose";
  return Json::parse(ask_json(request.dump())).at("report");
}

Json report_of(const InventedTrace& trace) { return asked_of({{"text", trace.text()}}); }

std::string steps_in(const InventedTrace& trace) {
  const LaunchSequence sequence = trace.run().sequences.at(0);
  if (sequence.steps.empty()) return "none";
  return fmt::format("{} of {} by {}", sequence.steps.size(), sequence.steps[0].end - sequence.steps[0].first,
                     name_of(sequence.source));
}

std::string advice_in(const Json& kernel) {
  return kernel.at("prefer_first").dump() + kernel.at("consider").dump();
}

Json summary_kernel(std::string_view name, int calls, int each_ns) {
  const std::string text = fmt::format("Name,Calls,TotalDurationNs,AverageNs,Percentage\n{},{},{},{},100\n",
                                       name, calls, calls * each_ns, each_ns);
  return asked_of({{"text", text}}).at("kernels").at(0);
}

Json counted_kernel(std::string_view name, Json figures) {
  figures["kernel"] = name;
  figures["latency_us"] = 300;
  return asked_of({{"text", figures.dump()}, {"device", "h100-sxm"}}).at("kernels").at(0);
}

TEST_CASE("Steps are found by annotations, by graph launches or by the period") {
  InventedTrace annotated;
  annotated.annotate("ProfilerStep#1", 14);
  for (int step = 0; step < 2; ++step)
    annotated.annotate("execute_context_0(0)_generation_8(8)", 6)
        .annotate("step[DECODE bs=8]", 6)
        .layers(2)
        .kernel("sample", 5);
  CHECK(steps_in(annotated) == "2 of 6 by annotations");
  const ProfiledRun run = annotated.run();
  const RunSequence& sequence = run.sequences.at(0);
  CHECK(sequence.steps.at(1).annotations ==
        std::vector<std::string>{"execute_context_0(0)_generation_8(8)", "step[DECODE bs=8]"});
  CHECK(run.kernels.at(sequence.launches.at(sequence.steps[1].first + 1).record).name == "my_gemm");

  InventedTrace graphs;
  InventedTrace pieces;
  InventedTrace eager;
  eager.kernel("initialise", 9);
  for (int step = 0; step < 3; ++step) {
    graphs.graph(4).kernel("sample", 5);
    pieces.kernel("embed", 2).graph(2).kernel("rope", 2).graph(2).kernel("rope", 2).kernel("sample", 5);
    eager.kernel("embed", 2).layers(4).kernel("sample", 5);
  }
  CHECK(steps_in(graphs) == "3 of 12 by graphs");
  CHECK(steps_in(pieces) == "3 of 16 by period");
  CHECK(steps_in(eager) == "3 of 14 by period");
  CHECK(steps_in(InventedTrace().kernel("a", 1).layers(1).kernel("a", 1).kernel("b", 1)) == "none");
}

TEST_CASE("A rare pause is set apart, and one that every step has is not") {
  const Json once = report_of(
      InventedTrace().annotate("step[DECODE bs=1]", 31).kernel("embed", 10).pause(500'000).layers(10));
  const Json& gpu = once.at("gpus").at(0);
  CHECK(gpu.at("steps").at("step_us").get<double>() == Approx(779).margin(1));
  CHECK(gpu.at("set_apart_us").get<double>() == Approx(500'001));
  CHECK(mentions(once.at("summary").get<std::string>(),
                 "idle for 3.7% of that. One pause of 500 ms is set apart"));
  CHECK(once.at("plan").at(0).at("share").get<double>() == Approx(400.0 / 779));

  InventedTrace slow_host;
  for (int step = 0; step < 5; ++step) slow_host.graph(4).pause(3000);
  const Json always = report_of(slow_host);
  CHECK(always.at("gpus").at(0).at("set_apart_us").get<double>() == Approx(0).margin(1));
  CHECK(mentions(always.at("answer").get<std::string>(), "Cut the host's time first"));
}

TEST_CASE("A graph is advised only where the GPU waits for launches that none replays") {
  const auto advises_graph = [](const InventedTrace& trace) {
    return mentions(report_of(trace).dump(), "HIP graph");
  };
  CHECK(advises_graph(InventedTrace().layers(12, 90)));
  CHECK(report_of(InventedTrace().kernel("embed", 2).graph(12)).at("gpus").at(0).at("graph_calls") == 36);
  for (const InventedTrace& trace :
       {InventedTrace().layers(12), InventedTrace().graph(12, 90).kernel("sample", 2, 50)})
    CHECK(report_of(trace).dump().find("HIP graph") == std::string::npos);
}

TEST_CASE("A mean time alone shows no launch overhead, and no headroom") {
  CHECK(summary_kernel("my_gemm", 2000, 8000).at("verdict") == "unknown");
  const Json add = summary_kernel("add_kernel", 2000, 3000);
  CHECK(add.at("limiter") == "short_kernel");
  for (const char* key : {"headroom", "saving_us", "speedup"}) CHECK(add.at(key).is_null());

  const Json report = report_of(InventedTrace().layers(12));
  CHECK(report.at("kernels").at(1).at("name") == "attn_fwd");
  CHECK(report.at("plan").at(0).at("speedup").is_null());
  CHECK(report.at("markdown").get<std::string>().find("save") == std::string::npos);
  CHECK(report.at("kinds").at(0).at("kind") == "gemm");
  CHECK(report.at("kinds").at(0).at("share").get<double>() == Approx(40.0 / 74));
}

TEST_CASE("A batched product, a softmax and a batched product are unfused attention") {
  const auto trace = [](std::string_view second) {
    InventedTrace unfused;
    unfused.op("aten::mm", "[[1024,512],[512,512]]").kernel("my_gemm", 100);
    unfused.op("aten::bmm", "[[32,1024,64],[32,64,1024]]")
        .kernel("my_gemm", 200)
        .kernel("elementwise_kernel", 100);
    return unfused.kernel("softmax_warp_forward", 400).op("aten::matmul", second).kernel("my_gemm", 200);
  };
  const Json report = report_of(trace("[[32,1024,1024],[32,1024,64]]"));
  CHECK(mentions(report.at("answer").get<std::string>(), "Fuse the attention first (90% of kernel time)"));
  const Json& kernels = report.at("kernels");
  const Json& softmax = *std::find_if(kernels.begin(), kernels.end(), [](const Json& kernel) {
    return kernel.at("name") == "softmax_warp_forward";
  });
  CHECK(softmax.at("kind") == "attention");
  CHECK(mentions(softmax.at("prefer_first").at(0).get<std::string>(), "(SDPA), or FlashAttention"));
  CHECK(report.dump().find("Any rewrite") == std::string::npos);
  CHECK(asked_of({{"digest", report.at("digest")}}).at("summary") == report.at("summary"));
  CHECK(report_of(trace("[[1024,512],[512,64]]")).at("unfused_attention_us") == 0);

  const Json counts =
      asked_of({{"text",
                 "Name,Calls,TotalDurationNs,AverageNs,Percentage\nsoftmax,8,800000,100000,\n"
                 "gemm_tn,8,400000,50000,\ngemm_nn,8,400000,50000,\ngemm_out,8,80000,10000,\n"}});
  CHECK(counts.at("unfused_attention_us").get<double>() == Approx(1600));
}

TEST_CASE("Attention's recorded shapes give its place on the roofline and its predicted time") {
  const auto attend = [](std::string_view op, std::string_view dims, std::string_view values) {
    return report_of(
        InventedTrace("NVIDIA H100 80GB HBM3").op(op, dims, values).kernel("flash_fwd_kernel", 1000));
  };
  const auto tflops = [](const Json& report) {
    return report.at("kernels").at(0).at("roofline").at("tflops").get<double>();
  };
  constexpr std::string_view kSdpa = "aten::scaled_dot_product_attention";
  constexpr std::string_view kHeadsFirst = "[[2,32,4096,128],[2,8,4096,128],[2,8,4096,128]]";
  const Json whole = attend(kSdpa, kHeadsFirst, R"(["","","","","0.","False"])");
  CHECK(tflops(whole) == Approx(4.0 * 2 * 32 * 4096 * 4096 * 128 / 1e9));
  const Json& kernel = whole.at("kernels").at(0);
  CHECK(kernel.at("verdict") == "compute");
  CHECK(kernel.at("attention_shapes").at(0).at("kv_heads") == 8);
  CHECK(kernel.at("prediction").at("predicted_us") > 500);
  CHECK(asked_of({{"digest", whole.at("digest")}}).at("kernels").at(0).at("evidence") ==
        kernel.at("evidence"));

  const Approx half = Approx(tflops(whole) / 2).epsilon(0.01);
  CHECK(tflops(attend(kSdpa, kHeadsFirst, R"(["","","","","0.","True"])")) == half);
  const auto packed = [&](std::string_view longest) {
    return attend("flash_attn::_flash_attn_varlen_forward",
                  "[[8192,32,128],[8192,8,128],[8192,8,128],[3],[3]]",
                  fmt::format(R"(["","","","","","{0}","{0}","0.","0.1","True","-1"])", longest));
  };
  CHECK(tflops(packed("4096")) == half);
  CHECK(packed("5000").at("kernels").at(0).at("roofline").is_null());
}

TEST_CASE("A GEMM at a third of its peak is not latency-bound, and has its workload's figures") {
  InventedTrace trace;
  trace.op("aten::mm", "[[4096,4096],[4096,4096]]").kernel("Cijk_Ailk_Bljk_HHS_MT128x128x32", 301);
  const Json kernel = report_of(trace).at("kernels").at(0);
  CHECK(kernel.at("verdict") == "compute");
  const Json shape = asked_of({{"command", "workload"}, {"text", trace.text()}}).at("shapes").at(0);
  CHECK(kernel.at("prediction").at("predicted_us") == shape.at("predicted_us"));
  CHECK(kernel.at("prediction").at("limiter") == shape.at("limiter"));
  CHECK(kernel.at("saving_us").get<double>() == Approx(shape.at("saving_us").get<double>()));
}

TEST_CASE("A closed kernel gets only what its caller can change") {
  const Json waiting{{"sm_throughput_pct", 20}, {"memory_pct", 20}, {"occupancy_pct", 12}};
  const Json narrow =
      counted_kernel("cutlass3x_sm90_tensorop_gemm_f8_f8_f32_f16_f16_64x256x128_1x1x1_0_tnn_align4", waiting);
  CHECK(mentions(narrow.at("prefer_first").at(0).get<std::string>(), "align4"));
  CHECK(mentions(advice_in(narrow), "multiples of 16"));
  const Json busy =
      counted_kernel("cutlass_80_tensorop_bf16_s16816gemm_bf16_64x64_32x6_tn_align8", {{"matrix_pct", 90}});
  CHECK(mentions(advice_in(busy), "allows (fp8)"));
  CHECK(advice_in(busy).find("align8,") == std::string::npos);
  for (const char* word : {"registers", "TMA", "inner loop", "WGMMA on", "your own"})
    CHECK((advice_in(narrow) + advice_in(busy)).find(word) == std::string::npos);
}

TEST_CASE("Advice fits the norm, asks only for what is missing, and adds no side to a tile") {
  const Json streaming{{"sm_throughput_pct", 10}, {"dram_throughput_pct", 70}};
  CHECK(mentions(advice_in(counted_kernel("layer_norm_kernel", streaming)), "Welford"));
  CHECK(advice_in(counted_kernel("rms_norm_kernel", streaming)).find("Welford") == std::string::npos);

  CHECK(mentions(advice_in(counted_kernel("work", {{"sm_throughput_pct", 30}})),
                 "pass, for memory throughput:"));
  CHECK(mentions(advice_in(counted_kernel("work", {{"memory_pct", 30}})), "pass, for compute throughput:"));

  const Json report = report_of(InventedTrace("NVIDIA A100-SXM4-80GB")
                                    .op("aten::mm", "[[2048,2048],[2048,2048]]")
                                    .kernel("ampere_fp16_s16816gemm_fp16_128x128_ldg8_f2f_nn", 100));
  const Json& tile = report.at("kernels").at(0).at("tile");
  CHECK(mentions(tile.at("note").get<std::string>(), "Its tile, 128x128, ranks at best"));
  CHECK(tile.at("block_k").is_null());
}

}  // namespace
}  // namespace rooftile::test
