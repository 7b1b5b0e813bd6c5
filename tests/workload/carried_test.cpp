// What a link carries in place of a workload's files.
#include "core/commands/workload/carried.hpp"

#include "tests/support/files.hpp"
#include "tests/workload/planning.hpp"

namespace rooftile::test {
namespace {

Json carrying(const Json& request) {
  Json asked = request;
  asked["command"] = "workload_carried";
  return Json::parse(ask_json(asked.dump()));
}

Json carried_by(const Json& request) {
  const Json answer = carrying(request);
  if (answer.contains("error")) FAIL(answer["error"].dump());
  return Json::parse(answer["report"]["carried"].get<std::string>());
}

// The report, without what says where its shapes were read.
Json plan_from(Json request, const Json& files) {
  request["command"] = "workload";
  request["files"] = files;
  const Json report = Json::parse(ask_json(request.dump())).at("report");
  Json plan;
  for (const char* key : {"answer", "steps", "tuning", "shapes", "worklist"}) plan[key] = report.at(key);
  for (const char* list : {"shapes", "worklist"}) {
    for (Json& shape : plan[list]) shape["file"] = shape["line"] = nullptr;
  }
  return plan;
}

Json request_with(const std::vector<std::pair<std::string, std::string>>& files, Json options = {}) {
  options.emplace("device", "h100-sxm");
  options["family"] = "library";
  for (const auto& [name, text] : files) options["files"].push_back({{"name", name}, {"text", text}});
  return options;
}

// Returns the carried files.
Json check_same_plan(const Json& request) {
  Json carried = carried_by(request);
  CHECK(Json::diff(plan_from(request, carried), plan_from(request, request["files"])).dump() == "[]");
  return carried;
}

const Json kCarriedModel{{"_name_or_path", "/home/ada/secret-run"},
                         {"model_type", "qwen3_moe"},
                         {"hidden_size", 1024},
                         {"intermediate_size", 2048},
                         {"moe_intermediate_size", 256},
                         {"num_experts", 128},
                         {"num_experts_per_tok", 2},
                         {"num_hidden_layers", 60},
                         {"num_attention_heads", 8},
                         {"vocab_size", 32000},
                         {"trained_on", "/home/ada/mail"},
                         {"eos_token_id", 2}};

TEST_CASE("merged shapes are carried whole, and no option is applied to them twice") {
  const std::string table =
      "m,n,k,dtype,calls,name,time_us\n64,128,256,,2,=a,10.1\n64,128,256,,5,b,13.7\n"
      "32,4096,512,w4a16,1,,\n8,8,8,f6,1,,\n96,512,512,nvfp4,3,,\n96,512,512,fp8,3,,\n";
  const Json request =
      request_with({{"gemms.csv", table}},
                   {{"column_major", true}, {"dtype", "fp16"}, {"quantises_a", true}, {"copies", 3}});
  const Json carried = check_same_plan(request);
  REQUIRE(carried.size() == 1);
  CHECK(any_mentions(reading(carried[0]["text"]).warnings, "leave out 1 record"));
}

TEST_CASE("carried times are compared on the GPU that their file names, and on no other") {
  const std::string trace = R"({"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "NVIDIA H200"}],
    "traceEvents": [{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "ts": 0, "dur": 9, "pid": 1, "tid": 1,
      "args": {"External id": 1, "Input Dims": [[64, 256], [256, 128]], "Input type": ["c10::Half", "c10::Half"]}},
     {"ph": "X", "cat": "kernel", "name": "gemm", "ts": 5, "dur": 900, "args": {"External id": 1, "device": 0}}]})";
  const std::string text = check_same_plan(request_with({{"trace.json", trace}}))[0]["text"];
  CHECK(reading(text, "", "h200").shapes[0].measured.value().comparable);
  CHECK_FALSE(reading(text, "", "l4").shapes[0].measured.value().comparable);
}

