// How fast one thread ranks, alone and against peers. Every call that is timed is of the public header.
//
//   bench_rank [--origami LIBRARY] [--deepgemm LIBRARY]
//
// A peer is a shared library around that project's own selection code, with this C interface:
//
//   int peer_pick(int m, int n, int k, int operand_bits);  // Ranks, and returns the best block_m.
//   void peer_set_candidates(const int* rows, int count);  // Origami only: tile, instruction, tile order.
//
// Contestants take turns on the same problems, and each keeps its fastest round of this thread's CPU time.
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <functional>
#include <limits>
#include <map>
#include <rooftile/rooftile.hpp>
#include <stdexcept>

#include "core/base/splitmix.hpp"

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
    const std::uint64_t octave = std::uint64_t{1} << (splitmix64(4 * i) % 14);
    const auto m = static_cast<std::int64_t>(octave + (splitmix64((4 * i) + 1) % octave));
    problems.push_back(make_problem(m, kWidths[splitmix64((4 * i) + 2) % kWidths.size()],
                                    kWidths[splitmix64((4 * i) + 3) % kWidths.size()], dtype));
    problems.back().scales = scales;
  }
  return problems;
}

Estimator estimator_for(std::string_view device) { return load_estimator(device).value(); }

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + (1e-9 * static_cast<double>(now.tv_nsec));
}

double seconds_for(const Ranker& rank, std::span<const Problem> problems) {
  const double start = thread_seconds();
  std::int64_t picks = 0;
  for (const Problem& problem : problems) picks += rank(problem);
  if (picks <= 0) throw std::runtime_error("A contestant picked nothing.");
  return thread_seconds() - start;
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
    fmt::print("  {:<52}{:>9.2f} µs a problem{:>9.3f}x\n", contestants[i].name,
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

// A library's fixed kernels: one for each tile and instruction. Origami chooses its own split.
std::vector<Config> library_kernels(const Estimator& estimator) {
  const auto listed = shortlist(estimator, {.problem = make_problem(8192, 8192, 8192, DType::bf16),
                                            .family = Family::tensile,
                                            .pins = parse_pins("split_k=1 group_m=8").value(),
                                            .top = 10'000});
  std::vector<Config> configs;
  for (const Timed& timed : listed.value()) configs.push_back(timed.config);
  std::ranges::sort(configs);
  return configs;
}

Contestant origami_on(const std::string& library, std::span<const Config> configs) {
  std::vector<int> rows;
  for (const Config& c : configs) {
    rows.insert(rows.end(), {c.block_m, c.block_n, c.block_k, c.instruction.m, c.instruction.n,
                             c.instruction.k, c.group_m});
  }
  load<void(const int*, int)>(library, "peer_set_candidates")(rows.data(), static_cast<int>(configs.size()));
  return peer(fmt::format("Origami, on {} tensile kernels", configs.size()), library);
}

// The first number after `key` in a JSON text.
double number_after(const std::string& json, std::string_view key) {
  const std::size_t place = json.find(fmt::format("\"{}\":", key));
  if (place == std::string::npos) throw std::runtime_error(json.substr(0, 400));
  return std::stod(json.substr(place + key.size() + 3, 32));
}

// Origami's turn is a sample of the same shapes.
void race_workload(const Contestant* origami, std::size_t origami_candidates) {
  constexpr int kRounds = 5;
  const std::vector<Problem> problems = make_problems(5000, DType::bf16);
  std::string table = "M,N,K\\n";
  // No two rows are of one shape.
  for (std::int64_t row = 0; const Problem& problem : problems) {
    table +=
        fmt::format("{},{},{}\\n", problem.m, problem.n + (128 * (row / 64)), problem.k + (128 * (row % 64)));
    ++row;
  }
  const std::string request = fmt::format(
      R"({{"command": "workload", "device": "mi300x", "family": "tensile", "text": "{}"}})", table);
  const auto sample = std::span(problems).first(500);
  std::string report;
  double own_s = std::numeric_limits<double>::infinity();
  double peer_s = own_s;
  for (int round = 0; round < kRounds; ++round) {
    if (origami != nullptr) peer_s = std::min(peer_s, seconds_for(origami->rank, sample));
    const double start = thread_seconds();
    report = ask_json(request);
    own_s = std::min(own_s, thread_seconds() - start);
  }
  const double candidates = number_after(report, "candidates_scored");
  fmt::print("workload on 5,000 tensile shapes, text to {:.1f} MB of JSON\n  {:.3f} s, {:.1f} ns a candidate",
             static_cast<double>(report.size()) / 1e6, own_s, 1e9 * own_s / candidates);
  const double peer_each_s = peer_s / static_cast<double>(sample.size() * origami_candidates);
  if (origami != nullptr)
    fmt::print(" against {:.1f}: {:.3f}x", 1e9 * peer_each_s, own_s / candidates / peer_each_s);
  fmt::print("\n");
}

void race_origami(const std::string& library) {
  const Estimator mi300x = estimator_for("mi300x");
  const Estimator h100 = estimator_for("h100-sxm");
  const std::vector<Config> configs = library_kernels(mi300x);
  const PreparedConfigs prepared = prepare_configs(mi300x, configs).value();
  const auto tensile = [](const Problem& problem, std::int64_t top) {
    return RankRequest{.problem = problem, .family = Family::tensile, .top = top};
  };
  std::vector<Contestant> contestants;
  if (!library.empty()) contestants.push_back(origami_on(library, configs));
  const auto enter = [&](std::string name, auto best) {
    contestants.push_back(
        {std::move(name), [best](const Problem& problem) { return int{best(problem).block_m}; }});
  };
  for (const int top : {1, 5}) {
    enter(fmt::format("best_configs of the same, top {}", top), [&, top](const Problem& p) {
      return best_configs(prepared, tensile(p, top)).value().front().config;
    });
  }
  enter("rank_configs of the same", [&](const Problem& p) {
    return rank_configs(mi300x, tensile(p, 1), configs).value().front().config;
  });
  enter("score_configs of the same", [&](const Problem& p) {
    return score_configs(mi300x, tensile(p, 1), configs).value().front().config;
  });
  enter("rank, top 5, tensile on MI300X",
        [&](const Problem& p) { return rank(mi300x, tensile(p, 5)).value().configs.front().config; });
  enter("shortlist, top 5, tensile on MI300X",
        [&](const Problem& p) { return shortlist(mi300x, tensile(p, 5)).value().front().config; });
  enter("rank, top 5, triton on H100", [&](const Problem& p) {
    return rank(h100, {.problem = p, .top = 5}).value().configs.front().config;
  });
  enter("the same with a new estimator each time", [&](const Problem& p) {
    return rank(estimator_for("h100-sxm"), {.problem = p, .top = 5}).value().configs.front().config;
  });
  race("bf16", make_problems(200, DType::bf16), contestants);
  race_workload(library.empty() ? nullptr : &contestants.front(), configs.size());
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
  rooftile::race_origami(peers["--origami"]);
  rooftile::race_deepgemm(peers["--deepgemm"]);
  rooftile::time_scaling();
  return 0;
} catch (const std::exception& failure) {
  std::fputs(failure.what(), stderr);
  std::fputs("\n", stderr);
  return 1;
}
