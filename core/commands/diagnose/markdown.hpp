// A diagnosis to paste into a review or a bug report.
#pragma once

#include <cstddef>
#include <string>

#include "core/commands/diagnose/request.hpp"

namespace rooftile {

// How many kernels a report gives in full, unless it is asked for more.
inline constexpr std::size_t kUsualSections = 3;

// The first `sections` kernels get their evidence and advice. Names from a file stay text: they can open no
// link, tag or table cell. It names the manual's pages without links, as only a host knows where they are.
std::string diagnosis_markdown(const DiagnosisReport& report, std::size_t sections);

// One more such section, to follow the rest.
std::string kernel_markdown(const DiagnosisReport& report, std::size_t index);

}  // namespace rooftile
