#include <fmt/format.h>

#include <tuple>

#include "core/commands/answer.hpp"
#include "core/importers/profilers/torch_gemms.hpp"
#include "core/importers/profilers/torch_trace.hpp"
#include "tests/profilers/importing.hpp"

namespace rooftile::test {
namespace {

const std::string kTrace =
    R"({"deviceProperties": [{"id": 0, "name": "NVIDIA L4", "computeMajor": 8, "computeMinor": 9}],
"traceEvents": [
{"ph": "X", "cat": "cpu_op", "name": "aten::linear", "pid": 1, "tid": 1, "ts": 10, "dur": 30,
 "args": {"External id": 1, "Input Dims": [[2, 8, 64], [32, 64], [32]]}},
{"ph": "X", "cat": "cpu_op", "name": "aten::addmm", "pid": 1, "tid": 1, "ts": 15, "dur": 20,
 "args": {"External id": 2, "Input Dims": [[32], [16, 64], [64, 32], [], []], "Input Strides": [[1], [64, 1], [1, 64]],
          "Input type": ["c10::Half", "c10::Half", "c10::Half", "Scalar", "Scalar"]}},
{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 1, "tid": 1, "ts": 20, "dur": 2, "args": {"correlation": 7}},
{"ph": "X", "cat": "kernel", "name": "gemm\u00b5 \"}\\", "pid": 0, "tid": 7, "ts": 50, "dur": 4.5,
 "args": {"device": 0, "correlation": 7, "grid": [2, 1, 1], "block": [128, 1, 1], "blocks per SM": inf}},
{"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy DtoH", "pid": 0, "tid": 7, "ts": 55, "dur": 1, "args": {"device": 0}},
{"ph": "X", "cat": "Kernel", "name": "relu", "pid": 0, "tid": "stream 7", "ts": 58, "dur": 2, "args": {}},
], "distributedInfo": {"rank": 3}}
)";

Result<TorchTrace> trace_of(const std::string& text) {
  return TextSource::open(memory_source(text)).and_then([](TextSource source) {
    return read_torch_trace(source);
  });
}

TEST_CASE("a trace gives each GEMM once, with the kernel that it launched") {
  const auto trace = trace_of(kTrace);
  REQUIRE(trace.has_value());
  REQUIRE(trace->gemms.size() == 1);
  CHECK(trace->gemms[0].line == 5);
  CHECK(trace->gemms[0].problem.value_or(Problem{}) == make_problem(16, 32, 64, DType::fp16));

  const Capture capture = capture_of(kTrace);
  REQUIRE(capture.kernels.size() == 2);
  CHECK(capture.kernels[0].name == "gemm\u00b5 \"}\\");
  CHECK(capture.kernels[0].gemm == GemmCall{.m = 16, .n = 32, .k = 64, .dtype = DType::fp16});
  CHECK(!capture.kernels[1].gemm);
  CHECK_THAT(capture.kernels[1].gaps_s.value_or(0), about(2e-6));
  CHECK(capture.gpus[0].key == "rank 3 device 0");
  CHECK(capture.gpus[0].arch == "sm_89");
}

TEST_CASE("a trace that is cut anywhere gives its whole events and a warning") {
  const std::size_t first = kTrace.find("inf}}") + 5;
  const std::size_t second = kTrace.find("{}}") + 3;
  for (std::size_t size = 1; size + 2 < kTrace.size(); size += 3) {
    const auto trace = trace_of(kTrace.substr(0, size));
    REQUIRE(trace.has_value());
    CHECK(trace->kernels.size() == (size >= first ? 1U : 0U) + (size >= second ? 1U : 0U));
    CHECK(trace->warnings.size() == 1);
  }
  CHECK(warns(capture_of(kTrace.substr(0, first - 1)), "cut off after 3 whole events"));
}

TEST_CASE("events may straddle the pieces in which a trace is read") {
  std::string text =
      fmt::format(R"({{"metadata": "{}", "traceEvents": [)", std::string(3 * kOpeningBytes, 'x'));
  for (int i = 0; i < 2000; ++i)
    text +=
        fmt::format(R"({}{{"ph":"X","cat":"kernel","name":"k","ts":{},"dur":2}})", i > 0 ? "," : "", 3 * i);
  const auto trace = trace_of(text + "]}");
  REQUIRE(trace.has_value());
  CHECK(trace->kernels.size() == 2000);
  CHECK(trace->warnings.empty());
}

TEST_CASE("a trace that is damaged, too deep or without kernels is refused") {
  CHECK(fails_with(trace_of(replaced(kTrace, "\"ts\": 20", "ts 20")), "Line 8: The JSON is damaged"));
  CHECK(fails_with(trace_of("{\"traceEvents\": " + std::string(100, '[')), "deeper"));
  CHECK(fails_with(import_text(R"({"traceEvents": []})"), "ProfilerActivity.CUDA"));
}

