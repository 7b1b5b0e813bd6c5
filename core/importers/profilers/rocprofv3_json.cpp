// `rocprofv3 --output-format json`: for each process, its agents, counters and kernels, then records that
// name them by id.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/base/arithmetic.hpp"
#include "core/base/strings.hpp"
#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/rows.hpp"
#include "core/importers/row_notes.hpp"
#include "core/io/json_stream.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kToolKey = "rocprofiler-sdk-tool";

// Timestamps are past 2^53, where a double drops nanoseconds.
std::optional<std::int64_t> whole_number(JsonValue value) {
  const auto number = parse_integer(value.text(), "");
  return number && *number >= 0 ? std::optional(*number) : std::nullopt;
}

std::optional<std::int64_t> size_in(JsonValue object, std::string_view key) {
  return count_of_cell(object[key].text());
}

// Ids have 64 bits and no sign, so they stay text.
std::string handle_in(JsonValue object, std::string_view key) {
  const JsonValue id = object[key];
  return std::string((id.kind() == JsonKind::object ? id["handle"] : id).text());
}

struct KernelSymbol {
  std::string name;
  KernelResources resources;
};

struct RecordedDispatch {
  std::int64_t line = 0;
  std::string kernel;
  std::string agent;
  AmdDispatch dispatch;
  std::vector<std::pair<std::string, double>> counts;  // By the counter's id.
};

// Ids hold within one process.
struct ProfiledProcess {
  std::map<std::string, std::string> gpu_keys;  // By the agent's id.
  std::map<std::string, std::string> counter_names;
  std::map<std::string, KernelSymbol> symbols;
  std::vector<RecordedDispatch> dispatches;
  std::map<std::int64_t, std::size_t>
      places;  // By the dispatch's id. The trace and the counters both list it.
};

class Rocprofv3JsonReader {
 public:
  void take(std::string_view list, JsonValue item, std::int64_t line) {
    if (list == "agents") add_agent(item);
    if (list == "counters") process_.counter_names[handle_in(item, "id")] = item["name"].text();
    if (list == "kernel_symbols") add_symbol(item);
    if (list == "kernel_dispatch") dispatch_of(item, line);
    if (list == "counter_collection") add_counts(item, line);
  }

  void end_process() {
    for (RecordedDispatch& recorded : process_.dispatches) {
      const auto symbol = process_.symbols.find(recorded.kernel);
      if (symbol == process_.symbols.end() || symbol->second.name.empty()) {
        notes_.add(recorded.line, "left out", "Its kernel is not among the file's kernel_symbols.");
        continue;
      }
      AmdDispatch& dispatch = recorded.dispatch;
      const auto key = process_.gpu_keys.find(recorded.agent);
      dispatch.name = place_in(run_.names, names_, symbol->second.name);
      dispatch.gpu =
          place_in(run_.gpus, gpus_, key == process_.gpu_keys.end() ? recorded.agent : key->second);
      for (const auto figure :
           {&KernelResources::registers, &KernelResources::shared_bytes, &KernelResources::spill_bytes}) {
        if (!(dispatch.resources.*figure)) dispatch.resources.*figure = symbol->second.resources.*figure;
      }
      for (const auto& [id, value] : recorded.counts) {
        const std::string& name = process_.counter_names[id];
        run_.kind = CaptureKind::counters;
        run_.counter_names.insert(name);
        if (const auto counter = find_amd_counter(name)) dispatch.add_count({*counter, value});
      }
      run_.dispatches.push_back(std::move(dispatch));
    }
    process_ = {};
  }

  Result<Imported> finish(std::optional<std::int64_t> cut_at) {
    end_process();
    run_.warnings = notes_.sentences();
    if (cut_at) run_.warnings.push_back(cut_off_warning(*cut_at));
    if (run_.dispatches.empty() && !run_.warnings.empty()) return fail(no_kernels_error(run_.warnings));
    if (run_.dispatches.empty()) {
      return fail(
          ErrorCode::unknown_format, "",
          "This JSON of rocprofv3's has no kernel dispatches. Record them with `rocprofv3 --kernel-trace "
          "--output-format json -- PROGRAM`.");
    }
    std::ranges::stable_sort(run_.dispatches, {}, &AmdDispatch::id);
    warn_of_untimed(run_);
    return std::move(run_);
  }

 private:
  void add_agent(JsonValue agent) {
    AmdSystem system;
    for (const JsonValue value : agent)
      describe_system(system, column_key(value.key()), std::string(value.text()));
    constexpr std::int64_t kCpuAgent = 1;
    if (size_in(agent, "type") == kCpuAgent) return;
    // As the tool's CSV files number it.
    auto node = size_in(agent, "logical_node_id");
    if (!node) node = size_in(agent, "node_id");
    system.gpu.key = node ? std::to_string(*node) : handle_in(agent, "id");
    process_.gpu_keys[handle_in(agent, "id")] = system.gpu.key;
    run_.agents.push_back(std::move(system));
  }

