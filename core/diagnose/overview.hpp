// The sentences about a whole run.
#pragma once

#include <string>

#include "core/diagnose/advice.hpp"
#include "core/diagnose/diagnosis.hpp"

namespace rooftile {

// "Work on softmax first (62% of kernel time): memory-bound, limited by DRAM bandwidth"
std::string write_answer(const Diagnosis& diagnosis);

// What to do about that answer. The run has a kernel, and `advice` is the first one's.
std::string write_first_step(const Diagnosis& diagnosis, const Advice& advice);

// "Kernel time by kind: 59% gemm, 24% attention and 17% norm." Empty for a single kernel, or without times.
std::string write_kinds(const Diagnosis& diagnosis);

// Where the time goes, by verdict, and how long the GPU waits.
std::string write_summary(const Diagnosis& diagnosis);

// "At its roof it would save 120 µs, and the run would be 1.18× as fast." Empty without times, or
// where its headroom is not known.
std::string write_gain(const KernelDiagnosis& kernel);

// "memory-bound, limited by DRAM bandwidth"
std::string write_verdict(const KernelDiagnosis& kernel, const Hardware& hardware);

}  // namespace rooftile
