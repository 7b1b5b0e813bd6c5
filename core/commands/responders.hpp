// What answers each JSON request, with a report as compact JSON. answer.cpp chooses among them.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/base/names.hpp"
#include "core/io/input_file.hpp"
#include "core/io/json.hpp"

namespace rooftile {

// The requests that take the settings of a GEMM. The page's smaller module answers these alone.
enum class RankingCommand : std::uint8_t { devices, rank, why_not, sweep, export_list, cover, evaluate };
constexpr auto enum_names(RankingCommand /*tag*/) {
  return name_list("devices", "rank", "why_not", "sweep", "export", "cover", "evaluate");
}
Result<std::string> answer_ranking(const Json& request);

Result<std::string> answer_bound(const Json& request);
Result<std::string> answer_profile(const Json& request);
Result<std::string> answer_probe(const Json& request);

// These read files, and find them all with `requested_files`.
Result<std::string> answer_bands(const Json& request, std::span<const InputFile> streamed);
Result<std::string> answer_bridge(const Json& request, std::span<const InputFile> streamed);
Result<std::string> answer_diagnose(const Json& request, std::span<const InputFile> streamed);
Result<std::string> answer_recognise(const Json& request, std::span<const InputFile> streamed);

}  // namespace rooftile
