#include "core/workload/selection.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <utility>

namespace rooftile {
namespace {

bool passes_filter(const ShapeFilter& filter, const WorkShape& shape, const ShapePlan& plan) {
  const Problem& problem = shape.problem;
  if (filter.step && filter.step != shape.step) return false;
  if (filter.dtype && filter.dtype != problem.dtype && filter.dtype != problem.b_dtype) return false;
  if (filter.limiter && (plan.refusal || filter.limiter != plan.limiter)) return false;
  const EnumArray<ShapeTrait, bool> traits{
      {plan.nearby.has_value(), shape.measured.has_value(), plan.refusal != nullptr}};
  return (!filter.trait || traits[*filter.trait]) && filter.search.matches(shape);
}

std::optional<double> value_of(ShapeKey key, const WorkShape& shape, const ShapePlan& plan,
                               const ShapePlan* other) {
  const auto if_timed = [&](double value) { return plan.refusal ? std::nullopt : std::optional(value); };
  const double call_s = plan.refusal ? 1 : plan.seconds;
  switch (key) {
    case ShapeKey::time:
      return if_timed(weighted_seconds(shape, plan));
    case ShapeKey::call_time:
      return if_timed(call_s);
    case ShapeKey::calls:
      return static_cast<double>(shape.calls);
    case ShapeKey::m:
      return static_cast<double>(shape.problem.m);
    case ShapeKey::n:
      return static_cast<double>(shape.problem.n);
    case ShapeKey::k:
      return static_cast<double>(shape.problem.k);
    case ShapeKey::waves:
      return if_timed(plan.wave_loss_s / call_s);
    case ShapeKey::padding:
      return if_timed(plan.padding_loss_s / call_s);
    case ShapeKey::measured:
      return shape.measured ? std::optional(shape.measured->seconds) : std::nullopt;
    case ShapeKey::saving:
      return saving_seconds(shape, plan);
    case ShapeKey::speedup:
      break;
  }
  return other == nullptr || other->refusal ? std::nullopt : if_timed(call_s / other->seconds);
}

}  // namespace

ShapeSelection select_shapes(std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                             const WorkloadPlan* other, const ShapeFilter& filter) {
  ShapeSelection selection;
  double weighted_s = 0;
  std::vector<std::tuple<bool, double, std::size_t>> keyed;
  for (std::size_t position = 0; position < plan.order.size(); ++position) {
    const std::size_t place = plan.order[position];
    if (!passes_filter(filter, shapes[place], plan.shapes[place])) continue;
    weighted_s += weighted_seconds(shapes[place], plan.shapes[place]);
    const auto value = value_of(filter.key, shapes[place], plan.shapes[place],
                                other != nullptr ? &other->shapes[place] : nullptr);
    keyed.emplace_back(!value, value.value_or(0) * (filter.rising ? 1 : -1), position);
  }
  const auto steps =
      filter.step ? 1 : std::ranges::count_if(plan.steps_s, [](double step_s) { return step_s > 0; });
  if (weighted_s > 0) selection.share = weighted_s / (static_cast<double>(steps) * plan.totals.seconds);
  std::ranges::sort(keyed);
  selection.positions.reserve(keyed.size());
  for (const auto& entry : keyed) selection.positions.push_back(std::get<2>(entry));
  return selection;
}

std::vector<RooflineDot> roofline_dots(std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                                       const ShapeSelection& selection, std::size_t most) {
  // A float's leading bits are nearly its logarithm: without its last 17, there are 64 steps to a doubling.
  constexpr unsigned kFinestShift = 17;
  constexpr unsigned kCoarsestShift = 31;
  std::map<std::pair<std::uint32_t, std::uint32_t>, RooflineDot> spots;
  for (unsigned shift = kFinestShift; shift <= kCoarsestShift; ++shift) {
    const auto spot_of = [&](double value) {
      return std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> shift;
    };
    spots.clear();
    for (const std::size_t position : selection.positions) {
      const WorkShape& shape = shapes[plan.order[position]];
      const ShapePlan& planned = plan.shapes[plan.order[position]];
      if (planned.refusal) continue;
      const double operations = shape.problem.operations();
      RooflineDot& dot = spots[{spot_of(operations / shape.problem.compulsory_bytes()),
                                spot_of(operations / planned.seconds)}];
      dot.position = dot.shapes++ == 0 ? position : std::min(dot.position, position);
      dot.seconds += total_seconds(shape, planned);
      if (spots.size() > most) break;
    }
    if (spots.size() <= most) break;
  }
  std::vector<RooflineDot> dots;
  dots.reserve(spots.size());
  for (const auto& [spot, dot] : spots) dots.push_back(dot);
  std::ranges::sort(dots, {}, &RooflineDot::position);
  return dots;
}

}  // namespace rooftile
