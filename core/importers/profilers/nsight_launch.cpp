#include "core/importers/profilers/nsight_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/strings.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kDigits = "0123456789";

constexpr std::array<std::pair<std::string_view, PrintedVerdict>, 7> kVerdictPhrases{{
    {"of the available compute or memory performance", PrintedVerdict::high},
    {"grid is too small to fill", PrintedVerdict::small_grid},
    {"exhibits low compute throughput", PrintedVerdict::latency},
    {"memory is more heavily utilized", PrintedVerdict::memory},
    {"compute is more heavily utilized", PrintedVerdict::compute},
    {"compute and memory are well-balanced", PrintedVerdict::balanced},
    {"compute and memory are well balanced", PrintedVerdict::balanced},
}};

// The first that follows "cycles being stalled" names the reason.
constexpr std::array<std::pair<std::string_view, NsightFact>, 7> kStallPhrases{{
    {"scoreboard dependency on a l1tex", NsightFact::long_scoreboard},
    {"local and global (lg)", NsightFact::lg_throttle},
    {"scoreboard dependency on a", NsightFact::short_scoreboard},
    {"the mio", NsightFact::mio_throttle},
    {"cta barrier", NsightFact::barrier},
    {"pipe to be available", NsightFact::math_pipe_throttle},
    {"fixed latency execution", NsightFact::wait},
}};

constexpr std::array<std::pair<std::string_view, Metric>, 8> kPipes{{
    {"tensor", Metric::matrix},
    {"tc", Metric::matrix},
    {"fma", Metric::fp32},
    {"fp64", Metric::fp64},
    {"fp16", Metric::fp16},
    {"alu", Metric::integer},
    {"xu", Metric::special},
    {"lsu", Metric::load_store},
}};

// The number that stands right after `phrase`.
std::optional<double> number_after(std::string_view text, std::string_view phrase) {
  const std::size_t place = find_folded(text, phrase);
  if (place == std::string_view::npos) return std::nullopt;
  text.remove_prefix(place + phrase.size());
  return real_of(text.substr(0, text.find_first_not_of("0123456789.,")));
}

// "(128, 4, 1)", or a total.
std::array<std::int64_t, 3> read_nsight_sides(std::string_view text) {
  if (const auto total = count_of_cell(text)) return {*total, 1, 1};
  std::array<std::int64_t, 3> sides{};
  for (std::int64_t& side : sides) {
    text.remove_prefix(std::min(text.find_first_of(kDigits), text.size()));
    const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
    side = count_of_cell(digits).value_or(0);
    text.remove_prefix(digits.size());
  }
  return std::ranges::count(sides, 0) == 0 ? sides : std::array<std::int64_t, 3>{};
}

std::optional<std::int64_t> rounded(std::optional<double> value) {
  return value && *value < 0x1p53 ? std::optional<std::int64_t>(std::llround(*value)) : std::nullopt;
}

void keep_larger(std::optional<double>& kept, double value) { kept = std::max(kept.value_or(0), value); }

}  // namespace

std::optional<double> NsightNumbers::read(std::string_view text) {
  text = trim(text.substr(0, text.find('{')));  // A count of instances may follow in braces.
  if (text.starts_with("(!)")) text.remove_prefix(3);
  if (const auto mark = decimal_mark_of(text)) decimal_mark_ = *mark;
  // It prints two decimals, so a lone comma before three digits groups them in any locale.
  const bool has_comma = text.find(',') != std::string_view::npos;
  const auto value = real_of(text, {.decimal_mark = has_comma ? '.' : decimal_mark_});
  constexpr double kMost = 1e20;
  return value && *value >= 0 && *value <= kMost ? value : std::nullopt;
}

bool NsightLaunch::is_identity(std::string_view key) {
  return is_listed(
      key,
      "kernelname demangledname functionname device deviceid deviceattributedeviceindex devicename "
      "deviceattributedisplayname cc gridsize blocksize invocations");
}

void NsightLaunch::set_identity(std::string_view key, std::string_view value) {
  const auto keep_first = [value](std::string& kept) {
    if (kept.empty()) kept = value;
  };
  if (value.empty()) return;
  if (key == "demangledname") name_ = value;
  if (is_listed(key, "kernelname functionname")) keep_first(name_);
  if (is_listed(key, "device deviceid deviceattributedeviceindex")) keep_first(device_);
  if (is_listed(key, "devicename deviceattributedisplayname")) keep_first(device_name_);
  if (key == "cc") capability_ = real_of(value);
  if (key == "gridsize" && geometry_.blocks() == 0) geometry_.grid = read_nsight_sides(value);
  if (key == "blocksize" && geometry_.threads() == 0) geometry_.block = read_nsight_sides(value);
  if (key == "invocations") calls_ = count_of_cell(value, {.certain = false}).value_or(1);
}

