#include "core/diagnose/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "core/base/lists.hpp"
#include "core/diagnose/caller_advice.hpp"
#include "core/diagnose/features.hpp"
#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/unfused_attention.hpp"
#include "core/diagnose/wording.hpp"

namespace rooftile {
namespace {

// Past this, tuning the same algorithm has little left to give.
constexpr double kAtTheRoof = 0.85;

constexpr double kUnusedPipe = 0.01;

struct Wanted {
  bool is_known;
  std::string_view figure;
};

class Adviser {
 public:
  Adviser(const RunKernel& kernel, const Findings& findings, const Hardware& hardware,
          const ModelConfigUse& config)
      : kernel_(kernel), findings_(findings), hardware_(hardware), config_(config) {}

  Advice advise() &&;

 private:
  // In a sentence, {sm}, {warp}, {block} and {shared} become the vendor's own words.
  void add(std::vector<std::string>& list, std::string_view sentence) const {
    std::string text = fmt::format(fmt::runtime(sentence), fmt::arg("sm", hardware_.sm()),
                                   fmt::arg("warp", hardware_.warp()), fmt::arg("block", hardware_.block()),
                                   fmt::arg("shared", hardware_.shared()));
    if (!is_among(text, advice_.prefer_first)) add_once(list, std::move(text));
  }
  void first(std::string_view sentence) { add(advice_.prefer_first, sentence); }
  void consider(std::string_view sentence) { add(advice_.consider, sentence); }
  void later(std::string_view sentence) { add(advice_.deprioritize, sentence); }

  [[nodiscard]] const std::optional<double>& metric(Metric which) const {
    return kernel_.counters.metrics[which];
  }
  [[nodiscard]] bool is(KernelJob job) const { return kernel_.type.job == job; }
  [[nodiscard]] bool is_tiled() const { return kernel_.type.multiplies() || metric(Metric::matrix) > 0.05; }

  [[nodiscard]] bool is_about_launches() const {
    return findings_.decision.verdict == Bottleneck::latency &&
           findings_.limiter != KernelLimiter::bank_conflicts &&
           (findings_.is_short || findings_.limiter == KernelLimiter::launch);
  }

  std::string another_pass(std::string_view purpose);
  std::string pass_for(std::string_view purpose, std::initializer_list<Wanted> figures);
  void for_idle_matrix_units();
  void for_memory();
  void for_bank_conflicts();
  void for_compute();
  void for_pipe();
  void for_waiting();
  void for_occupancy();
  void for_stalls();
  void for_no_verdict();
  void for_symptoms();
  void for_job();
  void for_own_kernel();

