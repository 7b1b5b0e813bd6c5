#include "core/diagnose/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <vector>

#include "core/diagnose/unfused_attention.hpp"
#include "core/diagnose/wording.hpp"

namespace rooftile {
namespace {

// DRAM traffic over this multiple of a GEMM's operands means that tiles are fetched again.
constexpr double kRefetching = 1.5;
constexpr double kFewActiveThreads = 0.75;

// Three significant digits, never with an exponent.
std::string figure(double value) {
  return fmt::format("{:.{}f}", value, static_cast<int>(value < 99.95) + static_cast<int>(value < 9.995));
}

bool agrees(PrintedVerdict printed, Bottleneck verdict) {
  constexpr EnumArray<PrintedVerdict, Bottleneck> kOurs{{Bottleneck::memory, Bottleneck::memory,
                                                         Bottleneck::compute, Bottleneck::mixed,
                                                         Bottleneck::latency, Bottleneck::latency}};
  return kOurs[printed] == verdict || (printed == PrintedVerdict::high && verdict == Bottleneck::compute);
}

// Each method gives a sentence or two, or nothing if it has nothing to say.
struct EvidenceWriter {
  const RunKernel& kernel;
  const Findings& findings;
  const Hardware& hardware;
  const FlowchartThresholds& thresholds;
  const Metrics& metrics = kernel.counters.metrics;
  const Signals& signals = findings.signals;

  [[nodiscard]] bool waits() const {
    return findings.decision.verdict != Bottleneck::memory &&
           findings.decision.verdict != Bottleneck::compute;
  }

  // " (DRAM 10.3%, L2 94%)"
  [[nodiscard]] std::string parts(std::initializer_list<Metric> among, double least) const {
    std::string text;
    for (const Metric metric : among) {
      if (!metrics[metric] || (metrics[metric] < least && metric != Metric::matrix)) continue;
      std::string unit = unit_text(metric, hardware);
      if (unit.starts_with("the ")) unit.erase(0, 4);
      text +=
          fmt::format("{}{} {}", text.empty() ? " (" : ", ", unit, percent_of(metrics[metric].value_or(0)));
    }
    return text.empty() ? text : text + ")";
  }

  [[nodiscard]] std::string time() const {
    const auto mean_s = mean_seconds(kernel);
    if (!mean_s) return {};
    if (kernel.calls == 1) return fmt::format("It ran once, for {}.", format_duration(*mean_s));
    return fmt::format("It ran {} times, for {} each on average.", with_commas(kernel.calls),
                       format_duration(*mean_s));
  }

  [[nodiscard]] std::string shape() const { return shape_text(kernel); }

  [[nodiscard]] std::string operation() const {
    const auto& match = kernel.match;
    if (!match) return {};
    std::string text =
        fmt::format("It {} the model's {}.", match->helps ? "is a helper of" : "runs", match->operation);
    if (match->doubt == MatchDoubt::none) return text;
    return fmt::format("{} The match is in doubt: {}.", text, doubt_text(match->doubt));
  }

  [[nodiscard]] std::string role() const {
    if (!is_unfused_attention(kernel)) return {};
    return fmt::format(
        "{} part of attention that runs as a batched product, a softmax and a batched product.",
        kernel.gaps_s ? "It is" : "By its count of calls, it looks like a");
  }

  [[nodiscard]] std::string prediction() const {
    const auto& predicted = kernel.predicted;
    if (!predicted || signals.in_conflict) return {};
    return fmt::format("{} is predicted to take {} ({} to {}; {}), limited by {}.",
                       kernel.has_matched_work() ? "The engine's usual kernel"
                       : kernel.gemm             ? "The best config for this shape"
                                                 : "A tuned kernel",
                       format_duration(predicted->seconds), format_duration(predicted->low_s),
                       format_duration(predicted->high_s), evidence_text(predicted->evidence),
                       limiter_text(predicted->limiter, hardware));
  }

