// A short list of configs, written the way that another tool takes it. The same input gives the same bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ops/gemm/parameter_names.hpp"
#include "core/search/cover.hpp"

namespace rooftile {

enum class ExportTarget : std::uint8_t { triton, triton_bench, vllm, cutlass, ck };
constexpr auto enum_names(ExportTarget /*tag*/) {
  return name_list("triton", "triton-bench", "vllm", "cutlass", "ck");
}

struct ExportOptions {
  ExportTarget target = ExportTarget::triton;
  ParameterNames names;
  // If any are given, the export is their cover, and not the top of the ranking at the problem's own m.
  std::vector<std::int64_t> tokens;
  // The cover's. If not given it is kDefaultLoss, or none for vLLM, which compiles only the entries it meets.
  std::optional<double> loss;
  // Whether the caller can take more than one file. CK's format needs several to list just the chosen
  // kernels.
  bool several_files = false;
  std::optional<std::int64_t> most_configs;  // Of the cover.
};

struct ExportFile {
  std::string name;  // A file name with no folder in it.
  std::string text;  // Ends in a newline.
};

struct Export {
  std::vector<ExportFile> files;   // Never empty, and just one unless the options allow several.
  std::vector<std::string> notes;  // Sentences for the user, such as where a file goes. Not part of any file.
  std::vector<Config> configs;     // Those exported, in order.
  std::optional<Cover> cover;
};

// The request for a Triton kernel with these names. One that names split_k can split K, and one with no
// group_m walks its tiles by rows, unless a pin says otherwise.
Result<RankRequest> for_kernel(RankRequest request, const ParameterNames& names);

// The gain, and the option that gives it.
std::string split_k_note(const SplitKGain& gain);

// The family to rank when the user named a target and no family.
Family implied_family(ExportTarget target, const Gpu& gpu, const Problem& problem);

// The operand type to assume when the user named a target and no type: fp8 for vLLM.
DType implied_dtype(ExportTarget target, const Gpu& gpu);

// Fails, with the way out, if the request's family or types are not the target's. For vLLM, an fp8 problem
// with no scales is taken as block-scaled.
Result<Export> export_configs(const Estimator& estimator, const RankRequest& request,
                              const ExportOptions& options);

}  // namespace rooftile
