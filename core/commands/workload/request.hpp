// From a workload's settings as typed to what the planner takes.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/commands/rank/request.hpp"
#include "core/importers/shapes/import.hpp"
#include "core/io/input_file.hpp"
#include "core/workload/workload_cover.hpp"

namespace rooftile {

// Besides those that a ranking has too. A name is the JSON key; with hyphens, it is the option.
enum class WorkloadSetting : std::uint8_t { tp, unfused, same_device, compare, compare_family };
constexpr auto enum_names(WorkloadSetting /*tag*/) {
  return name_list("tp", "unfused", "same_device", "compare", "compare_family");
}

// An empty one was not given.
struct WorkloadSettings {
  Settings common;
  EnumArray<WorkloadSetting, std::string> own;
};

// The part of `common` that a workload reads.
std::span<const Setting> workload_common_settings();

struct SecondDevice {
  Estimator estimator;
  Family family = Family::triton;
};

struct WorkloadQuery {
  Query common;  // Its problem holds only the type and layout that fill a record's gaps.
  ShapeOptions shapes;
  CoverGoal goal;
  bool same_device = false;  // The user says that the files' times are from this GPU.
  std::optional<SecondDevice> other;
};

// `other` is the profile that `compare` names, which the host finds.
Result<WorkloadQuery> read_workload_query(const Profile& profile, const std::optional<Profile>& other,
                                          const WorkloadSettings& settings);

// The `rooftile workload` command that asks the same, quoted for a shell.
std::string workload_command_line(std::span<const InputFile> files, const WorkloadSettings& settings);

}  // namespace rooftile