  const RunKernel& kernel_;
  const Findings& findings_;
  const Hardware& hardware_;
  const ModelConfigUse& config_;
  Advice advice_;
};

std::string Adviser::another_pass(std::string_view purpose) {
  // A benchmark's label for a kernel need not be the name of its function.
  const std::string filter = kernel_.profiler == Profiler::metrics ? "" : kernel_filter(kernel_.name);
  advice_.next_command = counter_command(hardware_, filter);
  if (!advice_.next_command.empty()) return fmt::format("{}: `{}`", purpose, advice_.next_command);
  return fmt::format("{}: `{}` on NVIDIA, or `{}` on AMD", purpose,
                     counter_command({.vendor = Vendor::nvidia}, filter),
                     counter_command({.vendor = Vendor::amd}, filter));
}

// It asks only for the figures that the file lacks.
std::string Adviser::pass_for(std::string_view purpose, std::initializer_list<Wanted> figures) {
  std::vector<std::string> missing;
  for (const Wanted& wanted : figures) {
    if (!wanted.is_known) missing.emplace_back(wanted.figure);
  }
  if (missing.empty()) missing.emplace_back("the stalls of each source line");
  return another_pass(fmt::format("{}, for {}", purpose, join_choices(missing, "and")));
}

void Adviser::for_idle_matrix_units() {
  const bool idle =
      metric(Metric::matrix) ? metric(Metric::matrix) < kUnusedPipe : findings_.busiest_pipe == Metric::fp32;
  const bool starved_of_data = findings_.limiter == KernelLimiter::dram;
  if (!kernel_.type.multiplies() || !idle || starved_of_data || is_about_launches()) return;
  first(
      fmt::format("It multiplies without {}. Move the work to them, with operands of a type that they take.",
                  unit_text(Metric::matrix, hardware_)));
}

void Adviser::for_bank_conflicts() {
  first(
      "Remove the bank conflicts: pad each row in {shared} by 16 bytes, or swizzle its columns with an "
      "exclusive or of the row.");
  first("Read and write {shared} 16 bytes at a time, and keep values that one thread reuses in registers.");
}

void Adviser::for_memory() {
  constexpr std::string_view kFuse =
      "Fuse it with the kernel before or after it, so that their intermediate tensor makes no round trip to "
      "memory.";
  switch (findings_.limiter) {
    case KernelLimiter::bank_conflicts:
      for_bank_conflicts();
      break;
    case KernelLimiter::shared_memory:
    case KernelLimiter::l1:
      first(
          "Give each thread a larger tile in registers, so that a value read from {shared} or L1 is used "
          "more often.");
      first("Read {shared} 16 bytes at a time, and exchange values within a {warp} by shuffles.");
      first(how_to_vectorise(hardware_));
      later("Cutting DRAM traffic: DRAM is not the busy part.");
      break;
    case KernelLimiter::l2:
      first(
          "Ask L2 for less: make the innermost accesses contiguous, since a strided or broadcast access "
          "fetches a whole sector for a few bytes.");
      first(
          "Tile for reuse: stage what a {block} reads more than once in {shared} or registers, with larger "
          "tiles.");
      consider(how_to_share_tiles(hardware_));
      consider(kFuse);
      later("Cutting DRAM traffic alone: L2 saturates first.");
      break;
    default:
      if (metric(Metric::coalescing) && metric(Metric::coalescing) < kPoorCoalescing)
        first(how_to_vectorise(hardware_));
      first(kFuse);
      if (is_tiled()) {
        first("Tile for reuse: larger and deeper tiles, walked in groups that share operands in L2.");
        consider("Split K only if the grid is too small and the partial sums add little traffic.");
      }
      first("Move fewer bytes: store the tensors in a narrower type, and recompute what is cheap.");
      if (findings_.signals.memory < kAtTheRoof) {
        first(how_to_vectorise(hardware_));
        consider(how_to_prefetch(hardware_));
      } else {
        later("Tuning {block} sizes or load widths: this close to the peak, only moving fewer bytes helps.");
      }
  }
  if (findings_.limiter == KernelLimiter::memory_system)
    consider(another_pass("Find which level of memory is busy"));
  later("Shaving arithmetic instructions: the compute pipes already wait for data.");
}

void Adviser::for_pipe() {
  switch (findings_.busiest_pipe.value_or(Metric::compute)) {
    case Metric::fp64:
      first(
          "Use fp32 wherever accuracy allows, and look for double literals (1.0 for 1.0f) that promote a "
          "whole expression.");
      return;
    case Metric::special:
      first(
          "Call fewer transcendentals: multiply by a reciprocal that is computed once, use exp2, and convert "
          "types outside the loop.");
      return;
    case Metric::integer:
    case Metric::scalar:
      first(
          "Cut index arithmetic: advance pointers, use 32-bit indices, and make divisors compile-time "
          "constants.");
      return;
    case Metric::load_store:
      first("Issue fewer, wider memory instructions, and keep reused values in registers.");
      return;
    default:
      break;
  }

  if (is_tiled() || !findings_.busiest_pipe) first(how_to_feed_matrix_units(hardware_));
  if (!findings_.busiest_pipe) consider(another_pass("Find which pipe is busy"));
}

void Adviser::for_compute() {
  if (findings_.limiter == KernelLimiter::matrix) {
    first(how_to_feed_matrix_units(hardware_));
  } else {
    for_pipe();
  }
  const auto narrower = how_to_narrow_types(hardware_, operand_type(kernel_));
  if (narrower && (is_tiled() || !findings_.busiest_pipe)) first(*narrower);
  first(
      "Clean the inner loop: hoist what does not change, peel the bounds checks off, and turn branches into "
      "selects.");
  consider(
      "Use fast-math intrinsics where their error is acceptable, once the layout of the math is settled.");
  if (findings_.attained_compute() < kAtTheRoof)
    consider("Trade registers against occupancy by sweeping the tile size and the {warp} count.");
  later("Fusion that saves launches but costs registers.");
}

void Adviser::for_occupancy() {
  // A tiled matrix kernel hides latency mostly by its pipeline.
  if (is_tiled()) first(how_to_prefetch(hardware_));
  if (findings_.occupancy_cap == OccupancyCap::registers) {
    first(how_to_cut_registers(hardware_));
  } else if (findings_.occupancy_cap == OccupancyCap::shared_memory) {
    first(
        "Use less {shared} a {block}, through a smaller tile or one stage fewer, until another {block} fits "
        "on each {sm}.");
  } else if (findings_.occupancy_cap == OccupancyCap::blocks) {
    first(
        "Use larger {block}s, of 128 threads or more: the {sm} runs out of {block} slots before it is full.");
  } else if (metric(Metric::theoretical_occupancy) >= kLowOccupancy) {
    first("Even out the work between {warp}s and {block}s: the occupancy that is possible is not reached.");
  } else {
    first("Raise occupancy: use fewer registers a thread or less {shared} a {block}, whichever caps it.");
    consider(another_pass("Find what caps occupancy"));
  }
}

void Adviser::for_stalls() {
  if (findings_.main_stall == Metric::stall_barrier) {
    first("Synchronise less often, and even out the work that {warp}s do between barriers.");
  } else if (findings_.main_stall == Metric::stall_shared) {
    first("Make fewer, wider accesses to {shared}, and issue them well before their values are needed.");
  } else if (findings_.main_stall == Metric::stall_operands || findings_.main_stall == Metric::stall_pipe) {
    first("Break chains of dependent instructions: unroll, with several independent accumulators a thread.");
  } else if (is_tiled()) {
    first(how_to_prefetch(hardware_));
  } else {
    first("Hide the stalls: give each thread several independent loads before it uses the first.");
  }
}

// A kernel that is long and yet keeps no unit busy: launches are not its trouble.
void Adviser::for_waiting() {
  switch (findings_.limiter) {
    case KernelLimiter::small_grid:
      first(
          "Launch more {block}s, at least one for each {sm}: use smaller tiles, or batch independent "
          "problems.");
      consider("Split the reduction between {block}s, and sum their parts in a second pass.");
      break;
    case KernelLimiter::tail_wave:
      first("Size the {block}s so that the grid is a whole number of waves, or many more of them.");
      first("Launch one persistent wave that loops over the work, which spreads the remainder evenly.");
      break;
    case KernelLimiter::bank_conflicts:
      for_bank_conflicts();
      break;
    case KernelLimiter::occupancy:
      for_occupancy();
      break;
    default:
      break;
  }
  for_stalls();
  if (is_tiled()) consider(how_to_feed_matrix_units(hardware_));
  if (!is_tiled()) consider(how_to_vectorise(hardware_));
  if (!findings_.main_stall) {
    consider(pass_for("Profile it again", {{false, "what the {warp}s stall on"},
                                           {metric(Metric::occupancy).has_value(), "the occupancy"}}));
  }
  later("Cutting launches or arithmetic: the time goes to waiting inside the kernel.");
}

void Adviser::for_no_verdict() {
  const Question question = findings_.decision.settled_by;
  const Signals& signals = findings_.signals;
  const bool has_remedy = !advice_.prefer_first.empty();
  // What the name or the order of launches shows needs no counters.
  const auto ask = [&](std::string_view sentence) { has_remedy ? consider(sentence) : first(sentence); };
  const auto has = [&](Metric which) { return metric(which).has_value(); };
  if (question == Question::failed) {
    first(
        "Check that the program runs to its end without the profiler, and that no kernel in it faults or is "
        "stopped by a display's watchdog.");
    first(another_pass("Then profile it again"));
  } else if (question == Question::balanced) {
    ask(pass_for("Take one more pass", {{has(Metric::l2_hit), "the L2 hit rate"},
                                        {has(Metric::matrix), "the matrix units' activity"},
                                        {has(Metric::occupancy), "occupancy"}}));
    consider("Time it at a larger and a smaller size, to see which side grows.");
  } else if (is(KernelJob::communication)) {
    first(
        "This kernel waits for other GPUs, so compare the ranks' traces: the one that enters it last is the "
        "slow one.");
    consider(another_pass("Collect counters on a run with one GPU"));
  } else if (question == Question::conflict) {
    ask("Check that the time, the shape, the type and the device all belong to the same launch.");
    consider(another_pass("If they do, profile it again"));
  } else {
    if (findings_.from_graph && kernel_.type.multiplies() && !kernel_.has_shape() && !kernel_.match &&
        !config_.is_given)
      ask("A graph records no shapes. If it runs a language model, give its config.json with the trace.");
    if (kernel_.match && !kernel_.match->helps && !kernel_.has_shape() && !kernel_.match->work &&
        hardware_.gpu)
      ask("Its shape needs what the trace does not say. Give --batch and --context for decode, --prompts for "
          "prefill, and --tp if GPUs share the model.");
    ask(pass_for("Take one more pass", {{signals.compute.has_value(), "compute throughput"},
                                        {signals.memory.has_value(), "memory throughput"}}));
  }
  if (question == Question::missing && is(KernelJob::gemm) &&
      ((!kernel_.gemm && !kernel_.match) || !hardware_.gpu)) {
    consider(fmt::format(
        "Give {}, to place it on the roofline without counters{}.",
        kernel_.gemm    ? "its device"
        : hardware_.gpu ? "its shape"
                        : "its shape and its device",
        kernel_.gemm || findings_.from_graph ? "" : " (PyTorch records shapes with record_shapes=True)"));
  }
  if (const auto others = how_to_try_others(kernel_, hardware_); others && question != Question::failed)
    consider(*others);
  if (!has_remedy) later("Any rewrite, until that pass shows what binds.");
}

void Adviser::for_symptoms() {
  if (metric(Metric::coalescing) && metric(Metric::coalescing) < kPoorCoalescing)
    consider(how_to_vectorise(hardware_));
  if (metric(Metric::bank_conflicts) > kManyBankConflicts &&
      findings_.limiter != KernelLimiter::bank_conflicts) {
    consider("Pad or swizzle the rows in {shared}, against its bank conflicts.");
  }
  if (kernel_.resources.spill_bytes > 0) {
    consider("Remove the use of scratch memory: shrink the tile, and index local arrays only by constants.");
  }
  const double waves = findings_.waves.value_or(0);
  if (waves > 1 && filled_fraction(waves) < kLeastFilledWaves &&
      findings_.limiter != KernelLimiter::tail_wave && !findings_.signals.from_roofline) {
    consider("Size the grid to a whole number of waves: its last one is mostly empty.");
  }
}

void Adviser::for_job() {
  constexpr std::array<std::pair<KernelJob, std::string_view>, 6> kRecipes{{
      {KernelJob::softmax,
       "Compute the maximum and the sum in one pass (online softmax), so that a row is read once."},
      {KernelJob::rms_norm,
       "Read each row once: sum its squares while it is held in registers, and fuse the residual addition."},
      {KernelJob::layer_norm,
       "Take the mean and the variance in one pass (Welford), with the row held in registers."},
      {KernelJob::attention,
       "Skip the tiles that a causal mask hides, and split long sequences between {block}s when decoding."},
      {KernelJob::cross_entropy, "Use an online log-sum-exp, so that the probabilities are never written."},
      {KernelJob::rotary, "Cache the sine and cosine tables, and rotate queries and keys in one kernel."},
  }};
  for (const auto& [job, recipe] : kRecipes) {
    if (is(job)) consider(recipe);
    advice_.has_recipe = advice_.has_recipe || is(job) || is(KernelJob::gemm);
  }
}

void Adviser::for_own_kernel() {
  // Whoever serves a model switches a back end before rewriting one.
  if (const auto others = how_to_try_others(kernel_, hardware_); others && kernel_.match) first(*others);
  const Bottleneck verdict = findings_.decision.verdict;
  if (verdict == Bottleneck::memory) {
    for_memory();
  } else if (verdict == Bottleneck::compute) {
    for_compute();
  } else if (!is_about_launches()) {
    for_waiting();
  }
  for_symptoms();
  for_job();
  if (const auto others = how_to_try_others(kernel_, hardware_)) consider(*others);
}

Advice Adviser::advise() && {
  const Bottleneck verdict = findings_.decision.verdict;
  advise_on_call(advice_, kernel_, config_);
  if (is_unfused_attention(kernel_)) {
    later("Tuning this kernel by itself: fused attention does away with it.");
    advice_.tiers = {3};
    advice_.has_recipe = true;
    return std::move(advice_);
  }
  if (verdict == Bottleneck::unknown || verdict == Bottleneck::mixed) {
    for_no_verdict();
    return std::move(advice_);
  }
  advice_.tiers = is_about_launches() ? std::vector{4, 3} : std::vector{4, 1, 2};
  if (verdict == Bottleneck::memory) advice_.tiers = {1, 2, 3};
  if (verdict == Bottleneck::compute) advice_.tiers = {3, 1, 5};
  for_idle_matrix_units();
  if (is_about_launches()) advise_on_launches(advice_, kernel_, findings_, hardware_);
  if (kernel_.type.is_editable()) {
    for_own_kernel();
  } else if (!is_about_launches()) {
    advise_on_closed_kernel(advice_, kernel_, findings_, hardware_);
  }
  // Counters are collected by replaying a kernel alone, and a collective then waits for ever.
  if (advice_.next_command.empty() && !is(KernelJob::communication) &&
      (!findings_.signals.compute || !findings_.signals.memory || findings_.signals.from_roofline)) {
    const bool counted = !findings_.signals.from_roofline;
    consider(pass_for("Confirm with counters", {{counted && findings_.signals.compute, "compute throughput"},
                                                {counted && findings_.signals.memory, "memory throughput"}}));
  }
  return std::move(advice_);
}

}  // namespace

Advice advise(const RunKernel& kernel, const Findings& findings, const Hardware& hardware,
              const ModelConfigUse& config) {
  return Adviser(kernel, findings, hardware, config).advise();
}

}  // namespace rooftile
