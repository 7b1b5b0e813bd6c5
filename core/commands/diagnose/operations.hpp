// What a matched kernel does in its model, with its measured time beside the predicted one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/commands/shown_rows.hpp"
#include "core/diagnose/diagnosis.hpp"

namespace rooftile {

// Each figure is a launch's, as a mean over all of them.
struct KernelOperation {
  std::string name;
  bool helps = false;
  std::string shape;  // The one that takes longest, and a count of any others. Empty if none is known.
  MatchDoubt doubt = MatchDoubt::none;
  std::optional<double> measured_s;
  std::optional<double> predicted_s;
  std::optional<double> operations;
  std::optional<double> bytes;
};

std::optional<KernelOperation> operation_of(const KernelDiagnosis& kernel);

// The kernels that take longest, of those that were matched. A doubt's reason is among `doubt_notes`.
ShownRows operation_rows(const Diagnosis& diagnosis);
std::vector<std::string> doubt_notes(const Diagnosis& diagnosis);

}  // namespace rooftile
