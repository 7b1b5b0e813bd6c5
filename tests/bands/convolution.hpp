// A real fp32 convolution network that follows a band plan on threads. A band sees nothing but its window:
// rows of its core that its worker holds are read in place, and all others are first copied to the band.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/bands/plan.hpp"
#include "native-probe/cpu/thread_pool.hpp"

namespace rooftile::test {

// Images, rows, columns and channels, the last varying fastest.
using Tensor = std::vector<float>;

// Weights are kernel rows, kernel columns, input channels and output channels. Any activation is a ReLU.
struct Filter {
  Tensor weights;
  Tensor bias;
};

struct Operands {
  Tensor input;
  std::vector<Filter> filters;
};

// Small whole numbers keep every sum exact, whatever its order. Otherwise they are scaled as a network's are.
Operands make_operands(const bands::Job& job, bool whole_numbers);

// Allocates everything at the start, so that `run` does only what the plan prices.
class BandedConvolution {
 public:
  // `job` and `operands` must outlive it.
  BandedConvolution(const bands::Job& job, const bands::Plan& plan, const Operands& operands);
  BandedConvolution(const BandedConvolution&) = delete;
  BandedConvolution& operator=(const BandedConvolution&) = delete;

  // `threads` has the job's workers. A parallel layer is one round of theirs.
  void run(probe::ThreadPool& threads);

  [[nodiscard]] const Tensor& output() const { return output_; }
  // The rows of cores that the layer copies from other workers.
  [[nodiscard]] std::int64_t moved_rows(std::size_t layer) const { return stages_[layer].moved_rows; }

 private:
  // Rows that a worker holds between two layers.
  struct Piece {
    std::int64_t worker = 0;
    bands::Rows rows;
    const float* values = nullptr;
  };
  struct Task {
    bands::Band band;
    std::vector<const float*> sources;  // Of the rows to copy into `fetched`.
    Tensor fetched;
    std::vector<const float*> window;  // A pointer to each row.
    Tensor own_output;                 // Empty if it writes straight into the result.
    float* output = nullptr;
    float* gathered = nullptr;  // Where in the result to copy the output, if anywhere.
  };
  struct Stage {
    bool parallel = false;
    std::vector<std::vector<Task>> tasks;  // For each worker.
    std::int64_t moved_rows = 0;
  };

  std::vector<Piece> add_stage(const bands::Step& step, const std::vector<Piece>& pieces);
  void connect(Task& task, std::int64_t worker, const std::vector<Piece>& pieces);
  void run_task(std::size_t layer, Task& task, Tensor& patches) const;

  const bands::Job* job_;
  const Operands* operands_;
  std::vector<Stage> stages_;
  std::vector<Tensor> patches_;  // For each worker.
  Tensor output_;
};

}  // namespace rooftile::test
