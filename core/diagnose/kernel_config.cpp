#include "core/diagnose/kernel_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/arithmetic.hpp"
#include "core/base/strings.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/families/amd_instructions.hpp"

namespace rooftile {
namespace {

// The most that a config's text takes for a count.
constexpr int kMostPinned = 1024;

// The likeliest first.
std::vector<Family> families_for(const NamedTile& tile, std::string_view name) {
  using enum Family;
  if (tile.library == TileLibrary::tensile) return {tensile, triton};
  if (tile.library == TileLibrary::ck) return {ck, triton};
  const bool modern = tile.library == TileLibrary::cutlass3 ||
                      (tile.library == TileLibrary::cublas && (tile.cluster_m || contains(name, "sm90")));
  return {modern ? cutlass3 : cutlass2, triton};
}

// The family's usual config mostly settles it, which spares listing the others.
Result<void> check_rankable(const Estimator& estimator, const RankRequest& request) {
  const GemmDesc desc = desc_of(estimator, request);
  const FamilyRules& rules = rules_of(request.family);
  if (auto support = check_support(desc, request.family); !support) return support;
  const Config usual = rules.complete(desc, {});
  if (launch_verdict(desc, usual, rules.resources(desc, usual)) != Verdict::fails) return {};
  return list_candidates(estimator, request).map([](const Candidates& /*some*/) {});
}

// The grid settles which way round the tile lies, where it fits only one. Its last side may count slices of
// k.
bool is_transposed(const NamedTile& tile, const Problem& problem, const Geometry& geometry) {
  const auto fits = [&](int rows, int columns) {
    const auto tiles = static_cast<double>(ceil_div(problem.m, rows) * ceil_div(problem.n, columns));
    const double layers = static_cast<double>(problem.batch == 1 ? geometry.grid[2] : problem.batch);
    return tiles * layers == geometry.blocks();
  };
  const bool upright = fits(tile.block_m, tile.block_n);
  const bool turned = fits(tile.block_n, tile.block_m);
  return upright == turned ? tile.column_major : turned;
}

// Absent where the kernel splits k, and nothing says how far.
std::optional<int> split_of(const NamedTile& tile, std::string_view name, const Problem& problem,
                            const Geometry& geometry, Family family) {
  if (tile.split_k) return tile.split_k;
  // A 2.x kernel has a layer of its grid for each slice, or for each problem of a batch.
  const std::int64_t layers = geometry.grid[2];
  if (family == Family::cutlass2 && problem.batch == 1 && layers > 1 &&
      layers <= std::min<std::int64_t>(kMostPinned, problem.k / tile.block_k.value_or(1)))
    return static_cast<int>(layers);
  return contains(name, "splitK") ? std::nullopt : std::optional(1);
}

void pin_instruction(const GemmDesc& desc, const NamedTile& tile, Pins& pins) {
  Instruction instruction = tile.instruction;
  for (const Instruction& known : amd_instructions(desc.gpu.arch, desc.problem.math_dtype())) {
    const bool is_it = known.m == instruction.m && known.n == instruction.n && known.k <= tile.block_k;
    if (instruction.k == 0 && is_it) instruction = known;
  }
  if (instruction.k == 0) return;
  pins.values.instruction = instruction;
  pins.given[Parameter::instruction] = true;
}

// A schedule is pinned whole, so what the name leaves out of it is chosen here: the family's own choice,
// unless another launches and is faster. CUTLASS computes a transposed product with its operands swapped;
// cuBLAS can lay its warps either way.
Schedule likeliest_schedule(const Estimator& estimator, const RankRequest& request, const NamedTile& tile,
                            bool transposed, Config config) {
  Schedule named = tile.schedule;
  named.swap_ab = transposed;
  std::vector<Schedule> guesses{named};
  const auto vary = [&](bool is_open, auto change) {
    for (std::size_t i = 0, count = is_open ? guesses.size() : 0; i < count; ++i) change(guesses[i]);
  };
  vary(named.mainloop == Mainloop::plain, [&](Schedule guess) {
    for (const Mainloop mainloop : {Mainloop::warpspecialized, Mainloop::pingpong, Mainloop::cooperative,
                                    Mainloop::one_sm, Mainloop::two_sm}) {
      guess.mainloop = mainloop;
      guesses.push_back(guess);
    }
  });
  vary(!tile.names_epilogue && estimator.gpu.arch.best_unit == MathUnit::wgmma, [&](Schedule guess) {
    guess.staged_epilogue = true;
    guesses.push_back(guess);
  });
  vary(tile.library == TileLibrary::cublas, [&](Schedule guess) {
    guess.swap_ab = !guess.swap_ab;
    guesses.push_back(guess);
  });

  const GemmDesc desc = desc_of(estimator, request);
  const FamilyRules& rules = rules_of(request.family);
  std::vector<Config> launching;
  for (const Schedule& guess : guesses) {
    config.schedule = guess;
    const Config whole = rules.complete(desc, config);
    if (launch_verdict(desc, whole, rules.resources(desc, whole)) != Verdict::fails)
      launching.push_back(whole);
  }
  if (!launching.empty())
    return fastest(estimator, request, given_candidates(estimator, request, launching), 1)
        .front()
        .config.schedule;
  config.schedule = named;
  return rules.complete(desc, config).schedule;
}

Pins pins_of(const Estimator& estimator, const RankRequest& request, std::string_view name, NamedTile tile,
             const Geometry& geometry, bool transposed) {
  if (transposed) {
    std::swap(tile.block_m, tile.block_n);
    std::swap(tile.cluster_m, tile.cluster_n);
    std::swap(tile.instruction.m, tile.instruction.n);
  }
  const Family family = request.family;
  Pins pins{.ran = true};
  const auto pin = [&](Parameter parameter, std::optional<int> value) {
    if (value && (parameter <= Parameter::block_k || *value <= kMostPinned)) pins.set(parameter, *value);
  };
  pin(Parameter::block_m, tile.block_m);
  pin(Parameter::block_n, tile.block_n);
  pin(Parameter::block_k, tile.block_k);
  pin(Parameter::stages, tile.stages);
  pin(Parameter::split_k, split_of(tile, name, request.problem, geometry, family));
  // Triton only stands in for the kernel's own family, whose warps may have other jobs.
  if (family == Family::triton) return pins;
  const double warps = std::min<double>(geometry.threads() / estimator.gpu.warp_size, kMostPinned + 1);
  pin(Parameter::warps, warps >= 1 ? static_cast<int>(warps) : tile.warps);
  pin(Parameter::group_m, tile.group_m);
  if (family == Family::cutlass3) {
    pin(Parameter::cluster_m, tile.cluster_m);
    pin(Parameter::cluster_n, tile.cluster_n);
    pins.values.schedule = likeliest_schedule(estimator, request, tile, transposed, pins.values);
  } else if (family == Family::tensile || family == Family::ck) {
    pin_instruction(desc_of(estimator, request), tile, pins);
    if (family == Family::tensile || tile.schedule.mainloop != Mainloop::plain)
      pins.values.schedule = tile.schedule;
  }
  pins.given[Parameter::schedule] = pins.values.schedule != Schedule{};
  return pins;
}

std::optional<NamedTile> measured_tile_of(const MeasuredTime& measured) {
  auto tile = read_tile(measured.kernel);
  if (tile && measured.in_kernel_order) tile->column_major = false;
  return tile;
}

}  // namespace

std::optional<std::string> measured_tile(const MeasuredTime& measured) {
  const auto tile = measured_tile_of(measured);
  if (!tile) return std::nullopt;
  const auto [m, n] =
      tile->column_major ? std::pair(tile->block_n, tile->block_m) : std::pair(tile->block_m, tile->block_n);
  return fmt::format("{}x{}{}", m, n, tile->block_k ? fmt::format("x{}", *tile->block_k) : "");
}

Result<KernelConfig> kernel_config(const Estimator& estimator, const Problem& problem, std::string_view name,
                                   const NamedTile& tile, const Geometry& geometry) {
  auto usable = validate(problem).and_then([&] { return check_types(estimator.gpu, problem); });
  if (!usable) return fail(usable.error());
  const bool transposed = is_transposed(tile, problem, geometry);
  for (const Family family : families_for(tile, name)) {
    const RankRequest request{.problem = problem, .family = family};
    usable = check_rankable(estimator, request);
    if (!usable) continue;
    return KernelConfig{.family = family,
                        .pins = pins_of(estimator, request, name, tile, geometry, transposed),
                        .transposed = transposed};
  }
  return fail(usable.error());
}

std::optional<KernelConfig> measured_config(const Estimator& estimator, const Problem& problem,
                                            const std::optional<MeasuredTime>& measured) {
  if (!measured || !measured->comparable) return std::nullopt;
  const auto tile = measured_tile_of(*measured);
  if (!tile) return std::nullopt;
  const auto kernel = kernel_config(estimator, problem, measured->kernel, *tile, {});
  return kernel ? std::optional(*kernel) : std::nullopt;
}

std::string kernel_config_text(const KernelConfig& kernel) {
  const Pins& pins = kernel.pins;
  std::string text = fmt::format("{}x{}", pins.values.block_m, pins.values.block_n);
  if (pins.given[Parameter::block_k]) text = tile_text(pins.values);
  for (const Parameter parameter : all_of<Parameter>()) {
    if (parameter > Parameter::block_k && pins.given[parameter])
      text += fmt::format(" {}={}", name_of(parameter), parameter_text(pins.values, parameter));
  }
  return text + " ran";
}

}  // namespace rooftile
