// One GEMM as a file gave it: in its own order, with its own words for the types, and not yet merged.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/ops/schemes.hpp"
#include "core/workload/experts.hpp"
#include "core/workload/weight_blocks.hpp"
#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile {

// What a file says of the GPU that its times come from.
struct TimedOn {
  std::string name;
  std::string arch;
  std::optional<std::int64_t> sms;

  auto operator<=>(const TimedOn&) const = default;
};

// Text is as it was spelled, and empty where the file does not say.
struct GemmRecord {
  bool column_major = false;  // A BLAS call. Everything below is then in BLAS order.
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
  std::int64_t groups = 1;  // They share m in a row-major record; in a BLAS call, each has n columns.
  std::string trans_a;      // "N" or "T". Of a row-major record, "T" is a column-major operand.
  std::string trans_b;
  std::string a_type;
  std::string b_type;
  std::string c_type;
  std::string d_type;
  std::string compute_type;
  std::optional<Scales> scales;
  std::optional<std::int64_t> group_size;
  std::optional<bool> zero_points;
  bool accumulate = false;
  std::optional<bool> quantises_a;
  std::optional<int> copies;
  std::optional<WeightBlocks> blocks;  // Of a model's layer.
  // If it is a part of a fused MoE layer. The layer takes its types and copies from the record's.
  std::shared_ptr<const ExpertGemm> experts;

  std::int64_t calls = 1;
  std::optional<double> seconds;  // Of one call.
  std::string unread_time;        // What stood in its place, if that is no number.
  bool is_trial = false;          // One of a tuner's tries, of which only the fastest would be used.
  TimedOn timed_on;
  std::string kernel;
  bool in_kernel_order = false;  // Once it is row-major, its m and n are those of the kernel's tile.

  std::string label;         // A layer's or an operator's name.
  std::string step;          // The name of the model's step that it is of.
  std::string id_csv_entry;  // A run sheet's own columns.
  std::string id_run;
};

// Gets every record in order, or the reason that it could not be read, as a sentence. An error that it
// returns stops the reading. A model's layers have line 0.
using RecordSink = std::function<Result<void>(std::int64_t line, const Result<GemmRecord>& record)>;

// What fills the gaps of a record.
struct RecordDefaults {
  TypeName dtype = type_name(DType::bf16);
  Layout layout = Layout::rc;
  DType half = DType::bf16;  // Of a weight-only scheme's activations.
};

// The row-major problem, validated. Fails on a type or a transpose that is not modelled.
Result<Problem> problem_of(const GemmRecord& record, const RecordDefaults& defaults);

// A row-major record that `problem_of` turns back into the same problem.
GemmRecord record_of(const Problem& problem);

}  // namespace rooftile