TEST_CASE("a damaged event is left out with a warning that names its line") {
  for (const auto& [from, to, why] :
       {std::tuple(R"("ts": 50, )", "", "Its start"),
        {R"("ts": 50)", R"("ts": "soon")", "Its start"},
        {R"("dur": 4.5)", R"("dur": -4.5)", "Its duration"},
        {R"("dur": 4.5)", R"("dur": nan)", "Its duration"},
        {R"("name": "gemm)", R"("nmae": "gemm)", "A kernel needs"},
        {R"("X", "cat": "kernel")", R"("B", "cat": "kernel")", "It ran on the GPU"},
        {R"("cat": "kernel")", R"("cat": "kernal")", "It looks like a kernel"},
        {R"("cat": "kernel")", R"("cat": "KERNEL ")", "It looks like a kernel"}}) {
    CAPTURE(to);
    const Capture capture = capture_of(replaced(kTrace, from, to));
    REQUIRE(capture.kernels.size() == 1);
    CHECK(capture.kernels[0].name == "relu");
    CHECK(warns(capture, fmt::format("1 event left out (line 9). {}", why)));
  }
  CHECK(warns(capture_of(replaced(kTrace, "Events\": [", "Events\": [7,")), "(line 2). An event must be"));
  CHECK(warns(capture_of(replaced(kTrace, "[64, 32]", "[65, 32]")), "left without a shape (line 5)"));
  CHECK(warns(capture_of(replaced(kTrace, "cpu_op", "cpu op")), "2 events left out (lines 3 and 5)"));
  CHECK(capture_of(replaced(kTrace, "gpu_memcpy", "cuda_sync")).warnings.empty());
}

TEST_CASE("operators become row-major problems") {
  const auto read = [](std::string_view name, std::string_view dims_strides_types) {
    const ParsedJson json = parse_json_documents(dims_strides_types);
    return operator_problem(name, {json.documents().at(0), json.documents().at(1), json.documents().at(2)});
  };
  CHECK(read("aten::linear", "[[2,8,64],[32,64],[]]") == make_problem(16, 32, 64, DType::bf16));
  CHECK(read("aten::mm", "[[8,4],[4,2]] [[1,8],[2,1]]").value().layout == Layout::cr);
  CHECK(read("aten::matmul", "[[2,3,8,4],[2,3,4,5]]").value().batch == 6);
  CHECK(read("aten::_grouped_mm", "[[64,16],[4,16,32]]").value().groups == 4);
  CHECK(read("aten::_scaled_mm", R"([[16,32],[32,16]] [] ["c10::Float8_e4m3fnuz","c10::Float8_e5m2"])")
            .value()
            .dtype == DType::fp8);
  CHECK(fails_with(read("aten::mm", ""), "record_shapes=True"));
  CHECK(fails_with(read("aten::mm", "[[8,4],[5,2]]"), "inner dimensions"));
}

TEST_CASE("a trace may hold what profilers write and JSON forbids, wherever its pieces end") {
  const std::string event =
      "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"C:\\users\\\\k\t\\u00b5\n\",\"ts\":1,\"dur\":2,\"args\":"
      "{\"a\": -nan, \"b\": inf, \"c\": null}},";
  std::string text = "[";
  const std::size_t events = (3 * kOpeningBytes) / event.size();
  for (std::size_t i = 0; i < events; ++i) text += event;
  const TorchTrace trace = trace_of(text + "]").value();
  CHECK(trace.kernels.size() == events);
  CHECK(trace.kernel_names == std::vector<std::string>{"C:/users\\k \u00b5 "});
}

TEST_CASE("what follows a trace is not dropped in silence") {
  CHECK(trace_of(kTrace + std::string(200'000, ' ')).value().warnings.empty());
  const TorchTrace joined = trace_of(kTrace + kTrace).value();
  CHECK(joined.gemms.size() == 1);
  REQUIRE(joined.warnings.size() == 1);
  CHECK(mentions(joined.warnings[0], "More text follows the trace"));
}

TEST_CASE("a request to recognise says what a file is for") {
  const auto answer = [](const std::string& text) {
    return answer_json_with_files(R"({"command":"recognise"})", std::vector{memory_file("f", text)});
  };
  CHECK(mentions(answer(kTrace), R"("kind":"profiler")"));
  CHECK(mentions(answer("m,n,k,block_m,time_us\n1,2,3,4,5\n"), R"("kind":"timings")"));
  CHECK(mentions(answer(R"({"schema_version": 1, "device": {}})"), R"("kind":"profile")"));
  CHECK(mentions(answer(R"({"layers": [{"out_channels": 8}]})"), R"("kind":"network")"));
  CHECK(mentions(answer("Dear diary"), "unknown_format"));
}

}  // namespace
}  // namespace rooftile::test
