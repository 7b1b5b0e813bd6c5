// A script that checks and times the short list on the user's GPU: data/templates/triton_bench.py, with its
// plan filled in. The build has put the modules of python/rooftile/bench in place of its imports.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/embedded.hpp"
#include "core/ops/gemm/exports/triton.hpp"
#include "core/ops/gemm/exports/writers.hpp"

namespace rooftile {
namespace {

// The template's plan lies between these lines.
constexpr std::string_view kPlanStart = "# The plan.\n";
constexpr std::string_view kPlanEnd = "# End of the plan.\n";

std::string problem_text(const Problem& problem) {
  return fmt::format(
      R"(Problem(
    n={},
    k={},
    batch={},
    groups={},
    dtype="{}",
    b_dtype="{}",
    acc_dtype="{}",
    out_dtype="{}",
    layout="{}",
    scales="{}",
    group_size={},
    zero_points={},
    accumulate={},
))",
      problem.n, problem.k, problem.batch, problem.groups, name_of(problem.dtype), name_of(problem.b_dtype),
      name_of(problem.acc_dtype), name_of(problem.out_dtype), name_of(problem.layout),
      name_of(problem.scales), problem.scales.any() ? problem.scales.b.group_k : kScaleBlock,
      problem.scales.b.zero_point_bits > 0 ? "True" : "False", problem.accumulate ? "True" : "False");
}

std::string config_lines(const GemmDesc& desc, const ChosenConfig& chosen) {
  const Config& config = chosen.config;
  std::string extras;
  for (const Keyword& option : amd_options(desc, config))
    extras += fmt::format(", {}={}", option.name, option.value);
  if (config.instruction != Instruction{}) {
    extras += fmt::format(", instruction=\"{}\"", parameter_text(config, Parameter::instruction));
  }
  return fmt::format("    # {}\n    Config({}, {}, {}, stages={}, warps={}, split_k={}, group_m={}{}),\n",
                     chosen.remark, config.block_m, config.block_n, config.block_k, config.stages,
                     config.warps, config.split_k, config.group_m, extras);
}

std::string plan_text(const ExportInput& input) {
  std::vector<std::int64_t> tokens;
  if (!input.by_tokens.empty()) {
    for (const TokenEntry& entry : input.by_tokens) tokens.push_back(entry.tokens);
  } else {
    tokens = input.options.tokens;
  }
  if (tokens.empty()) tokens.push_back(input.desc.problem.m);
  std::string text =
      fmt::format("ARCH = \"{}\"\nTRITON_RELEASE = \"{}\"\nPROBLEM = {}\nM_VALUES = [{}]\nCONFIGS = [\n",
                  input.desc.gpu.arch.name, release_text(input.desc.kernel.triton_release),
                  problem_text(input.desc.problem), fmt::join(tokens, ", "));
  for (const ChosenConfig& chosen : input.configs) text += config_lines(input.desc, chosen);
  return text + "]  # fmt: skip\n";
}

}  // namespace

Result<void> prepare_triton_bench(const RankRequest& request) {
  const Problem& problem = request.problem;
  const auto refuse = [](const char* field, std::string_view what) {
    return fail(
        ErrorCode::bad_input, field,
        fmt::format("The benchmark script's kernel {}, or export for triton and time your own kernel.",
                    what));
  };
  const int a_bits = bits_of(problem.dtype);
  const int b_bits = bits_of(problem.b_dtype);
  if (problem.scales.is_microscaled()) {
    if (b_bits > 8) {
      return refuse("scales", fmt::format("applies {} scales only to fp8 and fp4 weights. Use one of those",
                                          name_of(problem.scales)));
    }
  } else if (a_bits < 8) {
    return refuse("dtype", "takes a 4-bit A only with mx or nvfp4 scales. Use mxfp4 or nvfp4");
  } else if (b_bits < 8 && (problem.b_dtype != DType::int4 || a_bits > 16)) {
    return refuse(
        "b_dtype",
        "unpacks int4 weights under 8- or 16-bit activations, and fp4 only with mx or nvfp4 scales. "
        "Use one of those");
  }
  if (std::min(a_bits, b_bits) < 8 && problem.k % 2 != 0)
    return refuse("k", "packs two values to a byte along k. Use an even k");
  if (problem.dtype != problem.b_dtype && a_bits == 8 && b_bits == 8)
    return refuse("b_dtype", "does not multiply fp8 by int8. Use one type for both");
  if (request.kernel.form != KernelForm::plain) return refuse("form", "is a plain one. Use the plain form");
  // Its random operands give sums that these outputs would overflow or truncate.
  const bool whole_sums = is_integer(problem.math_dtype()) && !problem.scales.any();
  const bool large_values = is_integer(problem.dtype) || is_integer(problem.b_dtype) || b_bits < 8;
  const bool writable = bits_of(problem.out_dtype) >= 16 ? whole_sums || !is_integer(problem.out_dtype)
                                                         : problem.out_dtype == DType::fp8 && !large_values;
  if (!writable) {
    return refuse("out_dtype",
                  fmt::format("does not write these products as {}. Use a bf16, fp16 or fp32 output",
                              name_of(problem.out_dtype)));
  }
  return check_scale_depth(request);
}

Result<ExportFiles> write_triton_bench(const ExportInput& input) {
  const std::string_view script = embedded_text("templates/triton_bench.py");
  const std::string text = fmt::format("{}{}{}{}", provenance_comment(input, "#"),
                                       script.substr(0, script.find(kPlanStart) + kPlanStart.size()),
                                       plan_text(input), script.substr(script.find(kPlanEnd)));
  ExportFiles result{.files = {{.name = "triton_bench.py", .text = text}}};
  result.notes.emplace_back(
      "Run the script on the GPU, with PyTorch and Triton installed. It writes timings.csv, which `rooftile "
      "evaluate` and `rooftile calibrate` read.");
  if (input.desc.problem.quantises_a || input.desc.problem.copies > 0)
    result.notes.emplace_back("The script times the GEMM alone, with cold operands.");
  if (input.desc.kernel.states_alignment() || input.desc.kernel.reserved_shared_bytes > 0) {
    result.notes.emplace_back(
        "The script's kernel has no epilogue of yours, and Triton sees for itself which of its sizes divide "
        "by 16.");
  }
  return result;
}

}  // namespace rooftile
