// Named values to a record. Tables, YAML and command lines use much the same names, and share this reader.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/importers/shapes/record.hpp"
#include "core/io/table.hpp"

namespace rooftile::shapes {

enum class Field : std::uint8_t {
  m,
  n,
  k,
  shape,
  batch,
  groups,
  grouped,
  trans_a,
  trans_b,
  layout,
  type,
  a_type,
  b_type,
  c_type,
  d_type,
  compute_type,
  beta,
  accumulate,
  scales,
  scale_mode,
  group_size,
  zero_points,
  quantises_a,
  copies,
  calls,
  time_s,
  time_ms,
  time_us,
  time_ns,
  function,
  label,
  model_step,
  kernel,
  device,
  arch,
  sms,
  id_csv_entry,
  id_run
};
constexpr auto enum_names(Field /*tag*/) {
  return name_list("m", "n", "k", "shape", "batch", "groups", "grouped_gemm", "transA", "transB", "layout",
                   "dtype", "a_type", "b_type", "c_type", "d_type", "compute_type", "beta", "accumulate",
                   "scales", "scaleA", "group_size", "zero_points", "quantises_a", "copies", "calls",
                   "time_s", "time_ms", "time_us", "time_ns", "function", "label", "model_step", "kernel",
                   "device", "arch", "sms", "id_csv_entry", "id_run");
}

// An empty one was not given.
using Fields = EnumArray<Field, std::string>;

// What a column, key or option of this name holds. Letter case and punctuation do not count.
std::optional<Field> field_named(std::string_view name);

// Whether a column's key is that of a BLAS benchmark's result, such as "hipblasltgflops".
bool is_blas_rate_column(std::string_view key);

// A record with transposes is a BLAS call, whatever `column_major` says.
Result<GemmRecord> read_record(const Fields& fields, bool column_major, NumberStyle style = {});

// Null for what a failed run leaves: nothing, zero, a negative number or infinity.
std::optional<double> read_seconds(std::string_view text, double unit_s, NumberStyle style = {});

// Gives each of a whole shape's sizes to its field. `order` is as `shape_order` gives it.
void spread_shape(std::string_view order, Fields& fields);

// Where a table keeps its fields. Of two columns for one field, the first that has a value counts.
class FieldColumns {
 public:
  explicit FieldColumns(const Cells& names);

  [[nodiscard]] bool has(Field field) const;
  [[nodiscard]] bool has_sizes() const;
  // Of the sizes in the column for a whole shape, such as "mkn". Empty if its name gives none.
  [[nodiscard]] const std::string& order() const { return order_; }
  [[nodiscard]] const auto& places() const { return places_; }
  [[nodiscard]] Fields fields_of(const Cells& row) const;

 private:
  void read_letters(const Cells& row, Fields& fields) const;

  std::vector<std::pair<Field, std::size_t>> places_;
  std::string order_;
  std::array<std::optional<std::size_t>, 4> letters_;  // The columns A, B, C and D.
};

}  // namespace rooftile::shapes