  [[nodiscard]] std::string graph() const {
    if (kernel.graph_calls == 0) return {};
    if (kernel.graph_calls == kernel.calls) return "It is replayed from a graph.";
    return fmt::format("A graph replayed {} of them.", with_commas(kernel.graph_calls));
  }

  [[nodiscard]] std::string roofline() const {
    if (!findings.roofline || !findings.roofline->ops_per_s) return {};
    const RooflinePlace& place = *findings.roofline;
    if (kernel.has_matched_work() && !kernel.has_shape()) {
      return fmt::format("It moves {}, at {} GB/s: {} of the {}'s DRAM bandwidth.", shape(),
                         figure(place.bytes_per_s.value_or(0) / 1e9), percent_of(place.memory.value_or(0)),
                         hardware.label);
    }
    std::string text = fmt::format(
        "{} {} TFLOP/s",
        kernel.has_shape() ? "At " + shape() + (kernel.gemm ? " that is" : ", that is") : "It reaches",
        figure(place.ops_per_s.value_or(0) / 1e12));
    if (place.bytes_per_s) {
      text +=
          fmt::format(" and {} GB/s, or {} FLOP/byte", figure(*place.bytes_per_s / 1e9),
                      figure(*place.bytes_per_s > 0 ? place.ops_per_s.value_or(0) / *place.bytes_per_s : 0));
    }
    return text +
           fmt::format(": {} of the {}'s {} peak{}{}.", percent_of(place.compute.value_or(0)), hardware.label,
                       name_of(place.dtype), place.dtype_assumed ? " (the type is assumed)" : "",
                       place.memory ? " and " + percent_of(*place.memory) + " of its DRAM bandwidth" : "");
  }

  [[nodiscard]] std::string throughputs() const {
    using enum Metric;
    const std::string pipes = parts({matrix, fp32, fp64, fp16, integer, special, load_store, scalar}, 0.1);
    const std::string levels = parts({dram, l2, l1, shared}, 0);
    if (signals.from_roofline && levels.empty()) return {};
    const auto side = [](const std::optional<double>& value) { return percent_of(value.value_or(0)); };
    if (signals.compute && signals.memory) {
      return fmt::format("Compute is at {} of peak{} and memory at {}{}.", side(signals.compute), pipes,
                         side(signals.memory), levels);
    }
    if (signals.compute) return fmt::format("Compute is at {} of peak{}.", side(signals.compute), pipes);
    if (signals.memory) return fmt::format("Memory is at {} of peak{}.", side(signals.memory), levels);
    return {};
  }

  [[nodiscard]] std::string absence() const {
    if (signals.compute || signals.memory) {
      return fmt::format(
          "The file has no {} throughput, and what it has is under {}, so there is no verdict.",
          signals.compute ? "memory" : "compute", percent_of(thresholds.high));
    }
    if (kernel.has_shape() && kernel.total_s && !hardware.gpu) {
      return fmt::format(
          "Its shape is {}, but without the device's peaks that cannot be placed on a roofline.", shape());
    }
    return fmt::format("The file has neither compute nor memory throughput for it, and {}.",
                       kernel.total_s ? "a time alone does not show what limits a kernel" : "no time");
  }

