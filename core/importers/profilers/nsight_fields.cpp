#include "core/importers/profilers/nsight_fields.hpp"

#include <array>
#include <string>
#include <utility>

#include "core/base/strings.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

using Kind = NsightField::Kind;

// Names here are as `column_key` gives them, with "sm" for "smsp", and separated by spaces.
template <class Target>
using Names = std::pair<Target, std::string_view>;

constexpr std::array kPercentages{
    Names<Metric>{Metric::compute, "computesmthroughput computesm sm solsm smsol"},
    Names<Metric>{Metric::memory, "memorythroughput memory solmemory memorysol"},
    Names<Metric>{Metric::dram, "dramthroughput soldram solfb dramcyclesactive"},
    Names<Metric>{Metric::l2, "l2cachethroughput soll2cache soll2"},
    Names<Metric>{Metric::matrix, "smpipetensorcyclesactive smpipetccyclesactive"},
    Names<Metric>{Metric::fp32, "smpipefmacyclesactive smpipefmaheavycyclesactive"},
    Names<Metric>{Metric::fp64, "smpipefp64cyclesactive"},
    Names<Metric>{Metric::integer, "smpipealucyclesactive smpipealuheavycyclesactive"},
    Names<Metric>{Metric::special, "sminstexecutedpipexu"},
    Names<Metric>{Metric::load_store, "sminstexecutedpipelsu"},
    Names<Metric>{Metric::issue, "smissueactive"},
    Names<Metric>{Metric::occupancy, "achievedoccupancy smwarpsactiveavgpctofpeaksustainedactive"},
    Names<Metric>{Metric::theoretical_occupancy, "theoreticaloccupancy smmaximumwarpsperactivecyclepct"},
    Names<Metric>{Metric::l1_hit, "l1texhitrate l1hitrate l1textsectorhitratepct"},
    Names<Metric>{Metric::l2_hit, "l2hitrate ltstsectorhitratepct"},
};

constexpr std::array kPercentagesWhileActive{
    Names<Metric>{Metric::l1, "l1texcachethroughput soll1texcache soltex"},
    Names<Metric>{Metric::issue, "issueslotsbusy"},
};

// Counters that are given as a percentage of their peak. One that ends in '*' stands for all that start so.
constexpr std::array kUnits{
    Names<Metric>{Metric::compute, "smthroughput"},
    Names<Metric>{Metric::memory, "gpucomputememorythroughput"},
    Names<Metric>{Metric::dram, "dramthroughput gpudramthroughput dramcyclesactive drambytes"},
    Names<Metric>{Metric::l2, "ltsthroughput ltstbytes ltstsectors"},
    Names<Metric>{Metric::l1, "l1texthroughput"},
    Names<Metric>{Metric::shared, "l1texdatapipelsuwavefrontsmemshared"},
    Names<Metric>{Metric::matrix,
                  "smpipetensor* smpipetccyclesactive sminstexecutedpipetensor* smopspathtensor*"},
    Names<Metric>{Metric::fp32, "smpipefmacyclesactive smpipefmaheavycyclesactive sminstexecutedpipefma"},
    Names<Metric>{Metric::fp64, "smpipefp64cyclesactive sminstexecutedpipefp64"},
    Names<Metric>{Metric::fp16,
                  "smpipefp16cyclesactive sminstexecutedpipefp16 sminstexecutedpipefmatypefp16"},
    Names<Metric>{Metric::integer, "smpipealucyclesactive smpipealuheavycyclesactive sminstexecutedpipealu"},
    Names<Metric>{Metric::special, "sminstexecutedpipexu"},
    Names<Metric>{Metric::load_store, "sminstexecutedpipelsu"},
    Names<Metric>{Metric::scalar, "sminstexecutedpipeuniform"},
    Names<Metric>{Metric::issue, "smissueactive sminstissued"},
};

