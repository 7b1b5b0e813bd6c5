// A sweep's shapes, what CK's driver made of them, and the outcome of each.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/bridge/kernels.hpp"

namespace rooftile::bridge {

enum class Status : std::uint8_t {
  runnable,
  unsupported_dtype,
  unsupported_layout,
  unsupported_batch,
  unsupported_grouped,
  unsupported_row
};
constexpr auto enum_names(Status /*tag*/) {
  return name_list("runnable", "unsupported_dtype", "unsupported_layout", "unsupported_batch",
                   "unsupported_grouped", "unsupported_row");
}

// The columns of the index that are text.
enum class Label : std::uint8_t {
  shape_name,
  id_csv_entry,
  id_run,
  dtype,
  layout,
  trans_a,
  trans_b,
  a_type,
  b_type,
  c_type,
  d_type,
  compute_type
};
constexpr auto enum_names(Label /*tag*/) {
  return name_list("shape_name", "id_csv_entry", "id_run", "dtype", "layout", "transA", "transB", "a_type",
                   "b_type", "c_type", "d_type", "compute_type");
}

// One row of the input, in BLAS order.
struct Shape {
  EnumArray<Label, std::string> labels;
  Sizes sizes;
  Status status = Status::runnable;
  // These two hold only if it is runnable.
  Group group;
  std::int64_t problem_idx = -1;  // From 0 within its group.

  [[nodiscard]] bool runnable() const { return status == Status::runnable; }
};

// Each group's problems, by `problem_idx`.
using Problems = std::map<Group, std::vector<Sizes>>;
Problems problems_of(std::span<const Shape> shapes);

// A kernel that ran.
struct Trial {
  std::string kernel;
  std::int64_t problem_idx = 0;  // In the group, whichever part of it the driver was given.
  double latency_ms = 0;
  double tflops = 0;
  bool verified = false;
  std::optional<double> max_rel;
};

// `running` outlives a run that was killed outright.
enum class Ending : std::uint8_t { complete, running, crashed, timed_out, interrupted, cut_off };
constexpr auto enum_names(Ending /*tag*/) {
  return name_list("complete", "running", "crashed", "timed_out", "interrupted", "cut_off");
}

// One start of the driver.
struct Run {
  Group group;
  std::vector<std::int64_t> problems;  // Those that it was given.
  Ending ending = Ending::complete;
  // Crashes and time-outs that the driver survived. It does not say on which shape.
  std::int64_t workers_lost = 0;
  std::vector<Trial> trials;
};

enum class Outcome : std::uint8_t { verified, wrong, never_ran, unsupported, not_attempted };
constexpr auto enum_names(Outcome /*tag*/) {
  return name_list("verified", "wrong", "never_ran", "unsupported", "not_attempted");
}

inline constexpr std::string_view kNotAttempted = "Not attempted: ";  // Opens the reason.

struct Judgement {
  std::size_t shape = 0;  // Its place in the input.
  Outcome outcome = Outcome::not_attempted;
  Coverage predicted;
  std::int64_t kernels_ran = 0;
  std::int64_t kernels_verified = 0;
  // One for each kernel: the verified ones first, then by falling speed. A `Summary` has at most the first.
  std::vector<Trial> trials;
  bool settled = false;    // Running it again would add nothing.
  bool disagrees = false;  // With the prediction.
  std::string reason;      // Why it is not verified, or disagrees.
};

// Wrong results come first, then those that disagree with the prediction, then the rest in their order.
// Each run's problems and trials must lie within its group.
std::vector<Judgement> judge(std::span<const Shape> shapes, std::span<const Run> runs);

// What a table of merged results keeps of one shape's runs.
struct Summary {
  bool attempted = false;
  std::int64_t kernels_ran = 0;
  std::int64_t kernels_verified = 0;
  std::optional<Trial> best;
  std::string reason;  // Used only if it was not attempted.
};

// The same, from a summary for each shape.
std::vector<Judgement> judge_summaries(std::span<const Shape> shapes, std::span<const Summary> summaries);

// How many of the kernels CK's rules let run on a shape.
enum class Acceptance : std::uint8_t { all_kernels, some_kernels, no_kernel, unsupported };
constexpr auto enum_names(Acceptance /*tag*/) {
  return name_list("all_kernels", "some_kernels", "no_kernel", "unsupported");
}

Acceptance acceptance_of(const Judgement& judgement);

struct Tally {
  std::int64_t shapes = 0;
  EnumArray<Outcome, std::int64_t> outcomes;
  EnumArray<Acceptance, std::int64_t> predicted;
  std::int64_t disagreements = 0;
  std::int64_t partly_wrong = 0;  // Verified, though another kernel got it wrong.
  std::int64_t oversize = 0;      // Accepted but for the size of a tensor.

  void add(const Judgement& judgement);
};

}  // namespace rooftile::bridge
