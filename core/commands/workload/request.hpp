// The request of `workload`, and what the planner takes from it.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/commands/rank/request.hpp"
#include "core/importers/shapes/import.hpp"
#include "core/io/input_file.hpp"
#include "core/workload/traffic.hpp"
#include "core/workload/workload_cover.hpp"

namespace rooftile {

// Values of options that `diagnose` has too.
FieldValue gpus_value(Arg<std::int64_t>& arg);
FieldValue prompts_value(Arg<Tokens>& arg);
FieldValue cache_type_value(Arg<DType>& arg);

// How a model's config.json becomes GEMMs.
struct ModelArgs {
  Arg<Tokens> tokens;
  Arg<std::int64_t> tp;

  void add_fields(FieldTable& table);
};

// The batch whose steps are timed.
struct BatchArgs {
  Arg<Tokens> prompts;
  Arg<std::int64_t> output_tokens;
  Arg<std::int64_t> batch;
  Arg<std::int64_t> context;
  Arg<DType> kv_dtype;

  void add_fields(FieldTable& table);
};

// How a model's experts are run.
struct ExpertArgs {
  Arg<std::int64_t> ep;
  Arg<Routing> routing;
  Arg<Engine> engine;
  Arg<bool> fuse_shared_experts;

  void add_fields(FieldTable& table);
};

struct WorkloadArgs {
  DeviceArgs device;
  Arg<TypeName> dtype;
  Arg<std::int64_t> group_size;
  Arg<Layout> layout;
  Arg<bool> quantises_a;
  Arg<std::int64_t> copies;
  Arg<bool> column_major;
  ModelArgs model;
  BatchArgs batch;
  Arg<bool> unfused;
  ExpertArgs experts;
  KernelArgs kernel;
  CandidateArgs candidates;
  Arg<std::int64_t> top;
  ExportArgs exporting;
  Arg<bool> same_device;
  Arg<DeviceSource> compare;
  Arg<Family> compare_family;

  void add_fields(FieldTable& table);

  // The request that ranks one of its problems, on its device and for its kernel.
  [[nodiscard]] RankArgs ranking_of(const ProblemArgs& problem) const;
};

// What `device` and `compare` name, which the host finds.
struct WorkloadDevices {
  Profile profile;
  std::optional<Profile> other;
};

struct SecondDevice {
  Estimator estimator;
  Family family = Family::triton;
  ExpertKernel experts = ExpertKernel::tuned;
  bool follows_first = true;  // Its family is the first GPU's, whatever that turns out to be.
};

struct WorkloadQuery {
  Query common;  // Its problem holds only the type and layout that fill a record's gaps.
  ShapeOptions shapes;
  Traffic traffic;
  std::optional<DType> kv_dtype;
  ExpertKernel experts = ExpertKernel::tuned;
  bool leaves_family_open = false;  // Nothing names a family or a kernel's options, so the shapes may decide.
  bool asks_for_cover = false;      // An option is about the cover, which a library does not have.
  CoverGoal goal;
  bool same_device = false;  // The user says that the files' times are from this GPU.
  std::optional<SecondDevice> other;
};

// `other` is the profile that `compare` names, which the host finds.
Result<WorkloadQuery> read_workload_query(const Profile& profile, const std::optional<Profile>& other,
                                          const WorkloadArgs& args);

// What ranks on the second GPU. Pins are for one family.
RankRequest other_request(const WorkloadQuery& query);

// The `rooftile workload` command that asks the same, quoted for a shell.
std::string workload_command_line(std::span<const InputFile> files, const WorkloadArgs& args);

}  // namespace rooftile