struct ScaledMetric {
  Metric metric;
  std::string_view names;
  double scale;
};
constexpr std::array kOtherMetrics{
    ScaledMetric{Metric::waves, "wavespersm launchwavespermultiprocessor", 1},
    ScaledMetric{Metric::active_threads, "avgactivethreadsperwarp smthreadinstexecutedperinstexecutedratio",
                 1.0 / 32},
    ScaledMetric{Metric::coalescing, "smsassaveragedatabytespersectormemglobalopldratio", 1.0 / 32},
    ScaledMetric{Metric::coalescing, "smsassaveragedatabytespersectormemglobalopldpct", 0.01},
};

using enum NsightFact;
constexpr std::array kFacts{
    Names<NsightFact>{duration, "duration gputimeduration gputimedurationsum gputimedurationavg"},
    Names<NsightFact>{active_time, "gputimeactivesum gputimeactiveavg"},
    Names<NsightFact>{elapsed_cycles,
                      "elapsedcycles gpccycleselapsedmax smcycleselapsedavg smcycleselapsedmax"},
    Names<NsightFact>{active_cycles, "smactivecycles smcyclesactiveavg"},
    Names<NsightFact>{dram_bytes, "drambytessum"},
    Names<NsightFact>{dram_read_bytes, "drambytesreadsum"},
    Names<NsightFact>{dram_write_bytes, "drambyteswritesum"},
    Names<NsightFact>{dram_read_rate, "drambytesreadsumpersecond"},
    Names<NsightFact>{dram_write_rate, "drambyteswritesumpersecond"},
    Names<NsightFact>{blocks, "gridsize launchgridsize"},
    Names<NsightFact>{threads, "blocksize launchblocksize"},
    Names<NsightFact>{registers, "registersperthread launchregistersperthread"},
    Names<NsightFact>{static_shared, "staticsharedmemoryperblock launchsharedmemperblockstatic"},
    Names<NsightFact>{dynamic_shared, "dynamicsharedmemoryperblock launchsharedmemperblockdynamic"},
    Names<NsightFact>{limit_registers, "blocklimitregisters launchoccupancylimitregisters"},
    Names<NsightFact>{limit_shared_memory, "blocklimitsharedmem launchoccupancylimitsharedmem"},
    Names<NsightFact>{limit_warps, "blocklimitwarps launchoccupancylimitwarps"},
    Names<NsightFact>{limit_blocks, "blocklimitsm launchoccupancylimitblocks"},
    Names<NsightFact>{conflicts, "l1texdatabankconflictspipelsumemsharedsum"},
    Names<NsightFact>{shared_wavefronts, "l1texdatapipelsuwavefrontsmemsharedsum"},
    Names<NsightFact>{warp_cycles, "warpcyclesperissuedinstruction smaveragewarplatencyperinstissuedratio"},
    Names<NsightFact>{sms, "sms launchsmcount deviceattributemultiprocessorcount"},
    Names<NsightFact>{device_bytes, "deviceattributetotalmemory"},
    Names<NsightFact>{cc_major, "deviceattributecomputecapabilitymajor"},
    Names<NsightFact>{cc_minor, "deviceattributecomputecapabilityminor"},
};

constexpr std::array kStalls{
    Names<NsightFact>{long_scoreboard, "longscoreboard"},
    Names<NsightFact>{lg_throttle, "lgthrottle"},
    Names<NsightFact>{short_scoreboard, "shortscoreboard"},
    Names<NsightFact>{mio_throttle, "miothrottle"},
    Names<NsightFact>{barrier, "barrier"},
    Names<NsightFact>{math_pipe_throttle, "mathpipethrottle"},
    Names<NsightFact>{NsightFact::wait, "wait"},
};

template <class Target, std::size_t Size>
std::optional<Target> look_up(const std::array<Names<Target>, Size>& table, std::string_view key) {
  for (const auto& [target, names] : table) {
    if (is_listed(key, names)) return target;
    if (!names.ends_with('*')) continue;
    for (const std::string_view name : words_of(names)) {
      if (name.ends_with('*') && key.starts_with(name.substr(0, name.size() - 1))) return target;
    }
  }
  return std::nullopt;
}

