// Whether the band plans hold on real threads: predicted times beside measured ones.
//
//   rooftile probe --backend cpu -o cpu.json
//   bench_bands cpu.json [--generated]
//
// It times each distinct layer of the presets alone, from one dense input to one dense output, and then whole
// networks. Plans take turns, and each keeps its fastest round. --generated takes
// random layers instead, and prints the factors on two prices that would fit them best.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <iterator>
#include <limits>
#include <set>
#include <span>
#include <stdexcept>

#include "core/bands/cost.hpp"
#include "core/bands/planner.hpp"
#include "core/bands/presets.hpp"
#include "core/base/lists.hpp"
#include "core/device/profile_json.hpp"
#include "native-probe/cpu/topology.hpp"
#include "tests/bands/convolution.hpp"
#include "tests/bands/networks.hpp"

namespace rooftile::bands {
namespace {

using Clock = std::chrono::steady_clock;

struct Trial {
  Plan plan;  // With the default model's costs.
  double measured_ns = std::numeric_limits<double>::infinity();
};

struct Contest {
  std::string name;
  Job job;
  std::vector<Trial> trials;  // The first is unsplit.
  std::size_t chosen = 0;
  std::size_t reference = 0;
  double reference_predicted_ns = 0;  // By its own model.

  [[nodiscard]] double best_ns() const {
    return std::ranges::min(trials, {}, &Trial::measured_ns).measured_ns;
  }
};

template <class T>
T or_throw(const Result<T>& result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *result;
}

// A plan that two planners both choose is timed once.
std::size_t enter(Contest& contest, const Plan& plan) {
  const auto same = [](const Step& a, const Step& b) {
    return a.layout == b.layout && a.parallel == b.parallel;
  };
  const Plan entrant = priced(contest.job, plan);
  for (std::size_t index = 0; index < contest.trials.size(); ++index) {
    if (std::ranges::equal(contest.trials[index].plan, entrant, same)) return index;
  }
  contest.trials.push_back({.plan = entrant});
  return contest.trials.size() - 1;
}

// The rivals keep one count throughout: 1, the powers of two, the workers and their neighbours and multiples.
Contest make_contest(std::string name, const Job& job) {
  Contest contest{.name = std::move(name), .job = job};
  const std::int64_t workers = job.workers;
  std::set<std::int64_t> counts{1, std::max<std::int64_t>(1, workers - 1), workers + 1};
  for (std::int64_t count = 2; count < workers; count *= 2) counts.insert(count);
  for (const std::int64_t each : {1, 2, 3, 5}) counts.insert(each * workers);
  for (const std::int64_t count : counts) {
    Plan plan;
    for (const Shape& shape : job.shapes)
      plan.push_back({.layout = balanced_layout(shape, std::min(count, shape.batch * shape.out_height)),
                      .parallel = true});
    enter(contest, plan);
  }
  const auto decisions = decide_reference(job);
  const Plan reference = reference_plan(job, decisions);
  contest.chosen = enter(contest, best_plan(job, decisions));
  contest.reference = enter(contest, reference);
  contest.reference_predicted_ns = total_ns(reference);
  return contest;
}

// Sums in another order round differently.
void check_output(const Contest& contest, const test::Tensor& output, const test::Tensor& unsplit) {
  const auto near = [](float a, float b) { return std::abs(a - b) <= 1e-3F * (1 + std::abs(b)); };
  if (!std::ranges::equal(output, unsplit, near))
    throw std::runtime_error(contest.name + ": a plan's output differs from the unsplit convolution's.");
}

// A first, untimed run of a plan warms its caches. Slow layers get one run of each; fast ones, many.
void time_plans(Contest& contest, probe::ThreadPool& threads) {
  constexpr std::chrono::milliseconds kTurn{8};
  const test::Operands operands = test::make_operands(contest.job, false);
  test::Tensor unsplit;
  for (Trial& trial : contest.trials) {
    test::BandedConvolution convolution(contest.job, trial.plan, operands);
    convolution.run(threads);
    const auto end = Clock::now() + kTurn;
    for (auto start = Clock::now(); start < end; start = Clock::now()) {
      convolution.run(threads);
      trial.measured_ns =
          std::min(trial.measured_ns, std::chrono::duration<double, std::nano>(Clock::now() - start).count());
    }
    if (unsplit.empty()) unsplit = convolution.output();
    check_output(contest, convolution.output(), unsplit);
  }
}

Contest layer_contest(const Shape& shape, std::int64_t workers, const Prices& prices) {
  const Layer& layer = shape.layer;
  return make_contest(fmt::format("{}x{}x{} to {}, {}x{}/{}", shape.channels, shape.height, shape.width,
                                  layer.out_channels, layer.kernel, layer.kernel, layer.stride),
                      {.shapes = {shape}, .workers = workers, .prices = prices});
}

std::vector<Contest> preset_layers(std::int64_t workers, const Prices& prices) {
  std::vector<Contest> contests;
  std::set<std::string> seen;
  for (const Preset preset : all_of<Preset>()) {
    for (const Shape& shape : or_throw(shapes_of(preset_network(preset)))) {
      Contest contest = layer_contest(shape, workers, prices);
      if (seen.insert(contest.name).second) contests.push_back(std::move(contest));
    }
  }
  return contests;
}

std::vector<Contest> generated_layers(std::int64_t workers, const Prices& prices) {
  constexpr double kMostMultiplyAdds = 4e8;
  test::Dice dice(1);
  std::vector<Contest> contests;
  while (contests.size() < 60) {
    const std::int64_t kernel = std::array{1, 3, 3, 5}[static_cast<std::size_t>(dice.between(0, 3))];
    const Network network{
        .channels = 8 * dice.up_to_power(1, 6),
        .height = dice.up_to_power(6, 5),
        .width = dice.up_to_power(6, 5),
        .layers = {{8 * dice.up_to_power(2, 5), kernel, dice.between(3, 6) / 3, kernel / 2}}};
    const Shape shape = or_throw(shapes_of(network)).front();
    const double outputs = shape.positions(shape.out_height) * static_cast<double>(shape.layer.out_channels);
    if (outputs * shape.patch_values() <= kMostMultiplyAdds)
      contests.push_back(layer_contest(shape, workers, prices));
  }
  return contests;
}

std::vector<Contest> whole_networks(std::int64_t workers, const Prices& prices) {
  std::vector<Contest> contests;
  for (const Preset preset : {Preset::resnet_18, Preset::resnet_20, Preset::yolo}) {
    Network network = preset_network(preset);
    network.workers = workers;
    contests.push_back(make_contest(std::string(name_of(preset)), or_throw(make_job(network, prices))));
  }
  return contests;
}

// The most bands of any layer, the predicted and the measured time, and that over the best.
std::string cells(const Contest& contest, std::size_t index, double predicted_ns) {
  const Trial& trial = contest.trials[index];
  const auto count = [](const Step& step) { return step.layout.size(); };
  return fmt::format("{:5} {:9.1f} {:9.1f} {:6.3f}", count(std::ranges::max(trial.plan, {}, count)),
                     predicted_ns / 1e3, trial.measured_ns / 1e3, trial.measured_ns / contest.best_ns());
}

void print_table(const std::vector<Contest>& contests) {
  constexpr std::string_view kHeadings = "bands predicted  measured  /best";
  fmt::println("\n{:28} | {:32} | {:32} | rivals\n{:28} | {} | {} | bands: predicted/measured", "",
               "default planner", "reference planner", "times in µs", kHeadings, kHeadings);
  for (const Contest& contest : contests) {
    fmt::print("{:28} | {} | {} |", contest.name,
               cells(contest, contest.chosen, total_ns(contest.trials[contest.chosen].plan)),
               cells(contest, contest.reference, contest.reference_predicted_ns));
    for (const Trial& trial : contest.trials) {
      if (&trial == &contest.trials[contest.chosen]) continue;
      fmt::print(" {}: {:.0f}/{:.0f}", trial.plan.front().layout.size(), total_ns(trial.plan) / 1e3,
                 trial.measured_ns / 1e3);
    }
    fmt::println("");
  }
}

// Of every plan's time, at these prices.
std::vector<double> errors_at(const std::vector<Contest>& contests, const Prices& prices) {
  std::vector<double> errors;
  for (const Contest& contest : contests) {
    Job job = contest.job;
    job.prices = prices;
    for (const Trial& trial : contest.trials)
      errors.push_back(std::abs((total_ns(priced(job, trial.plan)) / trial.measured_ns) - 1));
  }
  return errors;
}

void print_summary(const std::vector<Contest>& contests) {
  fmt::println("\nOver {} layers. The targets are 5% above the best, and a median error of 20%.",
               contests.size());
  for (const bool reference : {false, true}) {
    double logs = 0;
    double worst = 1;
    std::vector<double> errors;
    for (const Contest& contest : contests) {
      const Trial& trial = contest.trials[reference ? contest.reference : contest.chosen];
      const double predicted_ns = reference ? contest.reference_predicted_ns : total_ns(trial.plan);
      logs += std::log(trial.measured_ns / contest.best_ns());
      worst = std::max(worst, trial.measured_ns / contest.best_ns());
      errors.push_back(std::abs((predicted_ns / trial.measured_ns) - 1));
    }
    fmt::println(
        "{:9}: {:.1f}% above the best (geometric mean), {:.1f}% at worst; time error {:.1f}% (median), "
        "{:.1f}% "
        "at worst",
        reference ? "reference" : "default", 100 * std::expm1(logs / static_cast<double>(contests.size())),
        100 * (worst - 1), 100 * median_of(errors), 100 * std::ranges::max(errors));
  }
  const auto errors = errors_at(contests, contests.front().job.prices);
  fmt::println("The default model's median error on all {} plans: {:.1f}%", errors.size(),
               100 * median_of(errors));
}

void print_fit(const std::vector<Contest>& contests) {
  std::array<double, 3> best{std::numeric_limits<double>::infinity()};
  for (int product = 10; product <= 40; ++product) {
    for (int copy = 5; copy <= 80; ++copy) {
      Prices prices = contests.front().job.prices;
      prices[Price::multiply_add_ns] *= product / 20.0;
      prices[Price::byte_ns] *= copy / 20.0;
      double sum = 0;
      for (const double error : errors_at(contests, prices)) sum += error;
      best = std::min(best, {sum, product / 20.0, copy / 20.0});
    }
  }
  fmt::println("The mean error is least with multiply_add_ns x {:.2f} and byte_ns x {:.2f}.", best[1],
               best[2]);
}

Prices load_prices(const char* path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(fmt::format("{} cannot be read.", path));
  const Profile profile = or_throw(read_profile(std::string(std::istreambuf_iterator<char>(file), {})));
  const MeasuredPrices measured = or_throw(measured_prices(profile));
  Prices prices = kDefaultPrices;
  fmt::println("{}", profile.device.name);
  for (const Price price : all_of<Price>()) {
    if (price == Price::grain_ns) continue;
    if (!measured[price]) throw std::runtime_error(fmt::format("The profile gives no {}.", name_of(price)));
    prices[price] = measured[price]->ns;
    fmt::println("{:16} {:<9.4g} {}", name_of(price), prices[price], measured[price]->source);
  }
  return prices;
}

// A thread that spins gets less processor time than passes if other programs want its core.
void warn_if_busy(probe::ThreadPool& threads) {
  constexpr std::chrono::duration<double> kSpin{0.25};
  const std::clock_t before = std::clock();
  const auto end = Clock::now() + kSpin;
  threads.run(threads.size(), [&](std::size_t /*worker*/) {
    while (Clock::now() < end) {
    }
  });
  const double seconds = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
  const double share = seconds / kSpin.count() / static_cast<double>(threads.size());
  if (share < 0.9)
    fmt::println("Warning: other programs took {:.0f}% of the cores. The times mean little.",
                 100 * (1 - share));
}

void run(std::span<char*> arguments) {
  std::set<std::string_view> options(arguments.begin() + (arguments.empty() ? 0 : 1), arguments.end());
  const bool generated = options.erase("--generated") > 0;
  if (arguments.empty() || !options.empty())
    throw std::runtime_error("Usage: bench_bands PROFILE [--generated]");
  const Prices prices = load_prices(arguments.front());
  const probe::Topology topology = probe::read_topology();
  const auto workers = static_cast<std::int64_t>(topology.workers);
  probe::ThreadPool threads(topology.workers, topology.pins());
  fmt::println("{}", count_of(workers, "core"));

  auto layers = generated ? generated_layers(workers, prices) : preset_layers(workers, prices);
  auto networks = generated ? std::vector<Contest>() : whole_networks(workers, prices);
  // Rounds lie far apart, so that no passing disturbance spoils all of a plan's runs.
  constexpr int kRounds = 4;
  for (int round = 0; round < kRounds; ++round) {
    warn_if_busy(threads);
    for (Contest& contest : layers) time_plans(contest, threads);
    for (Contest& contest : networks) time_plans(contest, threads);
  }
  print_table(layers);
  if (!generated) print_table(networks);
  print_summary(layers);
  if (generated) print_fit(layers);
}

}  // namespace
}  // namespace rooftile::bands

int main(int count, char** words) {
  try {
    rooftile::bands::run(std::span(words + 1, words + count));
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::fputs("\n", stderr);
    return 1;
  }
}
