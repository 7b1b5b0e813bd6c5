// The words and numbers that a diagnosis's sentences share.
#pragma once

#include <string>
#include <string_view>

#include "core/diagnose/findings.hpp"

namespace rooftile {

// "94%", "7.7%", "0.04%"
std::string percent_of(double fraction);

// "1.25×"
std::string times_text(double ratio);

// "4096x4096x4096", "8 × 128x128x64"
std::string gemm_text(const GemmCall& gemm);

// "4 × 512 queries on 512 keys, 32 heads of 128, causal"
std::string attention_text(const AttentionCall& attention);

// Either of those, "128x5760x2880 on 31 experts" or "1.05 MB". Empty if nothing is known.
std::string shape_text(const RunKernel& kernel);

// Its short name, with its operation if it was matched to one.
std::string kernel_title(const RunKernel& kernel);

// Continues "The match is in doubt:".
std::string_view doubt_text(MatchDoubt doubt);

// "1 launch", "425 launches"
std::string launches_text(std::int64_t calls);

// Continues "limited by", for what the model predicts.
std::string limiter_text(Limiter limiter, const Hardware& hardware);

// "the tensor cores", "the vector ALU", "L2", "global memory" for a stall on it.
std::string unit_text(Metric metric, const Hardware& hardware);

// "registers", "LDS"
std::string cap_text(OccupancyCap cap, const Hardware& hardware);

// Continues "limited by": "L2 bandwidth", "occupancy, capped by registers".
std::string limiter_text(const Findings& findings, const Hardware& hardware);

// "memory-bound", "of unknown cause"
std::string_view verdict_text(Bottleneck verdict);

std::string capitalised(std::string text);

}  // namespace rooftile