void NsightLaunch::set(const NsightField& field, std::optional<double> value) {
  using enum NsightField::Kind;
  has_unmeasured_ = has_unmeasured_ || !value;
  if (!value) return;
  const double scaled = *value * field.scale;
  // Several counters may stand for one unit, which is as busy as the busiest of them.
  if (field.kind == metric) keep_larger(metrics_[field.metric], scaled);
  if (field.kind == metric_while_active) keep_larger(while_active_[field.metric], scaled);
  if (field.kind == stall_share && !this->fact(NsightFact::warp_cycles)) stalls_are_shares_ = true;
  auto& kept = facts_[static_cast<std::size_t>(field.fact)];
  if (field.kind == NsightField::Kind::fact && !kept) kept = scaled;
  if (field.kind == stall_share && stalls_are_shares_ && !kept) kept = scaled;
}

void NsightLaunch::add_pipe_rule(std::string_view text) {
  constexpr std::string_view kPhrase = " is the highest-utilized pipeline (";
  const auto percent = number_after(text, kPhrase);
  if (!percent) return;
  const std::size_t place = find_folded(text, kPhrase);
  constexpr std::size_t kReach = 80;
  Metrics& metrics = has_folded(text.substr(place, kReach), "elapsed") ? metrics_ : while_active_;
  for (const std::string_view word : words_of(text.substr(0, place))) {
    const auto pipe = std::ranges::find(kPipes, fold_name(word), &std::pair<std::string_view, Metric>::first);
    if (pipe != kPipes.end()) keep_larger(metrics[pipe->second], *percent / 100);
  }
}

void NsightLaunch::add_rule(std::string_view text) {
  for (const auto& [phrase, verdict] : kVerdictPhrases) {
    if (!printed_ && has_folded(text, phrase)) printed_ = verdict;
  }
  add_pipe_rule(text);
  if (const auto waves = number_after(text, "resulting in only "); waves && !metrics_[Metric::waves])
    metrics_.set(Metric::waves, std::min(*waves, 0.99));  // It is rounded to one decimal, and under one.
  if (const auto percent = number_after(text, "excessive sectors ("))
    metrics_.set_percent(Metric::coalescing, 100 - *percent);
  if (const auto percent = number_after(text, "excessive wavefronts ("))
    metrics_.set(Metric::bank_conflicts, *percent / (100 - *percent));
  const std::size_t stalled = find_folded(text, " cycles being stalled");
  if (stalled == std::string_view::npos || stalls_are_shares_) return;
  constexpr std::size_t kReach = 110;
  for (const auto& [phrase, stall] : kStallPhrases) {
    if (!has_folded(text.substr(stalled, kReach), phrase)) continue;
    facts_[static_cast<std::size_t>(stall)] = number_after(text, " spends ");
    return;
  }
}

std::optional<double> NsightLaunch::sum_of(NsightFact first, NsightFact second) const {
  if (!fact(first) && !fact(second)) return std::nullopt;
  return fact(first).value_or(0) + fact(second).value_or(0);
}

std::optional<double> NsightLaunch::seconds() const {
  const auto time = fact(NsightFact::duration) ? fact(NsightFact::duration) : fact(NsightFact::active_time);
  return time > 0.0 ? time : std::nullopt;
}

// A small grid keeps a few SMs busy and the GPU idle, so shares of active cycles become shares of all.
void NsightLaunch::add_active_metrics(Metrics& metrics) const {
  const double active = fact(NsightFact::active_cycles).value_or(0);
  const double elapsed = fact(NsightFact::elapsed_cycles).value_or(0);
  const double share = active > 0 && elapsed > active ? active / elapsed : 1;
  for (const Metric metric : all_of<Metric>()) {
    const auto& value = while_active_[metric];
    if (!value || metrics[metric]) continue;
    // The profiler's two totals are the largest of their parts. Only the matrix units can exceed theirs.
    const auto& total = metrics[metric <= Metric::shared ? Metric::memory : Metric::compute];
    const bool is_bounded = total && (metric != Metric::matrix || printed_);
    metrics.set(metric, is_bounded ? std::min(*value * share, total.value_or(1)) : *value * share);
  }
}

