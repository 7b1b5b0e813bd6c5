// One launch of a Nsight Compute report, gathered from whichever of its exports.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/diagnose/capture_builder.hpp"
#include "core/importers/profilers/nsight_fields.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {

// Reads values in the locale of the machine that wrote them, which it learns as it goes.
class NsightNumbers {
 public:
  std::optional<double> read(std::string_view text);

 private:
  char decimal_mark_ = '.';
};

class NsightLaunch {
 public:
  // What tells a launch from others: its name, device, grid and so on. `key` is as `column_key` gives it, and
  // a later value is kept only where there is none yet.
  static bool is_identity(std::string_view key);
  void set_identity(std::string_view key, std::string_view value);

  // An absent value is one that the profiler failed to measure.
  void set(const NsightField& field, std::optional<double> value);

  // The text of a rule. Some figures are printed nowhere else.
  void add_rule(std::string_view text);

  // Does nothing for a launch without a name.
  void add_to(CaptureBuilder& builder) const;

 private:
  [[nodiscard]] std::optional<double> fact(NsightFact which) const {
    return facts_[static_cast<std::size_t>(which)];
  }
  [[nodiscard]] std::optional<double> sum_of(NsightFact first, NsightFact second) const;
  [[nodiscard]] std::optional<double> seconds() const;
  [[nodiscard]] Counters counters() const;
  void add_active_metrics(Metrics& metrics) const;
  void add_stalls(Metrics& metrics) const;
  void add_pipe_rule(std::string_view text);
  [[nodiscard]] std::size_t describe_gpu(CaptureBuilder& builder) const;

  std::string name_;
  std::string device_;
  std::string device_name_;
  std::optional<double> capability_;
  Geometry geometry_;
  std::int64_t calls_ = 1;
  Metrics metrics_;
  Metrics while_active_;
  std::array<std::optional<double>, kNsightFacts> facts_;
  std::optional<PrintedVerdict> printed_;
  bool stalls_are_shares_ = false;
  bool has_unmeasured_ = false;
};

}  // namespace rooftile
