// What hipblaslt-bench, rocblas-bench and hipblas-bench print, and hipBLASLt's tuning file: a header before
// each row, with columns that vary from run to run.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/importers/shapes/fields.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/words.hpp"

namespace rooftile::shapes {
namespace {

// Without the number of a solution, "[0]:", or whatever else a launcher put before the first column.
std::string_view last_word(std::string_view cell) { return cell.substr(cell.find_last_of(" :") + 1); }

bool is_bench_output_header(const TableHeader& header) {
  return std::ranges::any_of(header.keys, is_blas_rate_column) && FieldColumns(header.names).has(Field::n);
}

// Other tools' records have commas too, but no row of results has a mapping, a call or a tuner's signature.
bool is_of_another_tool(std::string_view line) {
  return std::ranges::any_of(name_list("{", "}", "TunableOp_", "Validator", "AUTOTUNE ",
                                       "strides: ", "dtypes: ", "BLOCK_", "desc=[", "I! cuBLAS"),
                             [&](std::string_view mark) { return contains(line, mark); });
}

class BenchOutputReader final : public LogReader {
 public:
  bool read(std::string_view line, std::int64_t number, LogRecords& found) override {
    if (contains(line, "Device ID") && contains(line, " : ")) return read_device(line);
    if (contains(line, "--Solution name:") || contains(line, "--kernel name:")) {
      if (last_ && last_->record) last_->record->kernel = trim(text_after(line, "name:", ",;\""));
      return true;
    }
    // The next command or record ends a result, and must not be taken for a row.
    if (contains(line, "blas-bench ") || contains(line, "blaslt-bench ") || is_of_another_tool(line)) {
      finish(found);
      return false;
    }
    if (contains(line, "flops") || contains(line, "FLOPS") || contains(line, "Flops")) {
      if (auto header = find_header(line, is_bench_output_header)) {
        std::string& first = header->names.front();
        if (!field_named(first)) first = std::string(last_word(first));
        while (header->names.back().empty()) header->names.pop_back();
        header->keys.resize(header->names.size());
        columns_.emplace(header->names);
        header_ = std::move(header);
        awaited_ = true;
        return true;
      }
    }
    if (!header_ || !split_record(line, header_->delimiter, cells_)) return false;
    while (cells_.size() > header_->names.size() && cells_.back().empty()) cells_.pop_back();
    if (is_blank_or_rule(cells_)) return false;
    if (FieldColumns(cells_).has_sizes()) {  // Another table begins.
      finish(found);
      header_.reset();
      return false;
    }
    // Straight after its header, a row that was cut short is still a row.
    if (cells_.size() < (awaited_ ? 3 : header_->names.size() / 2)) return false;
    awaited_ = false;
    finish(found);
    last_ = {.line = number, .record = read_row()};
    return true;
  }

  void finish(LogRecords& found) override {
    if (last_) found.push_back(*std::exchange(last_, std::nullopt));
  }

 private:
  // "Device ID 0 : AMD Instinct MI350X gfx950:sramecc+:xnack-". A machine's GPUs are taken to be alike.
  bool read_device(std::string_view line) {
    const std::string_view device = text_after(line, " : ", ",;\"");
    const std::size_t arch = std::min(device.find("gfx"), device.size());
    if (device_.name.empty()) {
      device_ = {.name = std::string(trim(device.substr(0, arch))),
                 .arch = std::string(trim(device.substr(arch, device.find(':', arch) - arch)))};
    }
    return true;
  }

  Result<GemmRecord> read_row() {
    if (!columns_->has(Field::m) || !columns_->has(Field::k) || !columns_->has(Field::trans_b))
      return skip("This benchmark is not of a GEMM.");
    if (cells_.size() != header_->names.size()) {
      return skip(
          fmt::format("It has {} cells, but its header has {}.", cells_.size(), header_->names.size()));
    }
    cells_.front() = std::string(last_word(cells_.front()));
    Fields fields = columns_->fields_of(cells_);
    // Early releases print only the output's type, which was that of the operands too.
    if (fields[Field::type].empty()) fields[Field::type] = fields[Field::d_type];
    add_numbers(evidence_, *header_, cells_);
    auto record = read_record(fields, true, evidence_.style(header_->delimiter));
    if (!record) return record;
    record->is_trial = true;
    record->timed_on.name = device_.name;
    if (record->timed_on.arch.empty()) record->timed_on.arch = device_.arch;
    return record;
  }

  std::optional<TableHeader> header_;
  std::optional<FieldColumns> columns_;
  NumberEvidence evidence_;
  bool awaited_ = false;
  Cells cells_;
  TimedOn device_;
  std::optional<LogRecord> last_;  // Held back, since its kernel's name may follow.
};

}  // namespace

std::unique_ptr<LogReader> bench_output_reader() { return std::make_unique<BenchOutputReader>(); }

}  // namespace rooftile::shapes
