// What each target's writer is given, and the pieces that they share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ops/gemm/exports/export.hpp"

namespace rooftile {

struct ChosenConfig {
  Config config;       // Complete, and it does not fail to fit.
  std::string remark;  // For a comment beside it: "about 190 µs", or "serves m = 1 to 32". One line.
};

// A short-lived view: it owns nothing.
struct ExportInput {
  const Job& job;
  Family family;
  std::span<const ChosenConfig> configs;  // Never empty.
  const ExportOptions& options;
  const std::optional<Cover>& cover;  // If there is one, its configs are those above, in the same order.
  // If the configs are for many shapes, of which the job's is one: a sentence on how they serve them.
  std::string_view workload;
};

// The request as the target needs it. Fails, with the way out, if its family or types are not the target's.
Result<RankRequest> prepare_export(const Gpu& gpu, RankRequest request, const ExportOptions& options);

// A workload's own choice of configs, for a prepared request and the triton, cutlass or ck target.
Result<Export> write_export(const Gpu& gpu, const RankRequest& request, std::span<const ChosenConfig> configs,
                            const ExportOptions& options, std::string_view workload);

// A writer fills in `files` and `notes`.
Result<Export> write_triton(const ExportInput& input);
Result<Export> write_triton_bench(const ExportInput& input);
Result<Export> write_vllm(const ExportInput& input);
Result<Export> write_cutlass(const ExportInput& input);
Result<Export> write_ck(const ExportInput& input);

// What a target needs of a request. Each fails with the way out, or fixes the parameters that it cannot vary.
Result<void> prepare_triton_bench(const RankRequest& request);
Result<void> prepare_vllm(RankRequest& request);
Result<void> prepare_ck(const RankRequest& request);

// The batch sizes that vLLM's own tuner writes.
std::vector<std::int64_t> vllm_token_counts();

// Sentences that name the version, device and problem, in printable ASCII whatever the profile holds.
std::vector<std::string> provenance(const ExportInput& input);

// Those sentences as lines, each opened by `marker` ("#", "//") and ended by a newline.
std::string provenance_comment(const ExportInput& input, std::string_view marker);

}  // namespace rooftile
