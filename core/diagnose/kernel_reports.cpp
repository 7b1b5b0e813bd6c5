#include "core/diagnose/kernel_reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/diagnose/evidence.hpp"
#include "core/diagnose/unfused_attention.hpp"

namespace rooftile {
namespace {

// Each takes a few rankings, and kernels this far down the order have little to save.
constexpr int kMostRetilings = 200;

// A predicted gain of this size is the first thing to try, if its range excludes a loss or the kernel's own
// time leaves room for it.
constexpr double kLargeGain = 1.25;

class Retiler {
 public:
  explicit Retiler(const Model& model) : model_(model) {}

  Result<Retiling> join(const KernelDiagnosis& kernel, const NamedTile& tile, const Hardware& hardware) {
    const RunKernel& part = kernel.parts.front();
    const auto refuse = [](std::string message) {
      return fail(ErrorCode::bad_input, "", std::move(message));
    };
    if (part.match && part.match->experts > 0)
      return refuse("To rank it, give the model's config.json to the rank command.");
    if (!part.gemm)
      return refuse(hardware.profile ? "Give its shape to rank it."
                                     : "Give its shape and the device to rank it.");
    if (!hardware.profile || !hardware.gpu) return refuse("Name the device to rank it.");
    if (++joined_ > kMostRetilings)
      return refuse(fmt::format("Only the first {} GEMMs are ranked.", kMostRetilings));

    auto found = estimators_.find(part.gpu);
    if (found == estimators_.end())
      found = estimators_.emplace(part.gpu, make_estimator(*hardware.profile, model_)).first;
    // The roofline has seen through an fp32 call that ran as tf32.
    const auto& place = kernel.findings.roofline;
    const DType given = part.gemm->dtype.value_or(tile.dtype.value_or(hardware.gpu->default_dtype()));
    const DType dtype = place && !place->dtype_assumed ? place->dtype : given;
    return found->second.and_then(
        [&](const Estimator& estimator) { return retile(estimator, part, tile, dtype); });
  }

 private:
  const Model& model_;
  std::map<std::size_t, Result<Estimator>> estimators_;
  int joined_ = 0;
};

// A new tile is a rewrite, so it waits for a verdict; and it cannot shorten the gaps between launches.
void add_suggestion(Advice& advice, const Retiling& retiling, const KernelDiagnosis& kernel) {
  if (retiling.suggestion.empty() || advice.tiers.empty() || is_unfused_attention(kernel.all)) return;
  const bool is_slow = kernel.headroom >= 1 - (1 / kLargeGain);
  const auto is_large = [&](const PredictedGain& gain) {
    return gain.ratio >= kLargeGain && (gain.low > 1 || is_slow);
  };
  const bool large = is_large(retiling.gain) || (retiling.padded && is_large(retiling.padded->gain));
  auto& list =
      large && kernel.findings.limiter != KernelLimiter::launch ? advice.prefer_first : advice.consider;
  list.insert(list.begin(), retiling.suggestion);
}

}  // namespace

std::vector<KernelReport> report_kernels(const Diagnosis& diagnosis, const Model& model, std::size_t count) {
  std::vector<KernelReport> reports(std::min(count, diagnosis.kernels.size()));
  Retiler retiler(model);
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const KernelDiagnosis& kernel = diagnosis.kernels[i];
    const RunKernel& part = kernel.parts.front();
    const Hardware& hardware = diagnosis.gpus[part.gpu].hardware;
    KernelReport& report = reports[i];
    report.evidence = write_evidence(part, kernel.findings, hardware, diagnosis.thresholds);
    if (kernel.parts.size() > 1) {
      report.evidence = fmt::format("Of its {} shapes, this is about the one that takes longest. {}",
                                    kernel.parts.size(), report.evidence);
    }
    report.advice = advise(part, kernel.findings, hardware, diagnosis.config);
    report.tile = read_tile(part.name);
    if (!report.tile) continue;
    if (auto retiling = retiler.join(kernel, *report.tile, hardware)) {
      add_suggestion(report.advice, *retiling, kernel);
      report.tile_note = retiling->text;
      report.retiling = *std::move(retiling);
    } else {
      report.tile_note = fmt::format("Its name gives the tile {}. {}", named_tile_text(*report.tile),
                                     retiling.error().message);
    }
  }
  return reports;
}

}  // namespace rooftile