void NsightLaunch::add_stalls(Metrics& metrics) const {
  using enum NsightFact;
  const double all = stalls_are_shares_ ? 1 : fact(warp_cycles).value_or(0);
  const auto set_stall = [&](Metric metric, std::optional<double> cycles) {
    if (cycles && all > 0) metrics.set(metric, std::min(*cycles / all, 1.0));
  };
  set_stall(Metric::stall_memory, sum_of(long_scoreboard, lg_throttle));
  set_stall(Metric::stall_shared, sum_of(short_scoreboard, mio_throttle));
  set_stall(Metric::stall_barrier, fact(barrier));
  set_stall(Metric::stall_pipe, fact(math_pipe_throttle));
  set_stall(Metric::stall_operands, fact(NsightFact::wait));
}

Counters NsightLaunch::counters() const {
  using enum NsightFact;
  Counters counters{.metrics = metrics_, .printed = printed_};
  Metrics& metrics = counters.metrics;
  add_active_metrics(metrics);
  const bool measured = std::ranges::any_of(
      all_of<Metric>(), [&](Metric metric) { return metric <= Metric::issue && metrics[metric] > 0.0; });
  if (!measured && (fact(elapsed_cycles) == 0.0 || (has_unmeasured_ && !seconds()))) return {.failed = true};

  add_stalls(metrics);
  if (metrics[Metric::coalescing] == 0.0) metrics[Metric::coalescing].reset();  // It made no such loads.
  if (const auto lost = fact(conflicts), all = fact(shared_wavefronts); lost && all > lost)
    metrics.set(Metric::bank_conflicts, *lost / (all.value_or(0) - *lost));
  auto& rate = metrics[Metric::dram_bytes_per_s];
  if (!rate) rate = sum_of(dram_read_rate, dram_write_rate);
  const auto bytes = fact(dram_bytes) ? fact(dram_bytes) : sum_of(dram_read_bytes, dram_write_bytes);
  if (const auto time = seconds(); !rate && bytes && time) rate = *bytes / *time;
  for (const OccupancyCap cap : all_of<OccupancyCap>())
    counters.block_limits[cap] = facts_[static_cast<std::size_t>(limit_registers) + index_of(cap)];
  return counters;
}

std::size_t NsightLaunch::describe_gpu(CaptureBuilder& builder) const {
  const auto number = count_of_cell(device_);
  const std::size_t index = builder.gpu(number ? std::to_string(*number) : device_.empty() ? "0" : device_);
  CapturedGpu& gpu = builder.describe(index);
  gpu.vendor = Vendor::nvidia;
  if (gpu.name.empty()) gpu.name = device_name_.empty() && !number ? device_ : device_name_;
  const double major = capability_.value_or(fact(NsightFact::cc_major).value_or(0));
  const double minor = capability_ ? 0 : fact(NsightFact::cc_minor).value_or(0);
  if (const double version = (10 * major) + minor; version >= 10 && version < 1000)
    gpu.arch = fmt::format("sm_{}", std::lround(version));
  if (fact(NsightFact::sms) > 0.0) gpu.sms = rounded(fact(NsightFact::sms));
  if (fact(NsightFact::device_bytes) > 0.0) gpu.dram_bytes = fact(NsightFact::device_bytes);
  return index;
}

void NsightLaunch::add_to(CaptureBuilder& builder) const {
  using enum NsightFact;
  if (name_.empty()) return;
  const Counters measured = counters();
  SeenLaunch launch{
      .name = name_,
      .gpu = describe_gpu(builder),
      .geometry = geometry_,
      .resources = {.registers = rounded(fact(registers)),
                    .shared_bytes = rounded(sum_of(static_shared, dynamic_shared))},
      .counters = &measured,
      .calls = calls_,
  };
  if (const auto total = rounded(fact(blocks)); total > 0 && geometry_.blocks() == 0)
    launch.geometry.grid = {total.value_or(0), 1, 1};
  if (const auto total = rounded(fact(threads)); total > 0 && geometry_.threads() == 0)
    launch.geometry.block = {total.value_or(0), 1, 1};
  if (const auto time = seconds()) launch.total_s = *time * static_cast<double>(calls_);
  builder.add(launch);
}

}  // namespace rooftile
