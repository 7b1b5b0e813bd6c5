// How fast one thread ranks, alone and against peers.
//
//   bench_rank [--origami LIBRARY] [--deepgemm LIBRARY]
//
// A peer is a shared library around that project's own selection code, with this C interface:
//
//   int peer_pick(int m, int n, int k, int operand_bits);  // Ranks, and returns the best block_m.
//   void peer_set_candidates(const int* rows, int count);  // Origami only: tile, instruction, tile order.
//
// Contestants take turns on the same problems, and each keeps its fastest round.
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <map>
#include <stdexcept>

#include "core/base/scramble.hpp"
#include "core/device/catalogue.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "rooftile/ops/estimator.hpp"
#include "rooftile/search/rank.hpp"

namespace rooftile {
namespace {

using Ranker = std::function<int(const Problem&)>;

struct Contestant {
  std::string name;
  Ranker rank;
};

template <class Function>
Function* load(const std::string& library, const char* name) {
  void* handle = dlopen(library.c_str(), RTLD_NOW);
  void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(symbol);
}

Contestant peer(std::string name, const std::string& library) {
  auto* pick = load<int(int, int, int, int)>(library, "peer_pick");
  return {std::move(name), [pick](const Problem& p) {
            return pick(static_cast<int>(p.m), static_cast<int>(p.n), static_cast<int>(p.k),
                        bits_of(p.dtype));
          }};
}

// The layers of language models, at token counts from decode to training.
std::vector<Problem> make_problems(std::size_t count, DType dtype, Scales scales = Scales::none) {
  constexpr std::array kWidths{512, 1536, 2048, 4096, 5120, 7168, 8192, 14336, 16384, 28672};
  std::vector<Problem> problems;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t octave = std::uint64_t{1} << (scramble(4 * i) % 14);
    const auto m = static_cast<std::int64_t>(octave + (scramble((4 * i) + 1) % octave));
    problems.push_back(make_problem(m, kWidths[scramble((4 * i) + 2) % kWidths.size()],
                                    kWidths[scramble((4 * i) + 3) % kWidths.size()], dtype));
    problems.back().scales = scales;
  }
  return problems;
}

Estimator estimator_for(std::string_view device) {
  return make_estimator(find_profile(builtin_catalogue(), device).value(), builtin_model()).value();
}

double seconds_for(const Ranker& rank, std::span<const Problem> problems) {
  const auto start = std::chrono::steady_clock::now();
  std::int64_t picks = 0;
  for (const Problem& problem : problems) picks += rank(problem);
  if (picks <= 0) throw std::runtime_error("A contestant picked nothing.");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Ratios are to the first contestant.
void race(std::string_view title, std::span<const Problem> problems,
          const std::vector<Contestant>& contestants) {
  constexpr int kRounds = 15;
  std::vector<double> best(contestants.size(), std::numeric_limits<double>::infinity());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < best.size(); ++i)
      best[i] = std::min(best[i], seconds_for(contestants[i].rank, problems));
  }
  fmt::print("{}\n", title);
  for (std::size_t i = 0; i < best.size(); ++i) {
    fmt::print("  {:<44}{:>9.2f} µs a problem{:>9.3f}x\n", contestants[i].name,
               1e6 * best[i] / static_cast<double>(problems.size()), best[i] / best.front());
  }
}

Ranker listing_and_ranking(const Estimator& estimator, Family family, ModelKind model) {
  return [&estimator, family, model](const Problem& problem) {
    return shortlist(estimator, {.problem = problem, .family = family, .model = model, .top = 1})
        .value()
        .front()
        .config.block_m;
  };
}