// What `key` has between a start and an end, if it has both.
std::string_view between(std::string_view key, std::string_view start, std::string_view end) {
  if (key.size() < start.size() + end.size() || !key.starts_with(start) || !key.ends_with(end)) return {};
  return key.substr(start.size(), key.size() - start.size() - end.size());
}

// Its prefixes are decimal: a Kbyte is 1,000 bytes.
double scale_of(std::string_view unit) {
  if (const auto seconds = seconds_in(unit)) return *seconds;
  const std::string key = column_key(unit.substr(0, unit.find('/')));
  constexpr std::array<std::pair<std::string_view, double>, 4> kPrefixes{
      {{"kbyte kb", 1e3}, {"mbyte mb", 1e6}, {"gbyte gb", 1e9}, {"tbyte tb", 1e12}}};
  for (const auto& [spellings, scale] : kPrefixes) {
    if (is_listed(key, spellings)) return scale;
  }
  return 1;
}

std::string key_of(std::string_view name) {
  // A metric that a section samples has the section's names before its own.
  if (const std::size_t unit_end = name.find("__"); unit_end != std::string_view::npos)
    name.remove_prefix(name.rfind('.', unit_end) + 1);
  std::string key = column_key(name);
  if (key.starts_with("smsp") && has_folded(name, "smsp__")) key.erase(2, 2);
  if (key.starts_with("solsm") && key.size() > std::string_view("solsm").size()) key.erase(0, 3);
  return key;
}

std::optional<NsightField> find_percentage(const std::string& key) {
  const auto percent = [](Kind kind, Metric metric) { return NsightField{kind, metric, {}, 0.01}; };
  if (const auto metric = look_up(kPercentages, key)) return percent(Kind::metric, *metric);
  if (const auto metric = look_up(kPercentagesWhileActive, key))
    return percent(Kind::metric_while_active, *metric);
  const std::size_t peak = key.find("pctofpeaksustained");
  if (peak == std::string::npos || peak < 3 || !is_listed(key.substr(peak - 3, 3), "avg sum")) return {};
  const auto metric = look_up(kUnits, std::string_view(key).substr(0, peak - 3));
  if (!metric) return std::nullopt;
  const bool of_an_sm = key.starts_with("sm") || key.starts_with("l1");
  return percent(of_an_sm && key.ends_with("active") ? Kind::metric_while_active : Kind::metric, *metric);
}

std::optional<NsightField> find_stall(const std::string& key) {
  for (const std::string_view reason :
       {between(key, "stall", ""), between(key, "smaveragewarpsissuestalled", "perissueactiveratio")}) {
    if (const auto fact = look_up(kStalls, reason)) return NsightField{.kind = Kind::fact, .fact = *fact};
  }
  const auto fact = look_up(kStalls, between(key, "smwarpissuestalled", "perwarpactivepct"));
  if (!fact) return std::nullopt;
  return NsightField{.kind = Kind::stall_share, .fact = *fact, .scale = 0.01};
}

}  // namespace

std::optional<NsightField> find_nsight_field(std::string_view name, std::string_view unit) {
  if (const UnitLabel label = split_unit(name); name.ends_with(']')) {
    name = label.name;
    if (unit.empty()) unit = label.unit;
  }
  const std::string key = key_of(name);
  // "Memory Throughput" names both a percentage and a rate.
  const bool is_rate = unit.find('/') != std::string_view::npos;
  if (key == "drambytessumpersecond" || (is_rate && key == "memorythroughput"))
    return NsightField{.metric = Metric::dram_bytes_per_s, .scale = scale_of(unit)};
  if (const auto field = is_rate ? std::nullopt : find_percentage(key)) return field;
  for (const auto& [metric, names, scale] : kOtherMetrics) {
    if (is_listed(key, names)) return NsightField{.metric = metric, .scale = scale};
  }
  const auto fact = look_up(kFacts, key);
  if (!fact) return find_stall(key);
  const bool is_time = *fact == duration || *fact == active_time;
  return NsightField{
      .kind = Kind::fact, .fact = *fact, .scale = is_time ? seconds_in(unit).value_or(1e-9) : scale_of(unit)};
}

}  // namespace rooftile
