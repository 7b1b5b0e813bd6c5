#include "core/bridge/kernels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/arithmetic.hpp"

namespace rooftile::bridge {
namespace {

// A thread's share of a 64x64 tile is 16 or 32 elements, so every architecture loads whole 16-byte vectors.
constexpr int kVectorBytes = 16;
constexpr int kOutputBytes = 2;  // The 8-bit types write fp16.
// The cshuffle epilogue stores a vector at a time; the default one, an element.
constexpr int kShuffleWidth = kVectorBytes / kOutputBytes;
constexpr double kMaxTensorBytes = 0x1p31;

constexpr int element_bytes(Type type) { return is_narrow(type) ? 1 : 2; }

struct Side {
  char name;
  std::int64_t Sizes::* size;
  std::string_view tensors;
};

// The dimensions that are contiguous in A or B.
std::vector<Side> loaded_sides(Order order) {
  constexpr Side kM{.name = 'M', .size = &Sizes::m, .tensors = "column-major A"};
  constexpr Side kN{.name = 'N', .size = &Sizes::n, .tensors = "row-major B"};
  const auto k = [](std::string_view tensors) {
    return Side{.name = 'K', .size = &Sizes::k, .tensors = tensors};
  };
  if (order == Order::rcr) return {k("A and B")};
  if (order == Order::ccr) return {kM, k("B")};
  if (order == Order::crr) return {kM, kN};
  return {k("A"), kN};
}

// C^T = B^T A^T reads the same bytes, so only C's contiguous side changes.
Order swapped(Order order) {
  if (order == Order::ccr) return Order::rrr;
  return order == Order::rrr ? Order::ccr : order;
}

std::string oversize(Type type, const Sizes& sizes) {
  const auto bytes = [](std::int64_t rows, std::int64_t columns, int each) {
    return static_cast<double>(rows) * static_cast<double>(columns) * each;
  };
  for (const auto& [name, size] : {std::pair('A', bytes(sizes.m, sizes.k, element_bytes(type))),
                                   std::pair('B', bytes(sizes.n, sizes.k, element_bytes(type))),
                                   std::pair('C', bytes(sizes.m, sizes.n, kOutputBytes))}) {
    if (size >= kMaxTensorBytes) {
      return fmt::format(
          "{} takes {:.3g} GiB, and recent CK refuses 2 GiB or more without the LargeTensors trait.", name,
          size / 0x1p30);
    }
  }
  return "";
}

}  // namespace

std::string Group::name() const { return fmt::format("{}_{}", name_of(type), name_of(order)); }

std::string Sizes::text() const { return fmt::format("{}x{}x{}", m, n, k); }

std::optional<Sizes> warp_tile(Arch arch, Type type) {
  const auto square = [](std::int64_t side, std::int64_t k) { return Sizes{.m = side, .n = side, .k = k}; };
  const bool deep = arch == Arch::gfx950 || arch == Arch::gfx1250;
  if (!is_narrow(type)) return square(16, deep ? 32 : 16);
  if (arch == Arch::gfx1100) return std::nullopt;
  if (arch == Arch::gfx90a) return square(32, 16);
  if (arch == Arch::gfx1201) return square(16, 16);
  return square(16, deep ? 64 : 32);
}

std::vector<std::string> kernel_names(Arch arch, Group group) {
  std::vector<std::string> names;
  const auto warp = warp_tile(arch, group.type);
  if (!warp) return names;
  for (const char* epilogue : {"default", "cshuffle"}) {
    for (const auto& [pipeline, scheduler] : {std::pair("compv3", "intrawave"),
                                              {"compv4", "intrawave"},
                                              {"mem", "intrawave"},
                                              {"mem", "interwave"}}) {
      for (const char* persistent : {"False", "True"}) {
        names.push_back(fmt::format("gemm_{0}_{1}_{2}_{3}_True_True_True_{4}_{5}x{5}x{5}_{6}x{6}x1_{7}",
                                    group.name(), pipeline, epilogue, scheduler, persistent, kTileSide,
                                    kWarpsPerSide, warp->text()));
      }
    }
  }
  return names;
}

Coverage predict_coverage(Group group, const Sizes& sizes) {
  const int width = kVectorBytes / element_bytes(group.type);
  Sizes padded = sizes;
  std::vector<std::string> faults;
  std::vector<std::string> pads;
  for (const Side& side : loaded_sides(group.order)) {
    const std::int64_t size = sizes.*side.size;
    if (size % width == 0) continue;
    padded.*side.size = round_up(size, width);
    faults.push_back(fmt::format("{} = {} is not a multiple of {}, the vector width of {}.", side.name, size,
                                 width, side.tensors));
    pads.push_back(fmt::format("{} to {}", side.name, padded.*side.size));
  }

  Coverage coverage{.kernels = faults.empty() ? kKernels : 0, .oversize = oversize(group.type, sizes)};
  std::string swap;
  if (padded.n % kShuffleWidth != 0) {
    if (faults.empty()) {
      coverage.kernels = kKernels / 2;
      faults.push_back(
          fmt::format("N = {} is not a multiple of {}, the store width of the cshuffle epilogue.", sizes.n,
                      kShuffleWidth));
    }
    if (padded.m % kShuffleWidth == 0) {
      swap = fmt::format("the operands: run {} as {}, which writes C column-major",
                         Sizes{.m = padded.n, .n = padded.m, .k = padded.k}.text(),
                         name_of(swapped(group.order)));
    } else {
      pads.push_back(fmt::format("N to {}", round_up(padded.n, kShuffleWidth)));
    }
  }
  coverage.why_not = fmt::format("{}", fmt::join(faults, " "));
  if (!pads.empty()) {
    coverage.remedy = fmt::format("Pad {} in memory{}{}.", join_choices(pads, "and"),
                                  swap.empty() ? "" : ", and swap ", swap);
  } else if (!swap.empty()) {
    coverage.remedy = fmt::format("Swap {}.", swap);
  }
  return coverage;
}

}  // namespace rooftile::bridge
