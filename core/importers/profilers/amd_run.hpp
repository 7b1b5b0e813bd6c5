// The files of one run on an AMD GPU, and how they are joined. The hardware counts few things at once, so a
// profiler runs the program several times and writes each pass to a file of its own.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/diagnose/amd_counters.hpp"
#include "core/diagnose/capture.hpp"

namespace rooftile {

struct AmdDispatch {
  std::int64_t id = 0;
  std::uint32_t name = 0;  // Places in the table's lists.
  std::uint32_t gpu = 0;
  Geometry geometry;
  KernelResources resources;
  std::int64_t start_ns = 0;
  double seconds = kNotKnown;
  std::int64_t correlation = 0;
  std::vector<AmdCount> counts;

  // Keeps a value that it has already. True if the counter is new.
  bool add_count(AmdCount count);
};

struct AmdDispatches {
  Profiler profiler = Profiler::rocprof;
  CaptureKind kind = CaptureKind::trace;
  std::vector<std::string> names;
  std::vector<std::string> gpus;
  std::set<std::string, std::less<>> counter_names;  // Those that are not used too.
  std::deque<AmdDispatch> dispatches;                // In order of id. Never empty.
  std::vector<AmdSystem> agents;                     // If the file describes its own GPUs.
  std::vector<std::string> warnings;
};

// "TCC_EA0_RDREQ_sum" and "TCC_EA_RDREQ[3]" are one counter.
std::optional<AmdCounter> find_amd_counter(std::string_view name);

// The place of a text in `list`, to which it is added if it is new.
using TextPlaces = std::unordered_map<std::string, std::uint32_t>;
std::uint32_t place_in(std::vector<std::string>& list, TextPlaces& places, std::string_view text);

// If some of its dispatches have a time, and others do not.
void warn_of_untimed(AmdDispatches& run);

struct AmdDescription {
  enum class Kind : std::uint8_t { sysinfo, roofline, agents };
  Kind kind = Kind::sysinfo;
  std::vector<AmdSystem> systems;  // Never empty.
};

// Takes a field of sysinfo.csv, agent_info.csv or a report's System Info. `key` is as `column_key` gives it.
void describe_system(AmdSystem& system, std::string_view key, std::string_view value);

// Adds what `pass` has and `run` lacks, if both list the same dispatches. Unless they are known to be of one
// run, `pass` must bring a new counter: otherwise it is another process, or the program run again.
bool join_pass(AmdDispatches& run, const AmdDispatches& pass, bool is_same_run);

// What the descriptions say of the GPU with this key.
AmdSystem system_of(std::string_view gpu, std::span<const AmdDescription* const> descriptions);

Capture capture_of_dispatches(const AmdDispatches& run, std::span<const AmdDescription* const> descriptions,
                              const Profile* device);

}  // namespace rooftile
