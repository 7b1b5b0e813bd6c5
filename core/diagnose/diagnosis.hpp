// A whole run: each kernel's verdict, the order in which to work on them, and what that could gain.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/diagnose/findings.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

struct DiagnoseOptions {
  FlowchartThresholds thresholds;
  std::span<const Profile> catalogue;
  const Profile* device = nullptr;  // The user's, if one was named.
  const Model* model = nullptr;     // For predicted times.
  std::optional<DType> dtype;
  // A shape for the kernels whose name holds `gemm_kernel`; if that is empty, for the longest GEMM.
  std::optional<GemmCall> gemm;
  std::string gemm_kernel;
};

// The launches of one name, geometry and verdict on one GPU, and of one operation if a model was matched.
struct KernelDiagnosis {
  RunKernel all;
  std::vector<RunKernel> parts;  // One for each shape, longest first. The findings are the first one's.
  Findings findings;

  std::optional<double> share;  // Its share of the run's kernel time.
  // The share of its time that it would save at its predicted time, or else at its roof.
  std::optional<double> headroom;
  std::optional<double> speedup;  // The run's speedup on its GPU, if it saved that.

  [[nodiscard]] Bottleneck verdict() const { return findings.decision.verdict; }
  [[nodiscard]] std::optional<double> saving_s() const {
    return all.total_s && headroom ? std::optional(*all.total_s * *headroom) : std::nullopt;
  }
};

struct GpuDiagnosis {
  RunGpu run;
  Hardware hardware;
  KernelTally tally;  // The sum of all its kernels, omitted ones included.
  Bottleneck verdict = Bottleneck::unknown;
  double kernel_s = 0;
  // From the first launch to the end of the last, less the pauses that are set apart. Without a trace, the
  // kernel time.
  double run_s = 0;
};

// Amdahl's law for the first few kernels of one GPU.
struct PlanStep {
  std::int64_t kernels = 0;
  double share = 0;               // Their share of that GPU's run time.
  std::optional<double> speedup;  // Absent if the headroom of any is unknown.
  double speedup_if_doubled = 1;  // If each became twice as fast, whatever its headroom.
};

struct Diagnosis {
  Bottleneck verdict = Bottleneck::unknown;
  std::string answer;   // A sentence: the kernel to work on, and its limiter.
  std::string summary;  // A paragraph on the whole run.
  std::vector<std::string> formats;
  std::vector<GpuDiagnosis> gpus;
  std::vector<KernelDiagnosis> kernels;  // By the time that could be saved, or else by their own.
  std::vector<PlanStep> plan;            // For the first kernel's GPU.
  KernelTally tally;
  std::optional<double> kernel_s;
  FlowchartThresholds thresholds;
  std::vector<std::string> warnings;
  std::vector<std::string> match_notes;
  ModelConfigUse config;
};

Result<Diagnosis> diagnose(ProfiledRun run, const DiagnoseOptions& options);

void add_to_tally(KernelTally& tally, const KernelDiagnosis& kernel, const FlowchartThresholds& thresholds);

struct KindShare {
  KernelKind kind = KernelKind::other;
  std::int64_t calls = 0;
  std::optional<double> seconds;
  std::optional<double> share;  // Of the run's kernel time.
};

// The kinds that ran, the longest first.
std::vector<KindShare> kind_shares(const Diagnosis& diagnosis);

// "GPU 1 (H100 SXM)" in a run with several, and "H100 SXM" otherwise.
std::string gpu_label(const Diagnosis& diagnosis, std::size_t gpu);

}  // namespace rooftile