void race_tensile(const std::string& origami) {
  const Estimator estimator = estimator_for("mi300x");
  // A library's fixed kernels: one for each tile and instruction. Origami chooses its own split.
  RankRequest request{.problem = make_problem(8192, 8192, 8192, DType::bf16), .family = Family::tensile};
  request.pins = parse_pins("split_k=1 group_m=8").value();
  const Candidates candidates = list_candidates(estimator, request).value();

  std::vector<Contestant> contestants;
  if (!origami.empty()) {
    std::vector<int> rows;
    for (const Config& c : candidates.configs) {
      rows.insert(rows.end(), {c.block_m, c.block_n, c.block_k, c.instruction.m, c.instruction.n,
                               c.instruction.k, c.group_m});
    }
    load<void(const int*, int)>(origami, "peer_set_candidates")(rows.data(),
                                                                static_cast<int>(candidates.configs.size()));
    contestants.push_back(peer("Origami", origami));
  }
  for (const int top : {1, 10}) {
    contestants.push_back({fmt::format("Rooftile, top {}", top), [&, top](const Problem& problem) {
                             return fastest(estimator, {.problem = problem, .family = Family::tensile},
                                            candidates, top)
                                 .front()
                                 .config.block_m;
                           }});
  }
  contestants.push_back({"Rooftile, top 1, candidates prepared anew", [&](const Problem& problem) {
                           const RankRequest one{.problem = problem, .family = Family::tensile};
                           return fastest(estimator, one,
                                          given_candidates(estimator, one, candidates.configs), 1)
                               .front()
                               .config.block_m;
                         }});
  race(fmt::format("tensile on MI300X, bf16, the same {} candidates", candidates.configs.size()),
       make_problems(200, DType::bf16), contestants);
}

void race_deepgemm(const std::string& deepgemm) {
  const Estimator estimator = estimator_for("h100-sxm");
  std::vector<Contestant> contestants;
  if (!deepgemm.empty()) contestants.push_back(peer("DeepGEMM", deepgemm));
  for (const ModelKind model : {ModelKind::closed_form, ModelKind::physical}) {
    contestants.push_back({fmt::format("Rooftile, {}", name_of(model)),
                           listing_and_ranking(estimator, Family::deepgemm, model)});
  }
  race("deepgemm on H100, bf16, listing included", make_problems(1000, DType::bf16), contestants);
  race("deepgemm on H100, fp8, listing included", make_problems(1000, DType::fp8, Scales::block),
       contestants);
}

void time_triton() {
  const Estimator estimator = estimator_for("h100-sxm");
  race("triton on H100, bf16, listing included", make_problems(50, DType::bf16),
       {{"Rooftile, best config", listing_and_ranking(estimator, Family::triton, ModelKind::physical)},
        {"Rooftile, top 10 with explanations", [&](const Problem& problem) {
           return rank(estimator, {.problem = problem}).value().configs.front().config.block_m;
         }}});
}

void time_scaling() {
  const Estimator estimator = estimator_for("h100-sxm");
  const Ranker ranker = listing_and_ranking(estimator, Family::deepgemm, ModelKind::physical);
  const std::vector<Problem> problems = make_problems(100'000, DType::bf16);
  double few_s = std::numeric_limits<double>::infinity();
  double many_s = few_s;
  for (int round = 0; round < 3; ++round) {
    few_s = std::min(few_s, seconds_for(ranker, std::span(problems).first(10'000)));
    many_s = std::min(many_s, seconds_for(ranker, problems));
  }
  fmt::print("100,000 shapes against 10,000 (deepgemm on H100)\n  {:.3f} s against {:.3f} s: {:.2f}x\n",
             many_s, few_s, many_s / few_s);
}

}  // namespace
}  // namespace rooftile

int main(int argc, char** argv) try {
  std::map<std::string, std::string> peers{{"--origami", ""}, {"--deepgemm", ""}};
  for (int i = 1; i < argc; i += 2) {
    if (!peers.contains(argv[i]) || i + 1 == argc)
      throw std::runtime_error("Usage: bench_rank [--origami LIBRARY] [--deepgemm LIBRARY]");
    peers[argv[i]] = argv[i + 1];
  }
  rooftile::race_tensile(peers["--origami"]);
  rooftile::race_deepgemm(peers["--deepgemm"]);
  rooftile::time_triton();
  rooftile::time_scaling();
  return 0;
} catch (const std::exception& failure) {
  std::fputs(failure.what(), stderr);
  std::fputs("\n", stderr);
  return 1;
}
