// Traces joined to their models' configs.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "core/matching/pass_batch.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"

namespace rooftile::test {
namespace {

constexpr std::string_view kDecodeMark =
    "execute_8_context_0(sq0sk0sqsq0sqsk0)_generation_8(sq8sk16000sqsq8sqsk16000)";

Json served_config(int layers = 4) {
  return {{"model_type", "llama"},     {"hidden_size", 4096},      {"intermediate_size", 14336},
          {"num_attention_heads", 32}, {"num_key_value_heads", 8}, {"num_hidden_layers", layers},
          {"vocab_size", 32000},       {"torch_dtype", "bfloat16"}};
}

Json served_experts() {
  Json config = served_config();
  config.update({{"model_type", "mixtral"}, {"num_local_experts", 8}, {"num_experts_per_tok", 2}});
  return config;
}

// One kernel serves every GEMM. The times suit a few tokens on an H100, and `slowness` scales them.
struct ServingTrace {
  std::string mark{kDecodeMark};
  int steps = 1;
  double slowness = 1;
  int ranks = 1;
  bool experts = false;
  bool shared_first = false;  // Shared experts run before the router.
  bool extra_gemm = false;
  bool samples = true;
  std::size_t cut = 0;  // Launches that are missing at each end.

  [[nodiscard]] std::vector<std::pair<std::string_view, double>> step() const {
    std::vector<std::pair<std::string_view, double>> all;
    const auto add = [&](std::string_view name, double us) { all.emplace_back(name, us * slowness); };
    for (int layer = 0; layer < 4; ++layer) {
      add("rms_norm_kernel", 3), add("my_gemm", 22), add("rotary_kernel", 3), add("attn_fwd", 32);
      add("my_gemm", 16), add("splitKreduce_kernel", 2);
      if (ranks > 1) add("ncclDevKernel_AllReduce", 9);
      add("rms_norm_kernel", 3);
      if (extra_gemm) add("lora_gemm", 2);
      if (shared_first) add("my_gemm", 9), add("act_and_mul", 3), add("my_gemm", 7);
      if (experts) {
        add("my_gemm", 4), add("topk_gating", 3), add("fused_moe_kernel", 600), add("act_and_mul", 3);
        add("fused_moe_kernel", 300), add("moe_sum", 3);
      } else {
        add("my_gemm", 88), add("act_and_mul", 3), add("my_gemm", 46);
      }
      if (ranks > 1) add("ncclDevKernel_AllReduce", 9);
    }
    add("rms_norm_kernel", 3), add("my_gemm", 96);
    if (samples) add("argmax_kernel", 5);
    return all;
  }

