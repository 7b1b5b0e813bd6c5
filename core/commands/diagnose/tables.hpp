// The tables of a diagnosis as cells of text, which the terminal and Markdown each lay out.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/commands/diagnose/request.hpp"
#include "core/commands/shown_rows.hpp"

namespace rooftile {

// A column with no text in it is left out.
ShownRows kernel_rows(const Diagnosis& diagnosis, std::size_t count);
ShownRows kind_rows(const Diagnosis& diagnosis);
ShownRows gpu_rows(const Diagnosis& diagnosis);
ShownRows plan_rows(const Diagnosis& diagnosis);  // Only those whose gain is known.
ShownRows change_rows(const DiagnosisReport& report, std::size_t count);

// "1.25× as fast", "added"
std::string change_text(const KernelChange& change);

// Each once.
std::vector<std::string> gpu_notes(const Diagnosis& diagnosis);

// The tiers to read, with the sixth where it has a section on this kind of kernel.
std::vector<int> reading_list(const Advice& advice);

}  // namespace rooftile
