// The tables of a diagnosis as cells of text, which the terminal and Markdown each lay out.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/commands/diagnose/request.hpp"

namespace rooftile {

struct ShownCell {
  std::string_view heading;
  std::string text;
  bool is_number = true;
};

// Every row has the same headings. A column with no text in it is left out.
using ShownRows = std::vector<std::vector<ShownCell>>;

ShownRows kernel_rows(const Diagnosis& diagnosis, std::size_t count);
ShownRows gpu_rows(const Diagnosis& diagnosis);
ShownRows plan_rows(const Diagnosis& diagnosis);
ShownRows change_rows(const DiagnosisReport& report, std::size_t count);

// "1.25× as fast", "added"
std::string change_text(const KernelChange& change);

// Each once.
std::vector<std::string> gpu_notes(const Diagnosis& diagnosis);

// The tiers to read, with the sixth where it has a section on this kind of kernel.
std::vector<int> reading_list(const Advice& advice);

}  // namespace rooftile
