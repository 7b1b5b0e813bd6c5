// Asking about a workload that is given as text.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "core/commands/workload/report.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {

using Lines = std::vector<std::string>;

// "tp=8 same_device=true"
inline WorkloadQuery workload_query(std::string_view device, std::string options) {
  RequestForm<WorkloadArgs> form;
  for (std::size_t end = 0; !options.empty(); options.erase(0, end + 1)) {
    end = std::min(options.find(' '), options.size());
    const std::string name = options.substr(0, options.find('='));
    REQUIRE(form.fields[name].read(options.substr(name.size() + 1, end - name.size() - 1)));
  }
  return read_workload_query(catalogue_profile(device), std::nullopt, form.args).value();
}

inline Result<WorkloadInput> try_reading(const std::string& text, const std::string& options = "",
                                         std::string_view device = "h100-sxm") {
  return read_workload(std::vector{memory_file("", text)}, workload_query(device, options));
}

inline WorkloadInput reading(const std::string& text, const std::string& options = "",
                             std::string_view device = "h100-sxm") {
  auto input = try_reading(text, options, device);
  if (!input) FAIL(input.error().message);
  return *input;
}

// "8 of 64x64x128 fp8 rc x3", in order of first appearance.
inline Lines shapes_in(const WorkloadInput& input) {
  Lines lines;
  for (const WorkShape& shape : input.shapes) {
    lines.push_back(fmt::format("{} {} {} x{}", work_text(shape.problem), operand_types_text(shape.problem),
                                name_of(shape.problem.layout), shape.calls));
  }
  return lines;
}

inline std::vector<std::int64_t> skipped_lines(const WorkloadInput& input) {
  std::vector<std::int64_t> lines;
  lines.reserve(input.skipped.size());
  for (const SkippedRecord& record : input.skipped) lines.push_back(record.line);
  return lines;
}

inline bool any_mentions(const Lines& sentences, std::string_view part) {
  return std::ranges::any_of(sentences,
                             [&](const std::string& sentence) { return mentions(sentence, part); });
}

}  // namespace rooftile::test
