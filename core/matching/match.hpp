// Joins a trace to its model: each launch gets its layer's operation, and so a shape and a predicted time.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/diagnose/diagnosis.hpp"
#include "core/workload/traffic.hpp"

namespace rooftile {

struct TracedModel {
  // As that engine runs it on that GPU, which is null if it is not known.
  std::function<ServedModel(Engine engine, const Gpu* gpu)> serve;
  // The command that writes the engine's tuned MoE file for this GPU. Empty if it would load none.
  std::function<std::string(const ServedModel& served, const Hardware& hardware)> moe_command;
  // What the user gave.
  std::optional<std::int64_t> tensor_parallel;
  Traffic traffic;
};

// Splits the run's kernels by operation, and sets their `match`. Fails if the config is another model's, with
// the count that differs. A trace that holds no whole pass comes back unmatched, with a warning.
Result<ProfiledRun> match_to_model(ProfiledRun run, const TracedModel& model, const DiagnoseOptions& options);

}  // namespace rooftile
