#include "cli/probe_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/text_table.hpp"
#include "core/base/lists.hpp"
#include "core/base/text.hpp"
#include "core/device/peaks.hpp"
#include "core/device/probed.hpp"
#include "core/io/json.hpp"

namespace rooftile::cli {
namespace {

using Group = std::pair<std::string, std::vector<Measurement>>;

// In the order of first appearance. An empty key leaves a measurement out.
template <class Key>
std::vector<Group> group_by(std::span<const Measurement> measurements, Key key_of) {
  std::vector<Group> groups;
  for (const Measurement& each : measurements) {
    const std::string key = key_of(each);
    if (key.empty()) continue;
    auto found = std::ranges::find(groups, key, &Group::first);
    if (found == groups.end()) found = groups.insert(found, {key, {}});
    found->second.push_back(each);
  }
  return groups;
}

std::string number_text(double value) {
  return value >= 999.5 && value < 0x1p53 ? with_commas(std::llround(value)) : fmt::format("{:.3g}", value);
}

std::string rate_text(double rate, bool of_bytes) {
  if (of_bytes) return number_text(rate / 1e9) + " GB/s";
  return rate < 1e12 ? number_text(rate / 1e9) + " GOP/s" : number_text(rate / 1e12) + " TOP/s";
}

std::string share_text(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string peaks_text(const Profile& profile) {
  const std::vector<Peak> peaks = measured_peaks(profile);
  TextTable table;
  for (const Peak& peak : peaks) {
    const bool of_bytes = name_of(peak.figure).ends_with("bytes_per_s");
    table.row()
        .left("peak", peak.label)
        .right("measured", (peak.lower_bound ? "at least " : "") + rate_text(peak.measured, of_bytes))
        .right("datasheet", peak.datasheet ? rate_text(*peak.datasheet, of_bytes) : "")
        .right("share", peak.datasheet ? share_text(peak.measured / *peak.datasheet) : "")
        .right("usual", peak.usual_share ? share_text(*peak.usual_share) : "")
        .left("standing", peak.standing == Standing::unrated ? "" : name_of(peak.standing));
  }
  return peaks.empty() ? "" : "\n" + table.text();
}

std::string curves_text(std::span<const Measurement> measurements) {
  std::map<std::int64_t, EnumArray<CacheState, EnumArray<Access, std::string>>> cells;
  for (const Measurement& each : measurements) {
    if (!probe::is_on_curve(each)) continue;
    cells[each.memory->working_set_bytes][each.memory->cache][each.memory->access] =
        each.status == MeasurementStatus::ok ? number_text(*each.value / 1e9) : "-";
  }
  TextTable table;
  for (const auto& [bytes, rates] : cells) {
    table.row().right("working set", probe::size_text(bytes));
    for (const CacheState cache : all_of<CacheState>()) {
      for (const Access access : all_of<Access>())
        table.right(fmt::format("{} {}", name_of(cache), name_of(access)), rates[cache][access]);
    }
  }
  return cells.empty() ? "" : "\nMemory, in GB/s. A copy counts both directions.\n" + table.text();
}

std::string others_text(std::span<const Measurement> measurements) {
  TextTable table;
  bool any = false;
  for (const Measurement& each : measurements) {
    if (probe::is_on_curve(each) || each.status != MeasurementStatus::ok) continue;
    any = true;
    const bool is_time = each.kind == MeasurementKind::launch;
    table.row()
        .left("probe", probe::probe_name(each))
        .right("best",
               is_time ? format_duration(*each.value) : rate_text(*each.value, each.memory.has_value()))
        .right("spread", each.samples ? percent_text(each.samples->relative_spread) : "")
        .left("instruction", each.instruction)
        .left("into", each.acc_dtype ? name_of(*each.acc_dtype) : "")
        .left("launched as", each.launch_shape);
  }
  return any ? "\n" + table.text() : "";
}

std::string names_text(std::span<const Measurement> measurements) {
  std::vector<std::string> names;
  for (const auto& [name, members] : group_by(measurements, probe::probe_name))
    names.push_back(members.size() == 1 ? name : fmt::format("{} ({})", name, members.size()));
  return join_choices(names, "and");
}

std::string missing_text(std::span<const Measurement> measurements) {
  std::string text;
  const auto failure = [](const Measurement& each) {
    const bool failed = each.status != MeasurementStatus::ok && each.status != MeasurementStatus::unsupported;
    return failed ? fmt::format("({}) {}", name_of(each.status), each.reason) : "";
  };
  for (const auto& [reason, members] : group_by(measurements, failure))
    text += fmt::format("Failed: {}. {}\n", names_text(members), reason);
  std::vector<Measurement> declined(measurements.begin(), measurements.end());
  std::erase_if(declined,
                [](const Measurement& each) { return each.status != MeasurementStatus::unsupported; });
  if (!declined.empty()) text += fmt::format("Unsupported here: {}.\n", names_text(declined));
  return text;
}

std::string contents_text(std::span<const Measurement> members) {
  if (probe::is_on_curve(members.front())) {
    return fmt::format("{} to {}", probe::size_text(members.back().memory->working_set_bytes),
                       probe::size_text(members.front().memory->working_set_bytes));
  }
  std::vector<std::string> instructions;
  bool offered = false;
  for (const Measurement& each : members) {
    if (each.status != MeasurementStatus::ok) continue;
    offered = true;
    if (!each.instruction.empty()) add_once(instructions, each.instruction);
  }
  if (!offered) return "Unsupported. " + members.front().reason;
  return instructions.empty() ? "" : join_choices(instructions, "and");
}

}  // namespace

std::string targets_text(std::span<const probe::ProbeTarget> targets, std::span<const AbsentBackend> absent) {
  TextTable table;
  for (const probe::ProbeTarget& target : targets) {
    table.row()
        .left("backend", name_of(target.backend.kind))
        .right("device", static_cast<std::int64_t>(target.index))
        .left("name", target.found.facts.name)
        .left("arch", target.found.facts.arch)
        .left("driver", target.found.driver);
  }
  std::string text = table.text();
  for (const auto& [kind, reason] : absent) text += fmt::format("\n{}: {}\n", name_of(kind), reason);
  return text;
}

std::string targets_json(std::span<const probe::ProbeTarget> targets, std::span<const AbsentBackend> absent) {
  Json json{{"schema_version", kSchemaVersion}, {"devices", Json::array()}, {"absent", Json::array()}};
  for (const probe::ProbeTarget& target : targets) {
    json["devices"].push_back({{"backend", name_of(target.backend.kind)},
                               {"index", target.index},
                               {"name", target.found.facts.name},
                               {"arch", target.found.facts.arch},
                               {"driver", target.found.driver}});
  }
  for (const auto& [kind, reason] : absent)
    json["absent"].push_back({{"backend", name_of(kind)}, {"reason", reason}});
  return dump_json(json, JsonLayout::indented);
}

std::string plan_text(const probe::ProbePlan& plan) {
  TextTable table;
  for (const auto& [name, members] : group_by(plan.subjects, probe::probe_name))
    table.row()
        .left("probe", name)
        .right("experiments", std::ssize(members))
        .left("of", contents_text(members));
  return table.text() + "\n--probes takes these names, or any of their words: matrix,copy.cold\n";
}

std::string plan_json(const probe::ProbePlan& plan) {
  Json json{{"schema_version", kSchemaVersion}, {"probes", Json::array()}};
  for (const Measurement& subject : plan.subjects) {
    json["probes"].push_back({{"name", probe::probe_name(subject)},
                              {"experiment", probe::experiment_name(subject)},
                              {"supported", subject.status == MeasurementStatus::ok},
                              {"reason", subject.reason}});
  }
  return dump_json(json, JsonLayout::indented);
}

std::string probe_report_text(const Profile& profile) {
  const std::span<const Measurement> all = profile.measurements;
  std::string notes = missing_text(all);
  for (const std::string& warning : measurement_warnings(all)) notes += warning + "\n";
  for (const std::string& note : profile.probe->notes) notes += note + "\n";
  return fmt::format("{} ({}), {}\n{}{}{}{}{}\n{}\n", profile.device.name, profile.device.arch,
                     profile.probe->driver, curves_text(all), others_text(all), notes.empty() ? "" : "\n",
                     notes, peaks_text(profile), health_summary(profile));
}

}  // namespace rooftile::cli
