// Whether a config launches.
#pragma once

#include <cstdint>
#include <string>

#include "core/ops/gemm/family.hpp"

namespace rooftile {

enum class Verdict : std::uint8_t { fits, borderline, fails };
constexpr auto enum_names(Verdict /*tag*/) { return name_list("fits", "borderline", "fails"); }

// Spilling slows a kernel, but never stops its launch.
enum class SpillRisk : std::uint8_t { low, possible, certain };
constexpr auto enum_names(SpillRisk /*tag*/) { return name_list("low", "possible", "certain"); }

struct Fit {
  Verdict verdict = Verdict::fits;
  // The arithmetic: "needs 147,456 bytes, the L40S allows 101,376; three stages would fit".
  std::string reason;
  std::int64_t shared_bytes = 0;  // Reserved bytes included.
  std::int64_t shared_limit_bytes = 0;
  int tensor_memory_columns = 0;
  int threads = 0;
  int registers = 0;
  int register_limit = 0;
  SpillRisk spill_risk = SpillRisk::low;
};

// The verdict alone, cheap enough for every candidate.
Verdict judge_fit(const Job& job, const Config& config, const Resources& resources);

// The verdict with its arithmetic. `config` is complete.
Fit explain_fit(const Job& job, Family family, const Config& config);

}  // namespace rooftile
