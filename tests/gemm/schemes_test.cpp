// The names of quantisations, as requests give them.
#include "core/ops/schemes.hpp"

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>

#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"

namespace rooftile::test {
namespace {

// A small problem, which `library` takes in any type that the GPU has.
Json ask_small(const Json& changes) {
  Json request{{"device", "b200"}, {"m", 16}, {"n", 256}, {"k", 1024}, {"family", "library"}};
  request.merge_patch(changes);
  return ask(request);
}

// "bf16 int4 bf16 group/128z", or the error.
std::string meaning_of(const Json& changes) {
  const Json answer = ask_small(changes);
  if (answer.contains("error")) return answer["error"]["message"];
  const Json& problem = answer["report"]["problem"];
  const auto text = [&](const char* key) { return problem.at(key).get<std::string>(); };
  return fmt::format("{} {} {} {}{}{}", text("dtype"), text("b_dtype"), text("out_dtype"), text("scales"),
                     problem["group_size"].is_null() ? "" : "/" + problem["group_size"].dump(),
                     problem["zero_points"] == true ? "z" : "");
}

TEST_CASE("A quantisation's name gives both types, the scales and the output") {
  for (const auto& [name, meaning] : {std::pair("w4a16", "bf16 int4 bf16 group/128"),
                                      {"GPTQ", "bf16 int4 bf16 group/128"},
                                      {"int4_w4a16", "bf16 int4 bf16 group/128"},
                                      {"awq", "bf16 int4 bf16 group/128z"},
                                      {"w8a16", "bf16 int8 bf16 none"},
                                      {"w8a8", "int8 int8 bf16 none"},
                                      {"fp8_w8a8", "fp8 fp8 bf16 none"},
                                      {"fp8-block", "fp8 fp8 bf16 block/128"},
                                      {"mxfp8", "fp8 fp8 bf16 mx/32"},
                                      {"mxfp4", "fp4 fp4 bf16 mx/32"},
                                      {"NVFP4", "fp4 fp4 bf16 nvfp4/16"},
                                      {"NVFP4A16", "bf16 fp4 bf16 nvfp4/16"},
                                      {"int8", "int8 int8 int32 none"}})
    CHECK(meaning_of({{"dtype", name}}) == meaning);
  CHECK(meaning_of({{"dtype", "int8"}, {"scales", "block"}}) == "int8 int8 bf16 block/128");
  for (const Scheme scheme : all_of<Scheme>())
    CHECK(ask_small({{"dtype", name_of(scheme)}}).at("report").at("problem").at("scheme") == name_of(scheme));
}

TEST_CASE("A report's problem can be asked again") {
  for (const char* name : {"bf16", "awq", "nvfp4", "w8a8"}) {
    const Json problem = ask_small({{"dtype", name}}).at("report").at("problem");
    const Json again = ask_small(problem).at("report");
    CHECK(again.at("problem") == problem);
    CHECK(again.at("warnings").empty());
  }
}

TEST_CASE("Other options refine a name") {
  CHECK(meaning_of({{"dtype", "awq"}, {"device", "t4"}}) == "fp16 int4 fp16 group/128z");
  CHECK(meaning_of({{"dtype", "awq"}, {"out_dtype", "fp16"}}) == "fp16 int4 fp16 group/128z");
  CHECK(meaning_of({{"dtype", "fp16"}, {"b_dtype", "gptq"}, {"group_size", 32}}) ==
        "fp16 int4 fp16 group/32");
  CHECK(meaning_of({{"dtype", "awq"}, {"scales", "none"}}) == "bf16 int4 bf16 none");
  CHECK(meaning_of({{"dtype", "w8a16"}, {"group_size", 64}}) == "bf16 int8 bf16 group/64");
  CHECK(meaning_of({{"b_dtype", "nvfp4"}}) == "bf16 fp4 bf16 nvfp4/16");
  CHECK(meaning_of({{"dtype", "mxfp8"}, {"b_dtype", "mxfp4"}}) == "fp8 fp4 bf16 mx/32");
  CHECK(mentions(ask_small({{"dtype", "w4a16"}, {"scales", "none"}})["report"]["command"].get<std::string>(),
                 "--scales none"));
}

TEST_CASE("Names that are ambiguous or disagree are refused with the cause") {
  CHECK(mentions(meaning_of({{"dtype", "w4a4"}}), "nvfp4, mxfp4 or int4"));
  CHECK(mentions(meaning_of({{"dtype", "w3a16"}}), "awq"));
  CHECK(mentions(meaning_of({{"dtype", "nvfp4"}, {"scales", "mx"}}), "nvfp4 has nvfp4 scales"));
  CHECK(mentions(meaning_of({{"dtype", "mxfp8"}, {"b_dtype", "nvfp4"}}), "mxfp8 has mx scales"));
  CHECK(mentions(meaning_of({{"dtype", "awq"}, {"b_dtype", "int8"}}), "awq has int4 weights"));
  CHECK(mentions(meaning_of({{"dtype", "fp8"}, {"b_dtype", "awq"}}), "awq has 16-bit activations"));
  CHECK(mentions(meaning_of({{"dtype", "fp8"}, {"group_size", 128}}), "narrower than A"));
  CHECK(mentions(meaning_of({{"dtype", "nvfp4"}, {"group_size", 32}}), "cover 16 elements"));
  CHECK(mentions(meaning_of({{"dtype", "gptq"}, {"group_size", -1}}), "give none as the scales"));
  CHECK(mentions(meaning_of({{"dtype", "fp8"}, {"scales", "nvfp4"}}), "go with fp4 weights"));
  CHECK(mentions(meaning_of({{"dtype", "mxfp4"}, {"zero_points", true}}), "Zero points go with"));
  CHECK(mentions(meaning_of({{"dtype", "awq"}, {"quantises_a", true}}), "no kernel quantises it"));
  CHECK(mentions(meaning_of({{"dtype", "nvfp4"}, {"device", "h100-sxm"}}), "as in nvfp4_w4a16"));
  CHECK(mentions(meaning_of({{"dtype", "nvfp4"}, {"device", "mi355x"}}), "take no nvfp4 scales"));
}

TEST_CASE("NVFP4 goes to a family that has kernels for it") {
  const auto family = [](Json changes) {
    changes["family"] = nullptr;
    return ask_small(changes).at("report").at("family");
  };
  CHECK(family({{"dtype", "nvfp4"}}) == "cutlass3");
  CHECK(family({{"dtype", "nvfp4"}, {"triton_release", "3.6"}}) == "triton");
  CHECK(family({{"dtype", "nvfp4_w4a16"}}) == "library");
  CHECK(family({{"dtype", "awq"}}) == "triton");
}

TEST_CASE("A roofline and a bound count scales and zero points") {
  constexpr int kOthers = (16 * 1024 * 2) + (16 * 256 * 2);
  constexpr int kAwq = 256 * (512 + 16 + 4);
  CHECK(ask_small({{"dtype", "awq"}})["report"]["roofline"]["compulsory_bytes"] == kOthers + kAwq);
  const auto work = [](const char* dtype) {
    const Json request{{"command", "bound"}, {"device", "b200"}, {"shape", "16x256x1024"}, {"dtype", dtype}};
    return Json::parse(ask_json(request.dump())).at("report").at("work");
  };
  CHECK(work("awq")["bytes"] == kOthers + kAwq);
  CHECK(work("awq")["dtype"] == "bf16");
  CHECK(work("nvfp4")["bytes"] == ((16 + 256) * (512 + 64)) + (16 * 256 * 2));
  CHECK(work("nvfp4")["flops"] == 2 * 16 * 256 * 1024);
}

TEST_CASE("Exports hold the quantisation's own types") {
  const auto exported = [](const char* target, const char* device, const char* dtype) {
    return ask_small({{"command", "export"},
                      {"target", target},
                      {"device", device},
                      {"dtype", dtype},
                      {"family", nullptr},
                      {"top", 1}})
        .dump();
  };
  for (const char* device : {"b200", "rtx5090"}) {
    const std::string nvfp4 = exported("cutlass", device, "nvfp4");
    CHECK(mentions(nvfp4, "cutlass::nv_float4_t<cutlass::float_e2m1_t>"));
    CHECK(mentions(nvfp4, "gemm_ue4m3xe2m1_ue4m3xe2m1_f32"));
    CHECK(mentions(exported("cutlass", device, "mxfp4"), "cutlass::mx_float4_t"));
  }
  CHECK(mentions(exported("cutlass", "b200", "nvfp4"), "SmNvf4Sm100"));
  const std::string awq = exported("cutlass", "h100-sxm", "awq");
  CHECK(mentions(awq, "cute::tuple<cutlass::int4b_t, cutlass::bfloat16_t, cutlass::bfloat16_t>"));
  CHECK(mentions(awq, "_sclzr_"));
  CHECK(mentions(exported("triton-bench", "l40s", "awq"), "zero_points=True"));
  CHECK(mentions(exported("triton-bench", "b200", "nvfp4"), "group_size=16,"));
}

}  // namespace
}  // namespace rooftile::test
