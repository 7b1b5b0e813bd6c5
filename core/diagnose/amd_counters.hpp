// AMD's hardware counters as fractions of peak, by the formulas of rocprof-compute's System Speed-of-Light.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/diagnose/amd_peaks.hpp"
#include "core/diagnose/metrics.hpp"

namespace rooftile {

// The counters that are used, summed over the whole GPU.
enum class AmdCounter : std::uint8_t {
  mfma_f64,  // These eight are in the order of MfmaType.
  mfma_f32,
  mfma_xf32,
  mfma_f16,
  mfma_bf16,
  mfma_f8,
  mfma_i8,
  mfma_f6f4,
  add_f16,  // Of these twelve, every fourth is a multiply-add.
  mul_f16,
  trans_f16,
  fma_f16,
  add_f32,
  mul_f32,
  trans_f32,
  fma_f32,
  add_f64,
  mul_f64,
  trans_f64,
  fma_f64,
  cycles,
  wavefronts,
  wave_cycles,
  wait_cycles,
  mfma_busy,
  valu_active,
  salu_active,
  valu_thread_cycles,
  lds_active,
  lds_conflicts,
  lds_instructions,
  l1_accesses,
  l1_reads_of_l2,
  l1_writes_to_l2,
  l2_requests,
  l2_hits,
  l2_misses,
  reads,
  reads_32,
  reads_128,
  bubbles,
  writes,
  writes_64,
  fetch_kib,  // From here on, rocprof's own derived counters.
  write_kib,
  valu_busy_pct,
  salu_busy_pct,
  mfma_pct,
  memory_unit_pct,
  lds_pct,
  valu_threads_pct,
  l2_hit_pct,
  occupancy_pct,
};

// As the profilers spell them, less any "_sum".
constexpr auto enum_names(AmdCounter /*tag*/) {
  return name_list(
      "SQ_INSTS_VALU_MFMA_MOPS_F64", "SQ_INSTS_VALU_MFMA_MOPS_F32", "SQ_INSTS_VALU_MFMA_MOPS_XF32",
      "SQ_INSTS_VALU_MFMA_MOPS_F16", "SQ_INSTS_VALU_MFMA_MOPS_BF16", "SQ_INSTS_VALU_MFMA_MOPS_F8",
      "SQ_INSTS_VALU_MFMA_MOPS_I8", "SQ_INSTS_VALU_MFMA_MOPS_F6F4", "SQ_INSTS_VALU_ADD_F16",
      "SQ_INSTS_VALU_MUL_F16", "SQ_INSTS_VALU_TRANS_F16", "SQ_INSTS_VALU_FMA_F16", "SQ_INSTS_VALU_ADD_F32",
      "SQ_INSTS_VALU_MUL_F32", "SQ_INSTS_VALU_TRANS_F32", "SQ_INSTS_VALU_FMA_F32", "SQ_INSTS_VALU_ADD_F64",
      "SQ_INSTS_VALU_MUL_F64", "SQ_INSTS_VALU_TRANS_F64", "SQ_INSTS_VALU_FMA_F64", "GRBM_GUI_ACTIVE",
      "SQ_WAVES", "SQ_WAVE_CYCLES", "SQ_WAIT_ANY", "SQ_VALU_MFMA_BUSY_CYCLES", "SQ_ACTIVE_INST_VALU",
      "SQ_ACTIVE_INST_SCA", "SQ_THREAD_CYCLES_VALU", "SQ_LDS_IDX_ACTIVE", "SQ_LDS_BANK_CONFLICT",
      "SQ_INSTS_LDS", "TCP_TOTAL_CACHE_ACCESSES", "TCP_TCC_READ_REQ", "TCP_TCC_WRITE_REQ", "TCC_REQ",
      "TCC_HIT", "TCC_MISS", "TCC_EA_RDREQ", "TCC_EA_RDREQ_32B", "TCC_EA_RDREQ_128B", "TCC_BUBBLE",
      "TCC_EA_WRREQ", "TCC_EA_WRREQ_64B", "FETCH_SIZE", "WRITE_SIZE", "VALUBusy", "SALUBusy", "MfmaUtil",
      "MemUnitBusy", "LdsUtil", "VALUUtilization", "L2CacheHit", "OccupancyPercent");
}

struct AmdCount {
  AmdCounter counter = AmdCounter::cycles;
  double value = 0;
};

// What rocprof-compute prints of a kernel: rates, and shares of the cycles.
struct AmdActivity {
  AmdRates rates;
  Metrics shares;
};

// Sets the rates against the ceilings. A unit is as busy as the larger of its rate and its share of cycles
// says. What is far over its peak is left out, with a sentence added to `warnings`.
Counters rate_activity(const AmdActivity& activity, const AmdPeaks& peaks,
                       std::vector<std::string>& warnings);

// `seconds` is not known for a dispatch without timestamps.
Counters derive_amd_counters(std::span<const AmdCount> counts, double seconds, const AmdPeaks& peaks,
                             std::vector<std::string>& warnings);

}  // namespace rooftile
