// data/model/OPERATION/constants.json, which fitting writes and the build embeds.
#pragma once

#include <string>
#include <string_view>

#include "core/io/json.hpp"
#include "core/model/model.hpp"

namespace rooftile {

// `operation` must outlive the model.
Result<Model> read_model(const Operation& operation, std::string_view text);

// The version written is `model_version`, whatever `model.version` is.
std::string write_model(const Model& model);

// A hash of the file, so that a calibration cannot outlive the numbers that it was made for. It
// covers the file's keys and their order too: those can change only with a refit.
std::string model_version(Json file);

}  // namespace rooftile
