// The ranges of a PyTorch trace that mark its steps.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rooftile {

class StepAnnotations {
 public:
  // Passes over a range that marks no step.
  void add(std::string_view name, double start_us, double end_us);
  [[nodiscard]] bool empty() const { return ranges_.empty(); }

  // Call it once, after the last `add`. Gives each step's annotations, outermost first.
  std::vector<std::vector<std::string>> settle();

  // The place of the step that was open at that time.
  [[nodiscard]] std::optional<std::uint32_t> step_at(double time_us) const;

 private:
  struct Range {
    std::string name;
    double start_us = 0;
    double end_us = 0;
    int rank = 0;  // An engine's own steps come before the profiler's, which may hold several.
  };

  std::vector<Range> ranges_;  // Once settled, the steps in order.
};

}  // namespace rooftile
