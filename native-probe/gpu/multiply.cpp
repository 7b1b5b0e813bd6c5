#include "native-probe/gpu/multiply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "native-probe/gpu/operands.hpp"
#include "native-probe/kernels/tiles.hpp"

namespace rooftile::probe::gpu {
namespace {

// The commonest come first, in case the run is cut short.
constexpr std::array kTypes{DType::bf16, DType::fp16, DType::fp8,  DType::int8, DType::fp4,
                            DType::tf32, DType::fp32, DType::fp64, DType::int4};

Kernel kernel_for(const Product& product) {
  return {.name = kernel_name(product),
          .block_threads = product.block_threads(),
          .shared_bytes = kernels::dynamic_shared_bytes(product)};
}

Experiment declined(MeasurementKind kind, DType type, Target target) {
  const std::string_view what = kind == MeasurementKind::matrix ? "matrix instruction" : "vector arithmetic";
  return {
      .subject = {.kind = kind,
                  .status = MeasurementStatus::unsupported,
                  .reason = target == Target::compute_90
                                ? fmt::format("The probe has no {} for {} on this GPU.", what, name_of(type))
                                : fmt::format("This GPU has no {} for {}.", what, name_of(type)),
                  .dtype = type}};
}

// The sums are small integers, but matrix units need not round as IEEE 754 does. One instruction too few in a
// matrix kernel's step is an eighth of the total or more.
double tolerance_of(const Product& product) {
  if (product.is_vector()) return 1e-4;
  return kernels::element_bits(product.accumulator) == 16 ? 0.03 : 0.001;
}

}  // namespace

std::vector<LaunchShape> MathExperiments::shapes(std::size_t row) const {
  const Product& product = products_[row];
  const Kernel kernel = kernel_for(product);
  const unsigned groups = product.block_threads() / product.group_threads();
  std::vector<LaunchShape> shapes;
  for (const unsigned blocks : gpu_.grids(kernel)) {
    shapes.push_back(
        grid_shape(kernel, blocks, static_cast<double>(product.operations_per_step()) * groups * blocks));
    shapes.back().tag = (blocks * products_.size()) + row;
  }
  return shapes;
}

// Every width on its likeliest grid, and then on the next. A 16-bit float may be fastest once promoted to
// fp32.
Experiment MathExperiments::arithmetic(DType type) const {
  std::vector<std::vector<LaunchShape>> widths;
  const auto add_widths = [&](DType operand) {
    for (std::size_t row = 0; row < products_.size(); ++row) {
      if (!products_[row].is_vector() || dtype_of(products_[row].type) != operand) continue;
      for (LaunchShape& shape : widths.emplace_back(shapes(row)))
        shape.instruction = instruction_name(products_[row]);
    }
  };
  add_widths(type);
  if (type == DType::fp16 || type == DType::bf16) add_widths(DType::fp32);
  if (widths.empty()) return declined(MeasurementKind::compute, type, gpu_.session->target());

  Experiment experiment{.subject = {.kind = MeasurementKind::compute, .dtype = type}};
  for (const std::size_t grid : {0U, 1U}) {
    for (const auto& width : widths) experiment.shapes.push_back(width[grid]);
  }
  return experiment;
}

Experiment MathExperiments::matrix(std::size_t row) const {
  const Product& product = products_[row];
  // A GPU that takes PTX may have faster instructions than mma.sync. At a depth of 96, tcgen05 needs more
  // than one SM's shared memory can deliver, and may take a pair of SMs to reach its peak.
  const bool is_lower_bound = gpu_.session->target() == Target::compute_90 || product.k == 96;
  return {.subject = {.kind = MeasurementKind::matrix,
                      .dtype = dtype_of(product.type),
                      .acc_dtype = dtype_of(product.accumulator),
                      .instruction = instruction_name(product),
                      .lower_bound = is_lower_bound},
          .shapes = shapes(row)};
}

std::vector<Experiment> MathExperiments::experiments() const {
  std::vector<Experiment> experiments;
  for (const DType type : kTypes) {
    const std::size_t before = experiments.size();
    for (std::size_t row = 0; row < products_.size(); ++row) {
      if (!products_[row].is_vector() && dtype_of(products_[row].type) == type)
        experiments.push_back(matrix(row));
    }
    if (experiments.size() == before) {
      experiments.push_back(declined(MeasurementKind::matrix, type, gpu_.session->target()));
    }
  }
  for (const DType type : kTypes) experiments.push_back(arithmetic(type));
  return experiments;
}

Launch MathExperiments::launch_of(const LaunchShape& shape, std::int64_t steps) const {
  return {.kernel = kernel_for(products_[row_of(shape)]),
          .blocks = static_cast<unsigned>(shape.tag / products_.size()),
          .arguments = {.source = operands_.get(),
                        .results = gpu_.results.get(),
                        .steps = static_cast<kernels::Word>(steps)}};
}

Attempt<void> MathExperiments::load(const std::vector<std::uint8_t>& operands) {
  timed_row_.reset();
  if (!operands_) {
    auto buffer = gpu_.session->allocate(operands.size());
    if (!buffer) return fault(buffer.error());
    operands_ = std::move(*buffer);
  }
  return gpu_.session->upload(operands_.get(), operands.data(), operands.size());
}

Attempt<double> MathExperiments::time(const LaunchShape& shape, std::int64_t steps) {
  const std::size_t row = row_of(shape);
  if (timed_row_ != row) {
    const auto loaded = load(random_operands(products_[row], gpu_.session->target()));
    if (!loaded) return fault(loaded.error());
    timed_row_ = row;
  }
  return gpu_.session->time(launch_of(shape, steps));
}

// The two launches' totals differ in sign, so neither passes on what the other left.
Attempt<void> MathExperiments::verify(const LaunchShape& shape) {
  constexpr int kSteps = 3;  // Few enough for every sum to be exact in 16 bits.
  const Session& session = *gpu_.session;
  const Product& product = products_[row_of(shape)];
  const unsigned group = product.group_threads();
  for (const Varied varied : {Varied::a, Varied::b}) {
    const CheckedOperands operands = checked_operands(product, session.target(), varied);
    if (auto loaded = load(operands.bytes); !loaded) return loaded;
    const Launch launch = launch_of(shape, kSteps);
    const auto sums = session.run(launch).and_then(
        [&] { return session.download<float>(gpu_.results.get(), launch.threads()); });
    if (!sums) return fault(sums.error());

    const double expected = operands.total_per_step * kSteps;
    for (const float* first = sums->data(); first != sums->data() + sums->size(); first += group) {
      const double total = std::accumulate(first, first + group, 0.0);
      if (std::abs(total - expected) <= tolerance_of(product) * std::abs(expected)) continue;
      return wrong_result(launch.kernel, fmt::format("its sums total {:g}, not {:g}", total, expected));
    }
  }
  return {};
}

}  // namespace rooftile::probe::gpu
