// A model's config among a run's files, and the options that go with it.
#pragma once

#include <optional>
#include <vector>

#include "core/commands/diagnose/request.hpp"
#include "core/matching/match.hpp"

namespace rooftile {

struct RunFiles {
  std::vector<InputFile> profiled;
  std::optional<TracedModel> model;
  bool model_is_named = false;  // It did not merely come with a folder.
  std::vector<std::string> warnings;
};

Result<RunFiles> take_out_model(std::vector<InputFile> files, const DiagnoseArgs& args);

}  // namespace rooftile
