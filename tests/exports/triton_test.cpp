// The `triton` and `triton-bench` targets. tests/compilers runs what they write.
#include "tests/exports/exporting.hpp"

namespace rooftile::test {
namespace {

Exporting pinned(ExportTarget target, std::string_view device) {
  Exporting desc(target, device);
  desc.pin("64x128x32 stages=2 warps=4 group_m=8 split_k=1");
  return desc;
}

// Two tiles cannot fill a GPU, so splitting K wins.
Exporting deep(ExportTarget target) { return {target, "a100-sxm-80", 16, 32, 65536}; }

bool splits(const Config& config) { return config.split_k > 1; }

TEST_CASE("a Triton config reads as the tutorial's do") {
  CHECK_THAT(
      pinned(ExportTarget::triton, "h100-sxm").text(),
      ContainsSubstring("\nconfigs = [\n    triton.Config({\"BLOCK_SIZE_M\": 64, \"BLOCK_SIZE_N\": 128, "
                        "\"BLOCK_SIZE_K\": 32, \"GROUP_SIZE_M\": 8}, num_stages=2, num_warps=4),  # about "));
}

TEST_CASE("a Triton config takes the user's names") {
  Exporting desc = pinned(ExportTarget::triton, "h100-sxm");
  desc.options.names = parse_parameter_names("BM, BN, BK, split_k=SK").value();
  CHECK_THAT(desc.text(),
             ContainsSubstring(R"({"BM": 64, "BN": 128, "BK": 32, "GROUP_SIZE_M": 8, "SK": 1})"));
  CHECK_THAT(desc.result().notes.back(), ContainsSubstring("also set GROUP_SIZE_M"));

  desc.options.names = parse_parameter_names("BM, BN, BK, GM").value();
  CHECK(desc.result().notes.empty());
}

TEST_CASE("a kernel with no tile order is ranked as walking by rows") {
  Exporting desc(ExportTarget::triton, "l40s");
  desc.options.names = parse_parameter_names("group_m=none").value();
  CHECK_THAT(desc.text(), !ContainsSubstring("GROUP"));
  for (const Config& config : desc.result().configs) CHECK(config.group_m == 1);
}

TEST_CASE("split-K configs are exported on request, by a pin, or once their parameter has a name") {
  const Exporting plain = deep(ExportTarget::triton);
  CHECK(std::ranges::none_of(plain.result().configs, splits));
  CHECK_THAT(plain.text(), !ContainsSubstring("SPLIT"));
  CHECK_THAT(plain.result().notes.back(), ContainsSubstring("add --split-k"));

  Exporting asked = plain;
  asked.request.split_k = true;
  CHECK(splits(asked.result().configs.front()));
  CHECK_THAT(asked.result().notes.back(), ContainsSubstring("reset_to_zero"));

  Exporting named = plain;
  named.options.names = parse_parameter_names("SPLIT_K").value();
  CHECK(named.text() == asked.text());

  Exporting by_pin = plain;
  by_pin.pin("split_k=4");
  CHECK_THAT(by_pin.text(), ContainsSubstring("\"SPLIT_K\": 4"));
  by_pin.options.names = parse_parameter_names("split_k=none").value();
  CHECK_THAT(by_pin.error().message, ContainsSubstring("split_k=SPLIT_K"));
}

TEST_CASE("AMD's options appear where the GPU takes them") {
  CHECK_THAT(pinned(ExportTarget::triton, "mi300x").text(),
             ContainsSubstring(R"("waves_per_eu": 0, "matrix_instr_nonkdim": 16, "kpack": 2})") &&
                 ContainsSubstring(R"("matrix_instr_nonkdim": 0, "kpack": 2})"));
  CHECK_THAT(pinned(ExportTarget::triton, "mi355x").text(),
             ContainsSubstring("matrix_instr_nonkdim") && !ContainsSubstring("kpack"));
  CHECK_THAT(pinned(ExportTarget::triton, "rx7900xtx").text(), ContainsSubstring(R"(8, "waves_per_eu": 0})"));

  Exporting shallow(ExportTarget::triton, "mi300x");
  shallow.pin("block_k=16");
  CHECK_THAT(shallow.text(), !ContainsSubstring("\"kpack\": 2"));
}

TEST_CASE("parameter names are read by key or by position") {
  const ParameterNames names = parse_parameter_names(" BLOCK_K = TK ,block_m=TM,").value();
  CHECK(names.block_m == "TM");
  CHECK(names.block_n == "BLOCK_SIZE_N");
  CHECK(names.block_k == "TK");
  const ParameterNames bare = parse_parameter_names("a,b,c,,e").value();
  CHECK(bare.group_m.empty());
  CHECK(bare.split_k == "e");
}

TEST_CASE("a usual name goes to its own parameter, wherever it stands") {
  const auto read = [](std::string_view text) {
    const ParameterNames names = parse_parameter_names(text).value();
    return std::vector{names.block_m, names.block_n, names.block_k, names.group_m, names.split_k};
  };
  using Names = std::vector<std::string>;
  CHECK(read("SK") == Names{"BLOCK_SIZE_M", "BLOCK_SIZE_N", "BLOCK_SIZE_K", "GROUP_SIZE_M", "SK"});
  CHECK(read("BLOCK_N,BLOCK_M") == Names{"BLOCK_M", "BLOCK_N", "BLOCK_SIZE_K", "GROUP_SIZE_M", "SPLIT_K"});
  CHECK(read("SK,X,Y,GM,Z") == Names{"X", "Y", "Z", "GM", "SK"});
  CHECK(read("block_m=BN,block_n=BM")[0] == "BN");
}

TEST_CASE("a name that a kernel could not have is refused") {
  for (const auto* text :
       {"block_m=1M", "block_m=B M", "block_m=a\"b", "block_m=é", "block_m=", "block_m=lambda",
        "split_k=num_warps", "X,X", "BM,BLOCK_M", "BM,stages", "stages=S", "tile=T", "a,b,c,d,e,f"}) {
    CAPTURE(text);
    const auto names = parse_parameter_names(text);
    REQUIRE_FALSE(names);
    CHECK(names.error().field == "names");
  }
  Exporting desc(ExportTarget::triton, "h100-sxm");
  desc.options.names.block_n = "two words";
  CHECK(desc.error().field == "names");
}

TEST_CASE("the benchmark's plan is the problem as given") {
  Exporting desc = pinned(ExportTarget::triton_bench, "mi300x");
  desc.request.problem.batch = 3;
  desc.request.problem.layout = Layout::cr;
  desc.request.problem.b_dtype = DType::int8;
  desc.request.problem.accumulate = true;
  desc.options.tokens = {128, 16};
  const std::string text = desc.text();
  for (const auto* part : {"ARCH = \"gfx942\"\n", "batch=3,", "layout=\"cr\",", "b_dtype=\"int8\",",
                           "accumulate=True,", "M_VALUES = [16, 128]\n",
                           "Config(64, 128, 32, stages=2, warps=4, split_k=1, group_m=8, waves_per_eu=0"}) {
    CHECK_THAT(text, ContainsSubstring(part));
  }
  CHECK(text.find("\nCONFIGS = ") == text.rfind("\nCONFIGS = "));
}

TEST_CASE("the benchmark holds the package's modules, and imports none of them") {
  const std::string text = pinned(ExportTarget::triton_bench, "h100-sxm").text();
  CHECK_THAT(text, ContainsSubstring("\ndef matmul(") && ContainsSubstring("\nclass Timer:"));
  CHECK_THAT(text, !ContainsSubstring("from rooftile") && !ContainsSubstring("import rooftile"));
}

TEST_CASE("the benchmark times split-K configs on request") {
  Exporting desc = deep(ExportTarget::triton_bench);
  CHECK(std::ranges::none_of(desc.result().configs, splits));
  desc.request.split_k = true;
  CHECK(std::ranges::any_of(desc.result().configs, splits));
}

TEST_CASE("the benchmark refuses what its kernel cannot express") {
  Exporting desc(ExportTarget::triton_bench, "b200");
  desc.request.problem = make_problem(256, 256, 1024, DType::fp8);
  CHECK(desc.fault_after([](RankRequest& request) { request.problem.b_dtype = DType::fp4; }) == "b_dtype");
  CHECK(desc.fault_after([](RankRequest& request) { request.problem.b_dtype = DType::int8; }) == "b_dtype");
  CHECK(desc.fault_after([](RankRequest& request) { request.problem.out_dtype = DType::int8; }) ==
        "out_dtype");
  CHECK(desc.fault_after([](RankRequest& request) { request.problem.dtype = DType::fp4; }) == "dtype");
  CHECK(desc.fault_after([](RankRequest& request) {
    request.problem = make_problem(256, 256, 1024, DType::bf16);
    request.problem.scales = Scales::mx;
  }) == "scales");
  CHECK(desc.fault_after([](RankRequest& request) { request.kernel.form = KernelForm::persistent; }) ==
        "form");
  desc.pin("block_k=256");
  CHECK(desc.fault_after([](RankRequest& request) { request.problem.scales = Scales::block; }) == "pins");
}

}  // namespace
}  // namespace rooftile::test
