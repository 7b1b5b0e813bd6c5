#include "tests/bands/convolution.hpp"

#include <algorithm>
#include <cmath>

#include "core/bands/cost.hpp"
#include "core/base/arithmetic.hpp"
#include "core/base/splitmix.hpp"
#include "tests/bands/product.hpp"

namespace rooftile::test {
namespace {

using bands::Shape;

// A product takes this many positions at most, so that their patches stay in a cache.
constexpr std::int64_t kChunkPositions = 256;

std::int64_t patch_size(const Shape& shape) {
  return shape.layer.kernel * shape.layer.kernel * shape.channels;
}
std::int64_t input_row_size(const Shape& shape) { return shape.width * shape.channels; }
std::int64_t output_row_size(const Shape& shape) { return shape.out_width * shape.layer.out_channels; }

Tensor tensor(std::int64_t size) { return Tensor(static_cast<std::size_t>(size)); }

// Copies the patches of `count` positions, which are counted across the batch, with zeros for the padding.
void pack(const Shape& shape, const bands::Rows& window, const std::vector<const float*>& rows,
          std::int64_t first, std::int64_t count, float* patch) {
  const bands::Layer& layer = shape.layer;
  const std::int64_t run = layer.kernel * shape.channels;
  for (std::int64_t position = first; position < first + count; ++position) {
    const std::int64_t row = position / shape.out_width;
    const std::int64_t image_top = row / shape.out_height * shape.height;
    const std::int64_t top = (row % shape.out_height * layer.stride) - layer.padding;
    const std::int64_t left = (position % shape.out_width * layer.stride) - layer.padding;
    const std::int64_t begin = std::max<std::int64_t>(left, 0);
    const std::int64_t inside = (std::min(left + layer.kernel, shape.width) - begin) * shape.channels;
    for (std::int64_t y = top; y < top + layer.kernel; ++y, patch += run) {
      const bool has_values = y >= 0 && y < shape.height && inside > 0;
      if (!has_values || inside < run) std::fill_n(patch, run, 0.0F);
      if (!has_values) continue;
      // Checked: a halo that is too short must end the run.
      const float* source = rows.at(static_cast<std::size_t>(image_top + y - window.begin));
      std::copy_n(source + (begin * shape.channels), inside, patch + ((begin - left) * shape.channels));
    }
  }
}

}  // namespace

Operands make_operands(const bands::Job& job, bool whole_numbers) {
  std::uint64_t index = 0;
  const auto filled = [&](std::int64_t size, double scale) {
    Tensor values = tensor(size);
    for (float& value : values) {
      value = whole_numbers ? static_cast<float>(splitmix64(++index) % 5) - 2
                            : splitmix_normal(++index) * static_cast<float>(scale);
    }
    return values;
  };
  const Shape& first = job.shapes.front();
  Operands operands{.input = filled(first.batch * first.height * input_row_size(first), 1)};
  for (const Shape& shape : job.shapes) {
    const std::int64_t channels = shape.layer.out_channels;
    operands.filters.push_back(
        {.weights = filled(channels * patch_size(shape), 1 / std::sqrt(shape.patch_values())),
         .bias = filled(channels, 0.1)});
  }
  return operands;
}

BandedConvolution::BandedConvolution(const bands::Job& job, const bands::Plan& plan, const Operands& operands)
    : job_(&job), operands_(&operands) {
  const Shape& last = job.shapes.back();
  output_ = tensor(last.batch * last.out_height * output_row_size(last));
  const std::int64_t largest_patch = patch_size(std::ranges::max(job.shapes, {}, patch_size));
  patches_.assign(static_cast<std::size_t>(job.workers), tensor(kChunkPositions * largest_patch));

  std::vector<Piece> pieces;
  for (const auto& [worker, rows] : input_holdings(job))
    pieces.push_back(
        {worker, rows, operands.input.data() + (rows.begin * input_row_size(job.shapes.front()))});
  for (const bands::Step& step : plan) pieces = add_stage(step, pieces);
}

std::vector<BandedConvolution::Piece> BandedConvolution::add_stage(const bands::Step& step,
                                                                   const std::vector<Piece>& pieces) {
  const Shape& shape = job_->shapes[stages_.size()];
  Stage& stage = stages_.emplace_back(Stage{.parallel = step.parallel});
  stage.tasks.resize(patches_.size());
  const bool is_last = stages_.size() == job_->shapes.size();
  std::vector<Piece> outputs;
  for (std::size_t index = 0; index < step.layout.size(); ++index) {
    const std::int64_t worker = bands::worker_of(index, step.layout.size(), job_->workers);
    Task& task = stage.tasks[static_cast<std::size_t>(worker)].emplace_back();
    task.band = band_of(shape, step.layout, index);
    connect(task, worker, pieces);
    float* const place =
        is_last ? output_.data() + (task.band.output.begin * output_row_size(shape)) : nullptr;
    if (is_last && worker == 0) {
      task.output = place;
    } else {
      task.own_output = tensor(task.band.output.size() * output_row_size(shape));
      task.output = task.own_output.data();
      task.gathered = place;
    }
    outputs.push_back({worker, task.band.output, task.output});
  }
  return outputs;
}

void BandedConvolution::connect(Task& task, std::int64_t worker, const std::vector<Piece>& pieces) {
  const std::int64_t row_size = input_row_size(job_->shapes[stages_.size() - 1]);
  const auto& [core, output, window] = task.band;
  std::vector<std::ptrdiff_t> slots;  // For each row of the window, its place among the fetched; or -1.
  for (std::int64_t row = std::min(core.begin, window.begin); row < std::max(core.end, window.end); ++row) {
    if (!core.holds(row) && !window.holds(row)) continue;
    const Piece& piece = *std::ranges::find_if(pieces, [&](const Piece& any) { return any.rows.holds(row); });
    const float* source = piece.values + ((row - piece.rows.begin) * row_size);
    const bool in_place = core.holds(row) && piece.worker == worker;
    if (window.holds(row)) {
      task.window.push_back(source);
      slots.push_back(in_place ? -1 : std::ssize(task.sources));
    }
    if (!in_place) task.sources.push_back(source);
    if (!in_place && core.holds(row)) ++stages_.back().moved_rows;
  }
  task.fetched = tensor(std::ssize(task.sources) * row_size);
  for (std::size_t row = 0; row < slots.size(); ++row) {
    if (slots[row] >= 0) task.window[row] = task.fetched.data() + (slots[row] * row_size);
  }
}

void BandedConvolution::run_task(std::size_t layer, Task& task, Tensor& patches) const {
  const Shape& shape = job_->shapes[layer];
  const Filter& filter = operands_->filters[layer];
  float* fetched = task.fetched.data();
  for (const float* source : task.sources) fetched = std::copy_n(source, input_row_size(shape), fetched);

  const std::int64_t channels = shape.layer.out_channels;
  const std::int64_t positions = task.band.output.size() * shape.out_width;
  const std::int64_t chunks = ceil_div(positions, kChunkPositions);
  for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
    const std::int64_t done = positions * chunk / chunks;
    const std::int64_t count = (positions * (chunk + 1) / chunks) - done;
    float* const output = task.output + (done * channels);
    pack(shape, task.band.window, task.window, (task.band.output.begin * shape.out_width) + done, count,
         patches.data());
    multiply({.channels = channels,
              .positions = count,
              .patch = patch_size(shape),
              .weights = filter.weights.data(),
              .bias = filter.bias.data(),
              .patches = patches.data(),
              .output = output});
    if (shape.layer.activation_ops > 0)
      std::for_each_n(output, count * channels, [](float& value) { value = std::max(value, 0.0F); });
  }
  if (task.gathered != nullptr) std::ranges::copy(task.own_output, task.gathered);
}

void BandedConvolution::run(probe::ThreadPool& threads) {
  for (std::size_t layer = 0; layer < stages_.size(); ++layer) {
    Stage& stage = stages_[layer];
    const auto run_worker = [&](std::size_t worker) {
      for (Task& task : stage.tasks[worker]) run_task(layer, task, patches_[stage.parallel ? worker : 0]);
    };
    if (stage.parallel) {
      threads.run(stage.tasks.size(), run_worker);
    } else {
      for (std::size_t worker = 0; worker < stage.tasks.size(); ++worker) run_worker(worker);
    }
  }
}

}  // namespace rooftile::test
