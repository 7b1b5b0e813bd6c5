// The sentences about a workload's steps. A `place` is one in the report's steps.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/commands/workload/report.hpp"

namespace rooftile {

// The headline: what does not fit, then each step's time with what it leaves out. Empty without steps.
std::string steps_answer(const WorkloadReport& report);
std::string steps_comparison(const WorkloadReport& report);

// Its time as a user feels it.
std::string step_answer(const WorkloadReport& report, std::size_t place);

// What the step needs of one GPU's memory. If that is too much, what would fit.
std::string memory_answer(const StepMemory& memory, const Gpu& gpu);

// What to change first.
std::vector<std::string> step_advice(const WorkloadReport& report, std::size_t place);

// The names of the operations that have no time, and the parts of the model that none stands for.
std::vector<std::string> left_out_of(const StepTime& time, const Transformer& model);

// One GPU's sizes. Empty for the engine's own time, and for what has no model.
std::string op_shape_text(const StepOp& op);

// "--tp 8 --ep 8"
std::string parallel_options(const ParallelSizes& sizes);

// "GEMMs", "experts"
std::string_view kind_text(OpKind kind);

// "1.25 times as fast", of the second.
std::string speedup_text(double seconds, double other_s);

// "671 GB", "1.25 MB"
std::string size_text(double bytes);

// Of those that are not empty.
std::string join_sentences(std::initializer_list<std::string> sentences);

}  // namespace rooftile
