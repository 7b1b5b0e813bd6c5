// The C++ side of python_rank.py.
//
//   bench_rank_rounds DEVICE FAMILY TOP
//
// Each line of its input is `rank` or `shortlist`, and then the m, n and k of many problems. It answers with
// the CPU seconds that they took and the sum of their best block_m.
#include <fmt/format.h>

#include <cstdio>
#include <ctime>
#include <iostream>
#include <rooftile/rooftile.hpp>
#include <sstream>

#include "core/base/names.hpp"

namespace rooftile {
namespace {

void time_rounds(const Estimator& gpu, Family family, std::int64_t top) {
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    std::string call;
    words >> call;
    std::vector<RankRequest> requests;
    for (std::int64_t m = 0, n = 0, k = 0; words >> m >> n >> k;)
      requests.push_back({.problem = make_problem(m, n, k, DType::bf16), .family = family, .top = top});

    std::int64_t picks = 0;
    const std::clock_t start = std::clock();
    for (const RankRequest& request : requests) {
      picks += call == "rank" ? rank(gpu, request).value().configs.front().config.block_m
                              : shortlist(gpu, request).value().front().config.block_m;
    }
    fmt::println("{} {}", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, picks);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace rooftile

int main(int count, char** words) try {
  if (count != 4) throw std::runtime_error("Give a device, a family and how many configs.");
  rooftile::time_rounds(rooftile::load_estimator(words[1]).value(),
                        rooftile::parse_name<rooftile::Family>(words[2], "family").value(),
                        std::stoi(words[3]));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
