#include "core/ops/gemm/families/blocks.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

namespace rooftile::blocks {

std::int32_t register_limit(const Gpu& gpu, std::int64_t threads) {
  // Registers belong to one of four schedulers, and are handed out eight a thread at a time.
  const std::int64_t slots = round_up(threads, std::int64_t{4} * gpu.warp_size);
  const std::int64_t share = gpu.register_bytes_per_sm / (4 * slots) / 8 * 8;
  return saturate<std::int32_t>(std::clamp<std::int64_t>(share, 1, gpu.registers_per_thread));
}

std::optional<WarpGrid> divide_tile(const Config& config, int warps, int step_m, int step_n) {
  std::optional<WarpGrid> best;
  std::pair<int, int> best_cost;
  for (int along_m = 1; along_m <= warps; along_m *= 2) {
    const int along_n = warps / along_m;
    if (along_m * along_n != warps) break;
    if (config.block_m % (along_m * step_m) != 0 || config.block_n % (along_n * step_n) != 0) continue;
    const std::pair cost{config.block_m / along_m + config.block_n / along_n, std::abs(along_m - along_n)};
    if (best && best_cost <= cost) continue;
    best = WarpGrid{.m = saturate(along_m), .n = saturate(along_n)};
    best_cost = cost;
  }
  return best;
}

std::int64_t count_tiles(const Problem& problem, const Config& config) {
  return problem.matrices() * ceil_div(problem.rows(), config.block_m) * ceil_div(problem.n, config.block_n);
}

LaunchRules::LaunchRules(const GemmDesc& desc, int most_splits)
    : rows_(static_cast<std::uint32_t>(desc.problem.rows())),
      columns_(static_cast<std::uint32_t>(desc.problem.n)),
      k_(desc.problem.k),
      matrices_(desc.problem.matrices()),
      sms_(desc.gpu.sms),
      most_splits_(most_splits) {
  // Order matters once later waves could miss L2, of which an SM reaches about half at full speed.
  const double operands =
      ((rows_ * bytes_of(desc.problem.dtype)) + (columns_ * bytes_of(desc.problem.b_dtype))) *
      static_cast<double>(k_);
  overflows_l2_ = 2 * operands > desc.gpu.l2_bytes;
}

void append_launches(const GemmDesc& desc, Config config, int most_splits,
                     std::span<const std::int16_t> orders, std::vector<Config>& configs) {
  const LaunchRules rules(desc, most_splits);
  const LaunchRules::Grid grid = rules.grid_of(config);
  config.group_m = orders.front();
  for (int splits = 1; splits <= rules.most_splits(grid, config.block_k); splits *= 2) {
    config.split_k = saturate(splits);
    configs.push_back(config);
  }
  config.split_k = 1;
  for (const std::int16_t order : orders.subspan(1)) {
    config.group_m = order;
    if (grid.orders_differ(order, orders.front())) configs.push_back(config);
  }
}

tl::unexpected<Error> refuse_gpu(const GemmDesc& desc, Family family, std::string_view way_out) {
  return fail(ErrorCode::unsupported_family, "family",
              fmt::format("The {} family has no kernels for the {} ({}). {}", name_of(family), desc.gpu.name,
                          desc.gpu.arch.name, way_out));
}

tl::unexpected<Error> refuse_problem(const GemmDesc& desc, Family family, std::string field,
                                     std::string_view what, std::string_view way_out) {
  return fail(ErrorCode::unsupported_type, std::move(field),
              fmt::format("The {} family has no kernels for {} on the {}. {}", name_of(family), what,
                          desc.gpu.name, way_out));
}

tl::unexpected<Error> refuse_types(const GemmDesc& desc, Family family, std::string_view way_out) {
  const Problem& problem = desc.problem;
  if (problem.dtype == problem.b_dtype) {
    return refuse_problem(desc, family, "dtype", name_of(problem.dtype), way_out);
  }
  return refuse_problem(desc, family, "b_dtype",
                        fmt::format("{} by {}", name_of(problem.dtype), name_of(problem.b_dtype)), way_out);
}

}  // namespace rooftile::blocks
