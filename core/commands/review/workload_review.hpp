// A workload's report for a review.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "core/commands/review/review.hpp"
#include "core/commands/workload/report.hpp"

namespace rooftile {

inline constexpr std::size_t kUsualReviewRows = 10;

// The body of its review. Each table has up to `rows` rows.
std::string workload_markdown(const WorkloadReport& report, std::size_t rows);

// It carries the models, and the merged shapes of the other files, which it may read again.
Result<std::string> workload_link(const WorkloadReport& report, std::span<const InputFile> files,
                                  const WorkloadDevices& devices, const LinkMaker& maker);

}  // namespace rooftile
