// Choosing the configs of an export, and writing them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rooftile/ops/gemm/export.hpp"
#include "rooftile/search/cover.hpp"

namespace rooftile {

struct Export {
  std::vector<ExportFile> files;   // Never empty, and just one unless the options allow several.
  std::vector<std::string> notes;  // Sentences for the user, such as where a file goes. Not part of any file.
  std::vector<Config> configs;     // Those exported, in order.
  std::optional<Cover> cover;
};

// Fails, with the way out, if the request's family or types are not the target's. For vLLM, an fp8 problem
// with no scales is taken as block-scaled.
Result<Export> export_configs(const Estimator& estimator, const RankRequest& request,
                              const ExportOptions& options);

}  // namespace rooftile
