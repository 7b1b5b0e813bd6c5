// The files of a workload, read and merged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/commands/workload/request.hpp"

namespace rooftile {

struct SkippedRecord {
  std::size_t file = 0;
  std::int64_t line = 0;
  std::string reason;
};

struct WorkloadFile {
  std::string name;
  std::size_t place = 0;  // Among the files that were given.
  std::string_view format;
  bool is_model = false;
  std::int64_t rows_read = 0;
  std::int64_t rows_skipped = 0;
  std::int64_t rows_swapped = 0;      // Column-major calls.
  std::map<TimedOn, bool> timed_on;   // The GPUs of its times, and whether each is the query's.
  std::vector<std::string> warnings;  // Of its reader.
  CutModel cut;
};

// One of a model's steps.
struct InputStep {
  std::size_t file = 0;
  std::size_t number = 0;  // What its shapes have as their `step`.
  ServedModel served;
  Step step;
};

struct WorkloadInput {
  std::vector<WorkloadFile> files;
  std::vector<WorkShape> shapes;  // Never empty.
  // By a shape's `step`; the first is empty. They differ. A table may name steps too, as `workload` writes
  // it.
  std::vector<std::string> step_names{""};
  std::vector<InputStep> steps;
  // By a shape's place: a model's layer as the second GPU runs it.
  std::map<std::size_t, LinearLayer> on_other_gpu;
  std::vector<SkippedRecord> skipped;
  std::int64_t rows_read = 0;
  std::int64_t calls = 0;
  std::vector<std::string> notes;  // What was converted or assumed.
  std::vector<std::string> warnings;
};

// The model as the query's second GPU runs it.
ServedModel served_on_other(ServedModel served, const WorkloadQuery& query);

Result<WorkloadInput> read_workload(std::span<const InputFile> files, const WorkloadQuery& query);

}  // namespace rooftile
