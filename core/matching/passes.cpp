#include "core/matching/passes.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

namespace rooftile {
namespace {

// One layer may launch attention several times, with at most one product between: latent attention does.
constexpr int kProductsBetweenLayers = 2;

class PassFinder {
 public:
  PassFinder(const LaunchSequence& sequence, std::span<const RunKernel> kernels)
      : sequence_(&sequence), kernels_(kernels), samples_(kernels.size()) {
    std::map<std::string_view, std::int64_t> calls;
    for (const RunKernel& kernel : kernels) calls[kernel.name] += kernel.calls;
    const auto layers = std::ssize(layers_in(0, sequence.launches.size()));
    // A router may sort too, but in every layer.
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      const RunKernel& kernel = kernels[i];
      samples_[i] = kernel.type.job == KernelJob::sampling && 2 * calls[kernel.name] <= layers;
    }
  }

  std::vector<TracedPass> find() && {
    std::size_t first = 0;
    std::span<const std::string> annotations;
    // The head and the sampler may follow a step's annotation or graph.
    for (const TraceStep& step : whole_steps()) {
      cut(std::exchange(first, step.first), step.first, annotations);
      annotations = step.annotations;
    }
    cut(first, sequence_->launches.size(), annotations);
    return std::move(passes_);
  }

 private:
  [[nodiscard]] const KernelClass& type_at(std::size_t place) const {
    return kernels_[sequence_->launches[place].record].type;
  }

  [[nodiscard]] std::vector<std::size_t> layers_in(std::size_t first, std::size_t end) const {
    std::vector<std::size_t> layers;
    int products = kProductsBetweenLayers;
    for (std::size_t place = first; place < end; ++place) {
      const KernelJob job = type_at(place).job;
      if (job == KernelJob::attention && std::exchange(products, 0) >= kProductsBetweenLayers)
        layers.push_back(place);
      if (job == KernelJob::gemm || job == KernelJob::expert_gemm)
        products = std::min(products + 1, kProductsBetweenLayers);
    }
    return layers;
  }

  // A period may start anywhere in a pass, and a graph may hold only a piece of one.
  [[nodiscard]] std::span<const TraceStep> whole_steps() const {
    const auto has_layers = [&](const TraceStep& step) { return layers_in(step.first, step.end).size() > 1; };
    const bool are_whole =
        sequence_->source == StepSource::annotations ||
        (sequence_->source == StepSource::graphs && std::ranges::any_of(sequence_->steps, has_layers));
    return are_whole ? std::span(sequence_->steps) : std::span<const TraceStep>();
  }

  // Sampling ends a pass. The annotations are the first one's.
  void cut(std::size_t first, std::size_t end, std::span<const std::string> annotations) {
    for (std::size_t place = first; place < end; ++place) {
      if (place + 1 < end && !samples_[sequence_->launches[place].record]) continue;
      TracedPass pass{.first = first, .end = place + 1, .layers = layers_in(first, place + 1)};
      first = pass.end;
      if (pass.layers.empty()) continue;
      pass.annotations = std::exchange(annotations, {});
      pass.is_sampled = samples_[sequence_->launches[place].record];
      passes_.push_back(std::move(pass));
    }
  }

  const LaunchSequence* sequence_;
  std::span<const RunKernel> kernels_;
  std::vector<bool> samples_;  // For each kernel.
  std::vector<TracedPass> passes_;
};

}  // namespace

std::vector<TracedPass> find_passes(const LaunchSequence& sequence, std::span<const RunKernel> kernels) {
  return PassFinder(sequence, kernels).find();
}

}  // namespace rooftile