  [[nodiscard]] std::string text() const {
    const auto launches = step();
    const std::size_t count = launches.size() * static_cast<std::size_t>(steps);
    std::string events;
    double now = 0;
    for (std::size_t i = cut; i + cut < count; ++i) {
      const auto& [name, us] = launches[i % launches.size()];
      events +=
          fmt::format(R"({{"ph":"X","cat":"kernel","name":"{}","pid":0,"ts":{},"dur":{}}},)", name, now, us);
      now += us + 1;
    }
    return fmt::format(
        R"({{"deviceProperties":[{{"id":0,"name":"NVIDIA H100 80GB HBM3"}}],"distributedInfo":{{"rank":0,"world_size":{}}},)"
        R"("traceEvents":[{}{{"ph":"X","cat":"gpu_user_annotation","name":"{}","pid":0,"ts":0,"dur":{}}}]}})",
        ranks, events, mark, now);
  }
};

Json joined_answer(const ServingTrace& trace, const Json& config, Json request = Json::object()) {
  request["command"] = "diagnose";
  request["files"] = {{{"name", "config.json"}, {"text", config.dump()}},
                      {{"name", "trace"}, {"text", trace.text()}}};
  return Json::parse(ask_json(request.dump()));
}

Json joined(const ServingTrace& trace, const Json& config = served_config(), Json request = Json::object()) {
  const Json answer = joined_answer(trace, config, std::move(request));
  INFO(answer.value("error", Json()).dump());
  return answer.at("report");
}

// The main kernel with most launches.
Json kernel_for(const Json& report, std::string_view operation) {
  Json found{{"calls", 0}};
  for (const Json& kernel : report.at("kernels")) {
    const Json& own = kernel.at("operation");
    if (!own.is_null() && own.at("name") == operation && own.at("is_helper") == false &&
        kernel.at("calls") > found.at("calls"))
      found = kernel;
  }
  return found;
}

Json operation_in(const Json& report, std::string_view name) {
  return kernel_for(report, name).at("operation");
}

TEST_CASE("One kernel's launches are parted among the operations that they run") {
  const Json report = joined({});
  for (const auto& [name, shape, us] : {std::tuple("qkv_proj", "8x6144x4096", 22),
                                        {"o_proj", "8x4096x4096", 16},
                                        {"gate_up_proj", "8x28672x4096", 88},
                                        {"down_proj", "8x4096x14336", 46},
                                        {"lm_head", "8x32000x4096", 96}}) {
    const Json operation = operation_in(report, name);
    CHECK(operation.at("shape") == shape);
    CHECK(operation.at("measured_us").get<double>() == Catch::Approx(us));
    CHECK(operation.at("predicted_us") > 0);
    CHECK(operation.at("doubt").is_null());
    CHECK(kernel_for(report, name).at("verdict") == "memory");
  }
  CHECK(kernel_for(report, "attention").at("attention_shapes").at(0).at("kv_len") == 2000);
  CHECK(operation_in(report, "activation").at("bytes") == 8 * 3 * 14336 * 2);
  CHECK(operation_in(report, "sampling").at("doubt").is_null());
  CHECK(mentions(report.at("answer").get<std::string>(), " against a predicted "));
  CHECK(report.at("calls") == ServingTrace{}.step().size());
  CHECK(mentions(report.at("markdown").get<std::string>(), "| measured | predicted |"));

  const Json request{{"command", "diagnose"}, {"digest", report.at("digest")}};
  const Json shared = Json::parse(ask_json(request.dump())).at("report");
  CHECK(shared.at("answer") == report.at("answer"));
  CHECK(shared.at("kernels").at(0).at("operation") == report.at("kernels").at(0).at("operation"));
}

TEST_CASE("A trace without annotations may start and end within a step, and takes its batch from the user") {
  const ServingTrace trace{.mark = "", .steps = 3, .cut = 13};
  const Json given = joined(trace, served_config(), {{"batch", 8}, {"context", 2000}});
  CHECK(kernel_for(given, "attention").at("calls") == 10);
  CHECK(operation_in(given, "o_proj").at("measured_us").get<double>() == Catch::Approx(16));
  CHECK(operation_in(given, "gate_up_proj").at("shape") == "8x28672x4096");

  const Json bare = joined(trace);
  CHECK(operation_in(bare, "qkv_proj").at("shape").is_null());
  CHECK(mentions(bare.at("match_notes").dump(), "Give --batch and --context"));

  const Json half = joined({.mark = "step[DECODE bs=8]"});
  CHECK(operation_in(half, "qkv_proj").at("shape") == "8x6144x4096");
  CHECK(operation_in(half, "attention").at("shape").is_null());
  CHECK(mentions(half.at("match_notes").dump(), "Give --context"));
}

TEST_CASE("A prefill's GEMMs see every token, and its head one of each sequence") {
  const Json report = joined({.mark = "step[EXTEND bs=2 toks=4096]", .slowness = 15});
  CHECK(operation_in(report, "qkv_proj").at("shape") == "4096x6144x4096");
  CHECK(kernel_for(report, "qkv_proj").at("verdict") == "compute");
  CHECK(operation_in(report, "lm_head").at("shape") == "2x32000x4096");
  CHECK(mentions(operation_in(report, "attention").at("doubt").get<std::string>(), "length of each prompt"));
}

TEST_CASE("vLLM's sums give back a mixed batch") {
  // Prompts of 900 tokens after 100 cached, and of 100 after 50.
  const std::vector<std::string> marks{
      "execute_1003_context_2(sq1000sk1150sqsq820000sqsk915000)_generation_3(sq3sk601sqsq3sqsk601)"};
  const PassBatch pass = batch_of({.annotations = marks}, {});
  CHECK(pass.phase == Phase::prefill);
  CHECK(pass.batch == std::vector<Sequences>{{1, 900, 1000}, {1, 100, 150}, {1, 1, 201}, {2, 1, 200}});
}

TEST_CASE("A mixed step is named as one, and its attention's lengths as means") {
  const Json report = joined(
      {.mark =
           "execute_1031_context_1(sq1024sk1024sqsq1048576sqsk1048576)_generation_7(sq7sk700sqsq7sqsk700)",
       .slowness = 5});
  CHECK(mentions(report.at("match_notes").dump(),
                 "1,024 tokens in 1 sequence, beside a decode of 7 sequences"));
  CHECK(mentions(operation_in(report, "attention").at("shape").get<std::string>(), "(mean lengths)"));
}

TEST_CASE("A pass's tokens tell which of the user's prompts and decoding sequences it holds") {
  const Traffic given{.prompts = {900}, .sequences = 3, .context = 200};
  CHECK(batch_of({.tokens = 903}, given).batch == std::vector<Sequences>{{1, 900, 900}, {3, 1, 200}});
  CHECK(batch_of({.tokens = 900}, given).batch == std::vector<Sequences>{{1, 900, 900}});
  CHECK(batch_of({.tokens = 3}, given).batch == std::vector<Sequences>{{3, 1, 200}});
}

TEST_CASE("Experts, collectives and an extra GEMM are matched") {
  const Json experts = joined({.experts = true}, served_experts());
  CHECK(operation_in(experts, "experts.up").at("flops") == 2.0 * 16 * 28672 * 4096);
  CHECK(operation_in(experts, "experts.down").at("measured_us").get<double>() == Catch::Approx(300));

  Json config = served_experts();
  config.update({{"model_type", "glm4_moe"},
                 {"n_routed_experts", 8},
                 {"n_shared_experts", 1},
                 {"moe_intermediate_size", 1024}});
  const Json turned = joined({.experts = true, .shared_first = true}, config);
  CHECK(operation_in(turned, "router").at("measured_us").get<double>() == Catch::Approx(4));
  CHECK(operation_in(turned, "shared_experts.down_proj").at("measured_us").get<double>() == Catch::Approx(7));

  const Json shared = joined({.slowness = 0.5, .ranks = 2});
  CHECK(operation_in(shared, "qkv_proj").at("shape") == "8x3072x4096");
  CHECK(kernel_for(shared, "all_reduce").at("calls") == 8);
  const Json prefill = joined({.mark = "step[EXTEND bs=2 toks=4096]", .slowness = 8, .ranks = 2});
  CHECK(kernel_for(prefill, "all_reduce").at("limiter") == "interconnect");

  const Json extra = operation_in(joined({.extra_gemm = true}), "gate_up_proj");
  CHECK(extra.at("measured_us").get<double>() == Catch::Approx(88));
  CHECK(mentions(extra.at("doubt").get<std::string>(), "another count of GEMMs"));
  CHECK(
      mentions(operation_in(joined({.slowness = 20}), "o_proj").at("doubt").get<std::string>(), "far from"));
}

TEST_CASE("A config that does not fit is refused with the count that differs") {
  const auto refusal = [](const Json& config, Json request = Json::object()) {
    return joined_answer({}, config, std::move(request)).at("error").at("message").get<std::string>();
  };
  CHECK(mentions(refusal(served_config(5)), "5 layers with attention, and a step of the trace has 4"));
  CHECK(mentions(refusal(served_config(2)), "2 layers with attention, and a step of the trace has 4"));
  CHECK(mentions(refusal(served_experts()), "4 layers with experts, and a step of the trace has 0"));
  CHECK(mentions(refusal(served_config(), {{"tp", 2}}), "10 collectives on 2 GPUs"));
}

TEST_CASE("A trace that holds no whole pass is diagnosed without its config, and says why") {
  for (const auto& [trace, layers, why] :
       {std::tuple(ServingTrace{.samples = false}, 8, "has 4. That may be one pipeline stage"),
        {ServingTrace{.ranks = 2}, 8, "has 4. That may be one pipeline stage"},
        {ServingTrace{.mark = "", .steps = 3, .samples = false}, 4, "has 12. That may be several steps"}}) {
    const Json report = joined(trace, served_config(layers), {{"batch", 8}, {"context", 2000}});
    CHECK(mentions(report.at("warnings").at(0).get<std::string>(), why));
    const Json request{{"command", "diagnose"}, {"text", trace.text()}};
    const Json plain = Json::parse(ask_json(request.dump())).at("report");
    for (const char* key : {"answer", "summary", "kinds", "kernel_count"})
      CHECK(report.at(key) == plain.at(key));
    CHECK_FALSE(mentions(report.at("first_step").get<std::string>(), "config.json"));
  }
}

TEST_CASE("The first step for the Triton MoE kernel is the command that writes this run's file") {
  const Json report = joined({.ranks = 2, .experts = true}, served_experts());
  CHECK(report.at("first_step")
            .get<std::string>()
            .ends_with("`rooftile workload config.json --device h100-sxm --tp 2 --export vllm -o configs/`"));
  // Without the config, no command could run as printed.
  const Json request{{"command", "diagnose"}, {"text", ServingTrace{.experts = true}.text()}};
  CHECK_FALSE(mentions(ask_json(request.dump()), "rooftile workload"));
}

TEST_CASE("Without a config, a trace with attention offers one, and recognising names its GPU") {
  Json request{{"command", "diagnose"}, {"text", ServingTrace{}.text()}};
  const auto report = [&] { return Json::parse(ask_json(request.dump())).at("report"); };
  CHECK(mentions(report().at("first_step").get<std::string>(), "give its config.json"));
  request["command"] = "recognise";
  CHECK(report().at("device") == "h100-sxm");
  request["text"] = served_config().dump();
  CHECK(report().at("is_model") == true);
}

}  // namespace
}  // namespace rooftile::test
