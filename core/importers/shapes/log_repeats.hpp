// A log with several kinds of record may tell of one call twice. Each call counts once, and nothing else is
// dropped.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "core/importers/shapes/formats.hpp"

namespace rooftile::shapes {

// Of two records of one call, that of the earlier kind says more, and is kept.
enum class LogKind : std::uint8_t {
  bench_output,
  tunableop,
  bench_commands,
  blas_yaml,
  blaslt_log,
  cublas_log,
  inductor_log,
  list,
  table,
};
constexpr auto enum_names(LogKind /*tag*/) {
  return name_list("bench_output", "tunableop", "bench_commands", "blas_yaml", "blaslt_log", "cublas_log",
                   "inductor_log", "list", "table");
}

// Passes a log's records on in order, with a reason in place of each that repeats another.
class RepeatFilter {
 public:
  explicit RepeatFilter(const RecordSink& sink) : sink_(&sink) {}

  Result<void> add(LogKind kind, LogRecord found);
  Result<void> finish();

 private:
  struct Held {
    LogKind kind;
    LogRecord found;
    std::optional<Problem> call;      // What every kind of record says of a call alike.
    EnumArray<LogKind, bool> paired;  // The kinds in which its other record has been found.
  };

  void pair_with_earlier(Held& next);
  void count_untotalled(const Held& held, std::int64_t calls);
  void take_total(Held& total);
  Result<void> pass_oldest();

  const RecordSink* sink_;
  std::deque<Held> held_;
  EnumArray<LogKind, std::int64_t> held_counts_;
  std::map<Problem, std::int64_t> untotalled_;  // Calls that a later profile would count again.
};

}  // namespace rooftile::shapes
