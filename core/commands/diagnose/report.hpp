// The JSON report of a diagnosis.
#pragma once

#include <string>

#include "core/commands/diagnose/request.hpp"
#include "core/commands/report_parts.hpp"
#include "core/io/json.hpp"
#include "core/io/text_sink.hpp"

namespace rooftile {

// What a page needs to share the report: its Markdown, and the digest for a link.
enum class SharingParts : std::uint8_t { without, with };

std::string diagnosis_json(const DiagnosisReport& report, JsonLayout layout, SharingParts sharing);
void write_diagnosis_json(const DiagnosisReport& report, JsonLayout layout, SharingParts sharing,
                          const TextSink& sink);

std::vector<CommandReport> diagnose_reports();

}  // namespace rooftile
