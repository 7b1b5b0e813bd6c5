// The report of `recognise`.
#pragma once

#include <string>
#include <vector>

#include "core/commands/report_parts.hpp"
#include "core/importers/recognise.hpp"

namespace rooftile {

struct Recognition {
  std::vector<FileKind> kinds;  // Never empty.
  bool is_model = false;        // A model's config, which a trace can be matched to.
  std::string device;           // The catalogue id of the GPU that a trace names; otherwise empty.
};

// `kinds` is not empty.
std::string recognition_json(const Recognition& file);

std::vector<CommandReport> recognise_reports();

}  // namespace rooftile
