// One diagnosed kernel as JSON.
#pragma once

#include "core/commands/diagnose/report.hpp"
#include "core/io/json_table.hpp"

namespace rooftile {

struct DiagnosedKernelView {
  const DiagnosisReport& whole;
  SharingParts sharing;
  std::size_t index;
  const KernelDiagnosis& kernel = whole.diagnosis.kernels[index];
  const KernelReport& report = whole.kernels[index];
};

extern const json::Table<DiagnosedKernelView> kDiagnosedKernelJson;

}  // namespace rooftile