  [[nodiscard]] std::string reasoning() const {
    const std::string_view side = name_of(findings.decision.verdict);
    switch (findings.decision.settled_by) {
      case Question::failed:
        return "The profiler measured nothing for it: the run failed, so there is no diagnosis.";
      case Question::conflict:
        return findings.conflict + " The evidence is in conflict.";
      case Question::high:
        return fmt::format("At {} or more, {} binds: the limit is {}.", percent_of(thresholds.high), side,
                           limiter_text(findings, hardware));
      case Question::launches:
        if (findings.is_starved) return "The GPU waits for these launches longer than they run.";
        return fmt::format(
            "It is one of many launches under {}, much of which a kernel spends filling and draining the "
            "GPU. This rests on times alone.",
            format_duration(thresholds.short_kernel_s));
      case Question::missing:
        return absence();
      case Question::model:
        if (kernel.is_predicted_collective())
          return fmt::format("It exchanges {}, and its time is near enough to that prediction to go by it.",
                             shape());
        return fmt::format("Neither roof alone settles it, so the model does: {} binds.", side);
      case Question::low:
        if (signals.from_roofline && findings.limiter == KernelLimiter::stalls) {
          return fmt::format(
              "Both are under {}, so it is far from either roof. Only counters would show what it waits for.",
              percent_of(thresholds.near_roof));
        }
        return fmt::format("Both are under {}, so it mostly waits; the likeliest cause is {}.",
                           percent_of(signals.from_roofline ? thresholds.near_roof : thresholds.low),
                           limiter_text(findings, hardware));
      case Question::margin:
        return fmt::format("{} leads by {:.0f} points, so the limit is {}.", capitalised(std::string(side)),
                           100 * std::abs(signals.compute.value_or(0) - signals.memory.value_or(0)),
                           limiter_text(findings, hardware));
      case Question::balanced:
        break;
    }
    return fmt::format("They are within {:.3g} points of each other, so neither alone binds.",
                       100 * thresholds.margin);
  }

  [[nodiscard]] std::string gaps() const {
    if (!kernel.gaps_s || kernel.gaps_s < kernel.total_s.value_or(0) / 2 || kernel.gaps_s <= 0) return {};
    return fmt::format(
        "The GPU stood idle for {} before {}.",
        format_duration(*kernel.gaps_s / static_cast<double>(std::max<std::int64_t>(kernel.calls, 1))),
        kernel.calls == 1 ? "it" : "each, on average");
  }

  [[nodiscard]] std::string grid() const {
    const double blocks = kernel.geometry.blocks();
    const auto sms = static_cast<double>(hardware.sms.value_or(0));
    const double waves = findings.waves.value_or(0);
    const std::string size = blocks > 0 && blocks < 1e15
                                 ? "Its grid of " + count_of(std::llround(blocks), hardware.block())
                                 : "Its grid";
    if (blocks > 0 && blocks < sms) {
      return fmt::format("{} leaves {:.0f} of the {:.0f} {}s empty.", size, sms - blocks, sms, hardware.sm());
    }
    if (waves <= 0 || filled_fraction(waves) >= kLeastFilledWaves || signals.from_roofline) return {};
    if (waves < 1) return waits() ? fmt::format("{} fills {:.2f} of one wave.", size, waves) : "";
    return fmt::format("{} makes {:.2f} waves, so the last is only {} full.", size, waves,
                       percent_of(waves - std::floor(waves)));
  }

  [[nodiscard]] std::string occupancy() const {
    const auto& achieved = metrics[Metric::occupancy];
    const auto& possible = metrics[Metric::theoretical_occupancy];
    const auto reached = achieved ? achieved : possible;
    if (!reached || (!waits() && reached >= kLowOccupancy)) return {};
    std::string text = fmt::format("Occupancy is {}{}", achieved ? "" : "at most ", percent_of(*reached));
    if (achieved && possible) text += " of a possible " + percent_of(*possible);
    if (!findings.occupancy_cap) return text + ".";
    text += ", capped by " + cap_text(*findings.occupancy_cap, hardware);
    const KernelResources& uses = kernel.resources;
    if (findings.occupancy_cap == OccupancyCap::registers && uses.registers) {
      text += fmt::format(" ({} a thread)", *uses.registers);
    } else if (findings.occupancy_cap == OccupancyCap::shared_memory && uses.shared_bytes) {
      text += fmt::format(" ({} bytes a {})", with_commas(*uses.shared_bytes), hardware.block());
    }
    const auto& limits = kernel.counters.block_limits;
    const bool tied = findings.occupancy_cap == OccupancyCap::registers && limits[OccupancyCap::registers] &&
                      limits[OccupancyCap::registers] == limits[OccupancyCap::shared_memory];
    return text + (tied ? fmt::format(" and equally by {}.", hardware.shared()) : ".");
  }