TEST_CASE("a model is carried without its paths, and with a quantisation of any length") {
  std::string layers;
  for (int name = 0; name < 60 * 128 * 3; ++name) {
    layers += fmt::format(R"({}"model.layers.{}.mlp.experts.{}.{}_proj": {{"quant_algo": "NVFP4"}})",
                          name > 0 ? "," : "", name / (128 * 3), name / 3 % 128,
                          std::array{"gate", "up", "down"}.at(name % 3));
  }
  const Json carried = check_same_plan(request_with(
      {{"/home/ada/config.json", kCarriedModel.dump()},
       {"/home/ada/hf_quant_config.json",
        R"({"quantization": {"quant_algo": "MIXED_PRECISION", "quantized_layers": {)" + layers + "}}}"}},
      {{"device", "b200"}, {"tokens", 16}}));
  CHECK(carried.size() == 2);
  CHECK(carried.dump().size() < 20'000);
  CHECK_FALSE(mentions(carried.dump(), "/ada/"));
  CHECK_FALSE(mentions(carried.dump(), "token_id"));
}

TEST_CASE("a cut config keeps its warnings, its towers and the places of its layers") {
  Json config{{"model_type", "some_vlm"}, {"text_config", kCarriedModel}};
  config["text_config"]["num_secret_heads"] = 12;
  config["text_config"]["block_configs"] = Json::parse(R"([{"note": "a"}, {"num_experts": 64}])");
  config["vision_config"] = {{"_name_or_path", "/home/ada/eyes"}, {"depth", 4}};
  const WorkloadInput whole = reading(config.dump());
  const std::string text = whole.files[0].cut.config;
  const WorkloadInput cut = reading(text);
  CHECK(any_mentions(cut.warnings, "num_secret_heads"));
  CHECK(cut.warnings == whole.warnings);
  CHECK(cut.notes == whole.notes);
  CHECK((*cut.steps[0].served.model == *whole.steps[0].served.model));
  CHECK_FALSE(mentions(text, "/ada/"));
}

TEST_CASE("every sample model can be carried") {
  for (const auto& entry : std::filesystem::directory_iterator(shared_path("samples/hf_config"))) {
    CAPTURE(entry.path());
    const WorkloadInput input = reading(read_file(entry.path()));
    CHECK(carry_workload({}, workload_query("h100-sxm", ""), input));
    CHECK(reading(input.files[0].cut.config).warnings == input.warnings);
  }
}

TEST_CASE("a log is carried beside a model, and the experts' rows of a CSV keep their layer") {
  Json request = request_with({{"list.txt", "16x1024x1024\n5x6x7\n"}, {"config.json", kCarriedModel.dump()}},
                              {{"tokens", 16}, {"tp", 2}, {"ep", 2}});
  CHECK(check_same_plan(request).size() == 2);
  request.update({{"command", "workload_export"}, {"target", "csv"}});
  const std::string csv = Json::parse(ask_json(request.dump()))["report"]["files"][0]["text"];
  CHECK(mentions(check_same_plan(request_with({{"plan.csv", csv}})).dump(), "top_k"));
}

TEST_CASE("a workload that no link can hold is refused, with the limit") {
  std::string table = "m,n,k,name\n";
  for (int m = 1; m <= 1100; ++m) table += fmt::format("{},64,64,{}\n", m, std::string(1000, 'x'));
  const std::string message = carrying(request_with({{"gemms.csv", table}}))["error"]["message"];
  CHECK(mentions(message, "at most 1 MiB, which is too little for 1,100 shapes"));
}

TEST_CASE("merged shapes that are damaged or newer are refused whole") {
  for (const auto& [text, cause] :
       {std::pair(R"({"rooftile_shapes": 2})", "newer"),
        {R"({"rooftile_shapes": 1, "shapes": [{"m": 1, "n": 1, "k": 1}]})", "shapes[0].kind"},
        {R"({"rooftile_shapes": 1, "steps": []})", "not a known field"}}) {
    const auto input = try_reading(text);
    REQUIRE_FALSE(input);
    CHECK(mentions(input.error().message, cause));
  }
}

}  // namespace
}  // namespace rooftile::test