  void add_symbol(JsonValue item) {
    KernelSymbol symbol{.resources = {.shared_bytes = size_in(item, "group_segment_size"),
                                      .spill_bytes = size_in(item, "private_segment_size")}};
    for (const std::string_view key :
         name_list("formatted_kernel_name", "demangled_kernel_name", "kernel_name")) {
      if (symbol.name.empty()) symbol.name = item[key].text();
    }
    if (const auto vgprs = size_in(item, "arch_vgpr_count"))
      symbol.resources.registers = *vgprs + size_in(item, "accum_vgpr_count").value_or(0);
    // A list with room for every id has empty entries.
    if (!symbol.name.empty()) process_.symbols[handle_in(item, "kernel_id")] = std::move(symbol);
  }

  RecordedDispatch* dispatch_of(JsonValue record, std::int64_t line) {
    const JsonValue info = record["dispatch_info"];
    const auto start = whole_number(record["start_timestamp"]);
    const auto end = whole_number(record["end_timestamp"]);
    if (!info || (start && end && *end < *start)) {
      notes_.add(line, "left out", !info ? "It has no dispatch_info." : "It ends before it starts.");
      return nullptr;
    }
    const auto id = whole_number(info["dispatch_id"]);
    std::size_t place = process_.dispatches.size();
    if (id) place = process_.places.try_emplace(*id, place).first->second;
    if (place == process_.dispatches.size()) {
      process_.dispatches.push_back({.line = line,
                                     .kernel = handle_in(info, "kernel_id"),
                                     .agent = handle_in(info, "agent_id"),
                                     .dispatch = launch_of(info, id.value_or(0))});
    }
    AmdDispatch& dispatch = process_.dispatches[place].dispatch;
    if (start && end > 0 && std::isnan(dispatch.seconds)) {
      dispatch.start_ns = *start;
      dispatch.seconds = static_cast<double>(end.value_or(0) - *start) / 1e9;
    }
    return &process_.dispatches[place];
  }

  // The tool counts a grid in threads.
  static AmdDispatch launch_of(JsonValue info, std::int64_t id) {
    AmdDispatch dispatch{.id = id,
                         .resources = {.shared_bytes = size_in(info, "group_segment_size"),
                                       .spill_bytes = size_in(info, "private_segment_size")}};
    const JsonValue grid = info["grid_size"];
    const JsonValue block = info["workgroup_size"];
    constexpr auto kAxes = name_list("x", "y", "z");
    for (std::size_t i = 0; i < kAxes.size() && size_in(grid, "x") > 0 && size_in(block, "x") > 0; ++i) {
      const auto side = [&](JsonValue sides) {
        return std::max<std::int64_t>(size_in(sides, kAxes[i]).value_or(1), 1);
      };
      dispatch.geometry.block[i] = side(block);
      dispatch.geometry.grid[i] = ceil_div(side(grid), side(block));
    }
    return dispatch;
  }

  // A counter has a record for each instance of its block.
  void add_counts(JsonValue item, std::int64_t line) {
    RecordedDispatch* recorded = dispatch_of(item["dispatch_data"], line);
    if (recorded == nullptr) return;
    std::map<std::string, double> sums;
    for (const JsonValue record : item["records"])
      sums[handle_in(record, "counter_id")] += record["value"].number().value_or(kNotKnown);
    for (const auto& [id, sum] : sums) {
      if (sum >= 0) recorded->counts.emplace_back(id, sum);
    }
    if (const auto vgprs = size_in(item, "arch_vgpr_count")) recorded->dispatch.resources.registers = vgprs;
  }

  AmdDispatches run_{.profiler = Profiler::rocprofv3};
  ProfiledProcess process_;
  TextPlaces names_;
  TextPlaces gpus_;
  RowNotes notes_;
};

bool is_rocprofv3_json(std::string_view opening) {
  return trim(opening).starts_with('{') && contains(opening, fmt::format("\"{}\"", kToolKey));
}

// Below the tool's key is a list of processes, or one alone. The path from there on.
JsonPath within_process(JsonPath path) {
  return path.subspan(std::min<std::size_t>(path.size(), path.size() > 1 && path[1].empty() ? 2 : 1));
}

Result<Imported> read_rocprofv3_json(const ImportInput& input) {
  Rocprofv3JsonReader reader;
  const JsonVisitor visitor{
      // Any list may be too long to hold, so its elements are taken one by one.
      .enters = [](JsonPath path) { return within_process(path).empty() || !path.back().empty(); },
      .take =
          [&](JsonPath path, JsonValue item, std::int64_t line) {
            const JsonPath inner = within_process(path);
            if (inner.size() < 2 || !inner.back().empty() || inner.front() == "strings") return;
            if (inner.size() == 2 || (inner.size() == 3 && inner.front().ends_with("_records")))
              reader.take(inner[inner.size() - 2], item, line);
          },
      .leave =
          [&](JsonPath path) {
            if (within_process(path).empty()) reader.end_process();
          }};
  JsonDocuments documents(input.source);
  auto end = documents.visit_next(visitor);
  while (end == JsonEnd::whole) end = documents.visit_next(visitor);
  if (!end) return fail(end.error());
  return reader.finish(*end == JsonEnd::cut_off ? std::optional(documents.line()) : std::nullopt);
}

}  // namespace

const ProfilerFormat kRocprofv3JsonFormat{.recognises = is_rocprofv3_json, .read = read_rocprofv3_json};

}  // namespace rooftile