  [[nodiscard]] std::string symptoms() const {
    std::vector<std::string> seen;
    const auto share = [&](Metric metric) { return percent_of(metrics[metric].value_or(0)); };
    if (findings.main_stall && waits()) {
      seen.push_back(fmt::format("{}s spend {} of their time stalled on {}", hardware.warp(),
                                 share(*findings.main_stall), unit_text(*findings.main_stall, hardware)));
    }
    if (const auto conflicts = metrics[Metric::bank_conflicts]; conflicts > kManyBankConflicts) {
      seen.push_back(fmt::format("{} has {} bank conflicts an access", hardware.shared(),
                                 figure(conflicts.value_or(0))));
    }
    if (metrics[Metric::bank_conflicts] > kManyBankConflicts &&
        metrics[Metric::shared] >= kBusyWithConflicts) {
      seen.push_back(fmt::format("it moves data in only {} of its cycles",
                                 percent_of(useful_shared(metrics).value_or(0))));
    }
    if (metrics[Metric::coalescing] && metrics[Metric::coalescing] < kPoorCoalescing) {
      seen.push_back(fmt::format("only {} of the bytes moved were asked for", share(Metric::coalescing)));
    }
    if (metrics[Metric::l2_hit] && findings.decision.verdict != Bottleneck::compute) {
      seen.push_back(fmt::format("the L2 hit rate is {}", share(Metric::l2_hit)));
    }
    if (metrics[Metric::active_threads] > 0 && metrics[Metric::active_threads] < kFewActiveThreads) {
      seen.push_back(
          fmt::format("only {} of a {}'s lanes are active", share(Metric::active_threads), hardware.warp()));
    }
    if (kernel.resources.spill_bytes > 0) {
      seen.push_back(fmt::format("each thread keeps {} in scratch memory",
                                 count_of(kernel.resources.spill_bytes.value_or(0), "byte")));
    }
    return seen.empty() ? "" : capitalised(join_choices(seen, "and")) + ".";
  }

  [[nodiscard]] std::string traffic() const {
    if (!kernel.gemm || !findings.roofline || signals.in_conflict || !metrics[Metric::dram]) return {};
    const double needed = findings.roofline->memory.value_or(0);
    const double ratio = needed > 0 ? metrics[Metric::dram].value_or(0) / needed : 0;
    if (ratio < kRefetching) return "The counters agree with the shape and the time.";
    return fmt::format("DRAM moves {} the bytes that the shape needs.", times_text(ratio));
  }

  [[nodiscard]] std::string provenance() const {
    std::string text;
    if (kernel.sampled_calls > 0) {
      text = fmt::format("The counters are from {} of these launches, in another file. ",
                         with_commas(kernel.sampled_calls));
    }
    const auto printed = kernel.counters.printed;
    if (printed && !signals.failed && !agrees(*printed, findings.decision.verdict)) {
      text += fmt::format("The file's own label is \"{}\". ", name_of(*printed));
    }
    return text.substr(0, text.size() - (text.empty() ? 0 : 1));
  }
};

}  // namespace

std::string write_evidence(const RunKernel& kernel, const Findings& findings, const Hardware& hardware,
                           const FlowchartThresholds& thresholds) {
  const EvidenceWriter writer{kernel, findings, hardware, thresholds};
  if (findings.signals.failed) return writer.reasoning();
  std::string paragraph;
  for (const std::string& sentence :
       {writer.time(), writer.graph(), writer.operation(), writer.role(), writer.roofline(),
        writer.prediction(), writer.throughputs(), writer.reasoning(), writer.gaps(), writer.grid(),
        writer.occupancy(), writer.symptoms(), writer.traffic(), writer.provenance()}) {
    if (!sentence.empty()) paragraph.append(paragraph.empty() ? "" : " ").append(sentence);
  }
  return paragraph;
}

}  // namespace rooftile
