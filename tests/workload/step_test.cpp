// A model's prefill and decode steps: their batches, operations, memory and report.
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <map>

#include "core/device/profile_json.hpp"
#include "core/ops/moe/default_kernel.hpp"
#include "tests/workload/planning.hpp"

namespace rooftile::test {
namespace {

std::string served_config(const Json& changes = Json::object()) {
  Json config{{"model_type", "llama"},    {"hidden_size", 1024},      {"intermediate_size", 4096},
              {"num_hidden_layers", 4},   {"num_attention_heads", 8}, {"num_key_value_heads", 2},
              {"vocab_size", 2048},       {"hidden_act", "silu"},     {"max_position_embeddings", 65536},
              {"torch_dtype", "bfloat16"}};
  config.merge_patch(changes);
  return config.dump();
}

// Its experts are its only MLP.
Json sparse_changes() {
  return {{"model_type", "mixtral"}, {"num_local_experts", 8}, {"num_experts_per_tok", 2}};
}

// The report or the error. The library has few candidates, and no cover.
Json served(const Json& changes = Json::object(), const std::string& text = served_config()) {
  Json request{{"command", "workload"}, {"device", "h100-sxm"}, {"family", "library"}, {"text", text}};
  request.merge_patch(changes);
  const Json answer = Json::parse(ask_json(request.dump()));
  return answer.contains("report") ? answer["report"] : answer["error"];
}

Lines step_names(const std::string& options, const Json& changes = Json::object()) {
  const Lines names = reading(served_config(changes), options).step_names;
  return {names.begin() + 1, names.end()};
}

// Of the last step.
std::vector<StepOp> ops_of(const std::string& options, const Json& changes = Json::object()) {
  const InputStep input = reading(served_config(changes), options).steps.back();
  return step_ops(input.served, input.step, estimator_for("h100-sxm").gpu).value();
}

template <class Work>
Work work_named(const std::vector<StepOp>& ops, std::string_view name) {
  const auto op = std::ranges::find(ops, name, &StepOp::name);
  REQUIRE(op != ops.end());
  return std::get<Work>(op->work);
}

bool says(const Json& sentence, std::string_view part) { return mentions(sentence.get<std::string>(), part); }

TEST_CASE("A batch is one prefill and its median decode step, and each token count a step of its own") {
  CHECK(step_names("") ==
        Lines{"prefill of 16 prompts of 1,024 tokens", "decode of 16 sequences at 1,152 tokens"});
  CHECK(step_names("prompts=2x100,400 output_tokens=20") ==
        Lines{"prefill of 3 prompts of 600 tokens in all", "decode of 3 sequences at 210 tokens on average"});
  CHECK(step_names("prompts=500 batch=64 output_tokens=1") ==
        Lines{"prefill of 1 prompt of 500 tokens", "decode of 64 sequences at 501 tokens"});
  CHECK(step_names("batch=64 context=8192") ==
        Lines{"prefill of 2 prompts of 8,192 tokens", "decode of 64 sequences at 8,192 tokens"});
  CHECK(step_names("tokens=512,256") ==
        Lines{"decode of 256 sequences at 1,024 tokens", "prefill of 1 prompt of 512 tokens"});
  CHECK(step_names("tokens=512,4096 context=2048") ==
        Lines{"decode of 512 sequences at 2,048 tokens", "prefill of 2 prompts of 2,048 tokens"});
  CHECK(step_names("", {{"model_type", "bert"}, {"hidden_act", "gelu"}, {"max_position_embeddings", 512}}) ==
        Lines{"prefill of 16 prompts of 512 tokens"});
  CHECK(any_mentions(reading(served_config(), "context=70000").warnings, "the config allows 65,536"));
  CHECK(any_mentions(reading("8x64x64", "context=4096").warnings, "change nothing here"));
}

TEST_CASE("A batch that cannot be read is refused, with its field") {
  for (const char* prompts : {"1,024", "0", "8x", "-5", "1..8", ","})
    CHECK(served({{"prompts", prompts}})["field"] == "prompts");
  CHECK(served({{"prompts", "100001x8"}})["code"] == "limit_exceeded");
  CHECK(served({{"prompts", "1000x16000000"}})["code"] == "limit_exceeded");
  CHECK(served({{"kv_dtype", "int32"}})["field"] == "kv_dtype");
}

TEST_CASE("A step's operations come in the engine's order, with their counts") {
  std::string listed;
  for (const StepOp& op : ops_of("tp=2 tokens=8", {{"model_type", "qwen3"}, {"head_dim", 128}}))
    listed += fmt::format("{} {}, ", op.name, op.count);
  CHECK(
      listed ==
      "embedding 1, all_reduce 1, input_layernorm 4, qkv_proj 4, q_norm 4, k_norm 4, rotary 4, attention 4, "
      "o_proj 4, all_reduce 4, post_attention_layernorm 4, gate_up_proj 4, activation 4, down_proj 4, "
      "all_reduce 4, norm 1, lm_head 1, logits.all_gather 1, sampling 1, engine 1, ");

  const auto prefill = ops_of("tp=2 tokens=1100 context=100 kv_dtype=fp8");
  CHECK(work_named<Problem>(prefill, "lm_head").m == 11);
  CHECK(work_named<Collective>(prefill, "all_reduce").bytes == std::int64_t{1100} * 1024 * 2);
  CHECK(work_named<Elementwise>(prefill, "activation").read_bytes == 1100.0 * 4096 * 2);
  const auto attention = work_named<AttentionLayer>(prefill, "attention");
  CHECK(attention.batch == std::vector<Sequences>{{.count = 11, .q_len = 100, .kv_len = 100}});
  CHECK(std::pair(attention.heads, attention.kv_heads) == std::pair<std::int64_t, std::int64_t>(4, 1));
  CHECK(attention.kv_dtype == DType::fp8);
}

TEST_CASE("Latent attention is unabsorbed in prefill, and reads one wide key in decode") {
  const Json latent{{"model_type", "deepseek_v3"}, {"q_lora_rank", 384},     {"kv_lora_rank", 256},
                    {"qk_nope_head_dim", 64},      {"qk_rope_head_dim", 32}, {"v_head_dim", 48},
                    {"num_key_value_heads", 8}};
  const auto prefill = work_named<AttentionLayer>(ops_of("tokens=512", latent), "attention");
  CHECK(std::vector{prefill.kv_heads, prefill.head_dim, prefill.v_head_dim} ==
        std::vector<std::int64_t>{8, 96, 48});
  const auto decode = work_named<AttentionLayer>(ops_of("tokens=8", latent), "attention");
  CHECK(std::vector{decode.kv_heads, decode.head_dim, decode.v_head_dim} ==
        std::vector<std::int64_t>{1, 288, 256});
  CHECK(decode.latent);
}

TEST_CASE("Experts exchange tokens only between replicas") {
  const auto within = ops_of("tp=2 ep=2 tokens=8", sparse_changes());
  CHECK(std::ranges::count(within, "experts.dispatch", &StepOp::name) == 0);
  CHECK(work_named<ExpertGemm>(within, "experts").layer.tokens == 8);
  const auto between = ops_of("ep=4 tokens=8", sparse_changes());
  CHECK(work_named<ExpertGemm>(between, "experts").layer.tokens == 32);
  CHECK(work_named<Collective>(between, "experts.combine") ==
        Collective{CollectiveKind::all_gather, 4, 65536});
}

TEST_CASE("By default each layer runs on the kernel that its engine picks") {
  const auto family = [](std::string_view device, const MoeLayer& layer) {
    return default_expert_family(estimator_for(device).gpu, layer);
  };
  const MoeLayer block_fp8{.dtype = DType::fp8, .b_dtype = DType::fp8, .scales = Scales::block};
  CHECK(family("h100-sxm", block_fp8) == Family::triton);
  CHECK(family("b200", block_fp8) == Family::library);
  CHECK(family("a100-sxm-80", {.b_dtype = DType::int4, .scales = Scales::group}) == Family::library);
  CHECK(family("mi300x", {.engine = Engine::sglang}) == Family::library);

  const Json plan = served({{"family", nullptr}, {"tokens", 512}}, served_config(sparse_changes()));
  CHECK(plan["family"] == "library");
  CHECK_FALSE(plan["cover"]["configs"].empty());
  for (const Json& op : plan["steps"][0]["ops"]) {
    if (op["rank"].is_null()) continue;
    const Json ranking = Json::parse(ask_json(op["rank"]["request"].dump())).at("report");
    const Json& ranked = op["kind"] == "moe" ? ranking["default_rule"] : ranking["configs"][0];
    CHECK(op["predicted_us"] == ranked["predicted_us"]);
    CHECK(op["family"] == (op["kind"] == "moe" ? "triton" : "library"));
  }
}

TEST_CASE("The options of a cover choose Triton's configs, and leave the steps as the engines run them") {
  const auto asked = [](Json changes, const Json& model = sparse_changes()) {
    changes.update({{"family", nullptr}, {"tokens", 512}});
    return served(changes, served_config(model));
  };
  const Json plain = asked(Json::object());
  for (const Json& option : {Json{{"top", 1}}, Json{{"max_loss", "50%"}}, Json{{"names", "group_m=none"}}}) {
    const Json plan = asked(option);
    CHECK(plan["answer"] == plain["answer"]);
    CHECK((plan["steps"] == plain["steps"]));
    REQUIRE_FALSE(plan["cover"]["configs"].empty());
    if (option.contains("names")) CHECK(plan["cover"]["configs"][0]["group_m"] == 1);
  }
  const Json weight_only = asked({{"top", 1}, {"dtype", "w4a16"}}, Json::object());
  CHECK(weight_only["family"] == "library");
  CHECK(weight_only["cover"]["configs"].size() == 1);
}

TEST_CASE("Queries and keys have norms where the architecture or its config says so") {
  const auto has_norms = [](const Json& changes) {
    return std::ranges::count(ops_of("tokens=8", changes), "q_norm", &StepOp::name) > 0;
  };
  for (const char* type : {"qwen3_moe", "olmo2", "gemma3_text", "apertus"})
    CHECK(has_norms({{"model_type", type}}));
  CHECK_FALSE(has_norms({{"model_type", "qwen2"}}));
  for (const bool stated : {true, false})
    CHECK(has_norms({{"model_type", "glm4_moe"}, {"use_qk_norm", stated}}) == stated);
}

TEST_CASE("A step's sentences count all of an operation, and name the replicas") {
  const Json step =
      served({{"device", "l40s"}, {"tp", 8}, {"tokens", 4096}},
             served_config({{"num_hidden_layers", 1000}, {"intermediate_size", 65536}}))["steps"][0];
  double share = 0;
  for (const Json& op : step["ops"]) share += op["name"] == "all_reduce" ? op["share"].get<double>() : 0;
  CHECK(says(step["advice"][0], fmt::format("all_reduce, at {:.0f}%", 100 * share)));

  const Json shared = served({{"ep", 4}, {"tokens", 8}}, served_config(sparse_changes()));
  CHECK(says(shared["answer"], "On each of 4 replicas across 4 H100 SXM GPUs"));
  CHECK(says(shared["steps"][0]["answer"], "tokens per second on each replica"));
}

TEST_CASE("An outdated calibration of attention is a warning wherever it would have counted") {
  Profile profile = catalogue_profile("h100-sxm");
  profile.calibrations.push_back({.model_version = "00000000", .family = "attention library", .timings = 1});
  const Json stale = Json::parse(write_profile(profile));
  const auto warns = [](const Json& report) { return mentions(report.at("warnings").dump(), "is ignored"); };
  CHECK(warns(served({{"device", stale}, {"tokens", 8}})));
  CHECK(warns(served({{"compare", stale}, {"tokens", 8}})));
  CHECK(warns(served({{"command", "evaluate"}, {"device", stale}}, "m,n,k,time_us\n64,64,64,5\n")));
}

TEST_CASE("A step is the sum of its operations, and no total adds two steps") {
  const Json plan = served({{"tp", 2}, {"compare", "l40s"}}, served_config(sparse_changes()));
  REQUIRE(plan["steps"].size() == 2);
  std::map<std::string, double> shapes_us;
  std::map<std::string, double> shares;
  for (const Json& shape : plan["shapes"]) {
    shapes_us[shape["step"]] += shape["total_us"].get<double>();
    shares[shape["step"]] += shape["share"].get<double>();
  }
  for (const Json& step : plan["steps"]) {
    std::map<std::string, double> kinds_us;
    double total_us = 0;
    for (const Json& op : step["ops"]) {
      const double op_us = op["predicted_us"].get<double>() * op["count"].get<double>();
      kinds_us[op["kind"]] += op_us;
      total_us += op_us;
    }
    CHECK(step["predicted_us"].get<double>() == Catch::Approx(total_us));
    CHECK(step["tokens_per_s"].get<double>() == Catch::Approx(1e6 * step["tokens"].get<double>() / total_us));
    CHECK(step["split"].size() == 6);
    for (const Json& part : step["split"])
      CHECK(part["predicted_us"].get<double>() == Catch::Approx(kinds_us[part["kind"]]));
    CHECK(shapes_us[step["name"]] == Catch::Approx(kinds_us["gemm"] + kinds_us["moe"]));
    CHECK(shares[step["name"]] == Catch::Approx(1));
    CHECK(step["other"]["speedup"].get<double>() ==
          Catch::Approx(total_us / step["other"]["predicted_us"].get<double>()));
  }
  const Json& prefill = plan["steps"][0];
  CHECK(prefill["time_to_first_token_us"] == prefill["predicted_us"]);
  CHECK(plan["steps"][1]["time_per_output_token_us"] == plan["steps"][1]["predicted_us"]);
  CHECK(plan["totals"]["step"] == prefill["name"]);
  CHECK(plan["totals"]["predicted_us"].get<double>() == Catch::Approx(shapes_us[prefill["name"]]));
  CHECK(plan["comparison"]["predicted_us"].get<double>() == Catch::Approx(shapes_us[prefill["name"]]));
  CHECK(says(plan["comparison"]["answer"], "as slow in the decode"));
}

TEST_CASE("A table of a model's shapes keeps its steps apart, and so do the rows and the chart") {
  const Json plan = served();
  const std::string table = served({{"command", "workload_export"}, {"target", "csv"}})["files"][0]["text"];
  const Json again = served(Json::object(), table);
  CHECK(again["totals"]["predicted_us"] == plan["totals"]["predicted_us"]);
  CHECK(says(again["answer"], "in the decode of 16 sequences"));

  const Json filter{{"step", plan["steps"][1]["name"]}};
  const Json rows = served({{"command", "workload_rows"}, {"filter", filter}});
  CHECK(rows["count"] == 5);
  CHECK(rows["share"].get<double>() == Catch::Approx(1));
  CHECK(served({{"command", "workload_chart"}})["bars"].size() == 5);
  CHECK(served({{"command", "workload_rows"}, {"filter", {{"step", "lunch"}}}})["field"] == "filter.step");
}

TEST_CASE("A cover serves a short step as well as a long one") {
  const Json plan = served({{"family", "triton"}, {"tokens", "1,16384"}});
  double best_us = 0;
  double covered_us = 0;
  for (const Json& shape : plan["shapes"]) {
    if (shape["step"] != plan["steps"][0]["name"]) continue;
    best_us += shape["total_us"].get<double>();
    covered_us += shape["cover"]["predicted_us"].get<double>() * shape["calls"].get<double>();
  }
  CHECK(covered_us <= 1.1 * best_us);
}

TEST_CASE("A step that does not fit says so first, and which share would") {
  // Each token takes 4 layers x 2 heads x 256 x 2 bytes.
  const Json fitting = served({{"batch", 100}, {"context", 1000}})["steps"][1];
  CHECK(fitting["fits_memory"] == true);
  CHECK(fitting["memory"]["cache_bytes"] == 100 * 1000 * 4096);
  // At TP 2, vLLM leaves 68.0 GiB of an H100 for weights and the cache.
  CHECK(fitting["memory"]["usable_bytes"].get<double>() == Catch::Approx(73.1e9).epsilon(0.01));
  CHECK(
      served({{"batch", 100}, {"context", 1000}, {"kv_dtype", "fp8"}})["steps"][1]["memory"]["cache_bytes"] ==
      100 * 1000 * 2048);

  const Json crowded = served({{"batch", 500}, {"context", 60000}});
  CHECK(crowded["steps"][0]["fits_memory"] == true);
  CHECK(crowded["steps"][1]["fits_memory"] == false);
  CHECK(crowded["answer"].get<std::string>().starts_with(
      "The decode of 500 sequences at 60,000 tokens does not fit"));
  CHECK(crowded["steps"][1]["memory"]["fits_with"] == Json{{"tp", 2}, {"ep", 1}});
  // More GPUs hold copies of the two key heads.
  CHECK(served({{"batch", 2000}, {"context", 60000}})["steps"][1]["memory"]["fits_with"].is_null());

  // 174 GB of experts, whose three blocks of scales no four GPUs can slice.
  Json large = sparse_changes();
  large.merge_patch(
      Json::parse(R"({"num_local_experts": 1024, "intermediate_size": 384, "num_hidden_layers": 144,
    "quantization_config": {"quant_method": "fp8", "weight_block_size": [128, 128]}})"));
  const Json heavy = served({{"tokens", 1}}, served_config(large));
  CHECK(heavy["answer"].get<std::string>().starts_with("The model does not fit"));
  CHECK(says(heavy["answer"], "It would fit with --tp 4 --ep 4."));
}

TEST_CASE("Decode is drawn against its batch and its context, up to and past the end of memory") {
  const Json step = served({{"batch", 500}, {"context", 60000}})["steps"][1];
  CHECK(step["scaling"]["by_batch"]["memory_limit"] == step["memory"]["most_sequences"]);
  for (const auto& [name, key] : {std::pair("by_batch", "sequences"), {"by_context", "context"}}) {
    const Json& curve = step["scaling"][name];
    std::map<std::int64_t, double> times_us;
    for (const Json& point : curve["points"]) {
      CHECK(point["fits_memory"] == (point[key] <= curve["memory_limit"]));
      times_us[point[key]] = point["predicted_us"];
    }
    CHECK(times_us.contains(curve["memory_limit"]));
    CHECK(times_us.at(step[key]) == step["predicted_us"]);
    CHECK(times_us.rbegin()->second > 2 * times_us.begin()->second);
  }
}

TEST_CASE("Each GPU of a comparison runs the model in its own types") {
  const std::string fp8 = served_config({{"quantization_config", {{"quant_method", "fp8"}}}});
  const Json both = served({{"tokens", 8}, {"compare", "a100-sxm-80"}}, fp8);
  const Json alone = served({{"tokens", 8}, {"device", "a100-sxm-80"}}, fp8);
  CHECK(both["shapes"][0]["dtype"] == "fp8");
  CHECK(both["steps"][0]["other"]["predicted_us"] == alone["steps"][0]["predicted_us"]);
  CHECK(both["comparison"]["other_us"].get<double>() ==
        Catch::Approx(alone["totals"]["predicted_us"].get<double>()));
}

TEST_CASE("The headline names what has no model") {
  const Json hybrid{{"model_type", "qwen3_next"},
                    {"full_attention_interval", 2},
                    {"linear_num_key_heads", 4},
                    {"linear_num_value_heads", 8},
                    {"linear_key_head_dim", 32},
                    {"linear_value_head_dim", 32},
                    {"head_dim", 128}};
  const Json plan = served(Json::object(), served_config(hybrid));
  CHECK(says(plan["answer"], "leaving out gated delta net in prefill"));
  CHECK(plan["steps"][0]["left_out"].size() == 1);
  CHECK(plan["steps"][1]["left_out"].empty());
}

TEST_CASE("Several configs and other files each keep their own totals") {
  const Json files = Json::array({{{"name", "a.json"}, {"text", served_config()}},
                                  {{"name", "b.json"}, {"text", served_config()}},
                                  {{"name", "c.txt"}, {"text", "8x1536x1024\n"}}});
  const Json plan = served({{"text", nullptr}, {"files", files}, {"tokens", 8}});
  const Json alone = served({{"tokens", 8}});
  REQUIRE(plan["steps"].size() == 2);
  CHECK(plan["steps"][0]["name"] != plan["steps"][1]["name"]);
  CHECK(plan["steps"][1]["predicted_us"] == alone["steps"][0]["predicted_us"]);
  CHECK(plan["totals"]["step"].is_null());
  CHECK(plan["totals"]["predicted_us"] == served(Json::object(), "8x1536x1024\n")["totals"]["predicted_us"]);
  CHECK(says(plan["answer"], "File 2, b.json: "));
  CHECK(says(plan["answer"], "Apart from those, 1 shape takes"));
}

}  // namespace
}  // namespace rooftile::test
