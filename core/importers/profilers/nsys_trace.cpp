// The traces of `nsys stats`, as CSV, text or JSON. cuda_gpu_trace has a row for each kernel, copy and fill,
// and cuda_kern_exec_trace one for each kernel.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/strings.hpp"
#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/nsys_reports.hpp"
#include "core/importers/row_notes.hpp"

namespace rooftile {
namespace {

TableHeader without_units(TableHeader header) {
  header.keys.resize(header.names.size());
  for (std::size_t i = 0; i < header.keys.size(); ++i)
    header.keys[i] = column_key(split_unit(header.names[i]).name);
  return header;
}

struct TraceColumns {
  explicit TraceColumns(const TableHeader& header)
      : start(find_column(header, {"kernelstart", "start"})),
        duration(find_column(header, {"kerneldur", "duration"})),
        name(find_column(header, {"kernelname", "name"})),
        device(find_column(header, {"device", "devid"})),
        registers(find_column(header, {"regtrd"})),
        correlation(find_column(header, {"corrid"})),
        api(find_column(header, {"apifunction"})),
        whole_grid(find_column(header, {"gridxyz"})),
        whole_block(find_column(header, {"blockxyz"})),
        grid{find_column(header, {"grdx"}), find_column(header, {"grdy"}), find_column(header, {"grdz"})},
        block{find_column(header, {"blkx"}), find_column(header, {"blky"}), find_column(header, {"blkz"})} {}

  ColumnIndex start, duration, name, device, registers, correlation, api, whole_grid, whole_block;
  std::array<ColumnIndex, 3> grid, block;
};

bool is_nsys_trace_header(const TableHeader& header) {
  const auto is_launch_key = [](const std::string& key) {
    return key == "grdx" || key.starts_with("kerneldur");
  };
  if (std::ranges::none_of(header.keys, is_launch_key)) return false;
  const TraceColumns columns(without_units(header));
  return columns.start && columns.duration && columns.name && (columns.grid[0] || columns.whole_grid);
}

class GpuTraceReader {
 public:
  GpuTraceReader(const TableHeader& header, CaptureBuilder& builder)
      : header_(without_units(header)), columns_(header_), builder_(&builder) {}

  [[nodiscard]] const TableHeader& header() const { return header_; }
  [[nodiscard]] const TraceColumns& columns() const { return columns_; }

  // As text, the tool writes numbers in the user's locale. The first that shows its decimal mark settles it.
  void settle_numbers(const Cells& row) {
    for (std::size_t i = 0; i + 1 < row.size() && !is_settled_; ++i) {
      const auto mark = decimal_mark_of(row[i]);
      is_settled_ = mark.has_value();
      if (mark) header_.numbers = {.decimal_mark = *mark};
    }
  }

  Result<void> operator()(const Cells& row) const {
    const auto start_s = seconds_at(row, columns_.start);
    const auto duration_s = seconds_at(row, columns_.duration);
    if (!start_s || !duration_s) return fail(start_s ? duration_s.error() : start_s.error());
    const std::string_view name = cell_at(row, columns_.name);
    if (name.empty()) return fail(ErrorCode::bad_input, "", "It names no kernel.");
    const std::int64_t start_ns = std::llround(std::min(*start_s * 1e9, 0x1p62));
    const std::size_t gpu = gpu_of(cell_at(row, columns_.device));
    if (!columns_.whole_grid && is_absent(cell_at(row, columns_.grid[0]))) {
      builder_->add_transfer(gpu, start_ns, *duration_s);
      return {};
    }
    builder_->add({.name = name,
                   .gpu = gpu,
                   .geometry = {sides_at(row, columns_.whole_grid, columns_.grid),
                                sides_at(row, columns_.whole_block, columns_.block)},
                   .resources = {.registers = count_at(row, columns_.registers)},
                   .total_s = *duration_s,
                   .start_ns = start_ns,
                   .correlation = count_at(row, columns_.correlation).value_or(0),
                   .from_graph = contains(cell_at(row, columns_.api), "GraphLaunch")});
    return {};
  }

 private:
  [[nodiscard]] std::optional<std::int64_t> count_at(const Cells& row, ColumnIndex column) const {
    return count_of_cell(cell_at(row, column), header_.numbers);
  }

  [[nodiscard]] std::array<std::int64_t, 3> sides_at(const Cells& row, ColumnIndex whole,
                                                     const std::array<ColumnIndex, 3>& each) const {
    if (whole) return read_nsys_sides(cell_at(row, whole));
    const auto side = [&](std::size_t axis) { return count_at(row, each[axis]).value_or(1); };
    return {side(0), side(1), side(2)};
  }

  [[nodiscard]] Result<double> seconds_at(const Cells& row, ColumnIndex column) const {
    const std::string_view name = cell_at(header_.names, column);
    return read_seconds(cell_at(row, column), name, seconds_in(split_unit(name).unit).value_or(1e-9),
                        header_.numbers);
  }

  // "NVIDIA H100 80GB HBM3 (0)", or its number alone.
  [[nodiscard]] std::size_t gpu_of(std::string_view device) const {
    const auto [name, number] = split_unit(device);
    const std::size_t index = builder_->gpu(number.empty() ? name : number);
    if (!std::ranges::all_of(name, is_digit)) builder_->describe(index).name = name;
    builder_->describe(index).vendor = Vendor::nvidia;
    return index;
  }

  TableHeader header_;
  TraceColumns columns_;
  CaptureBuilder* builder_;
  bool is_settled_ = false;
};

CaptureBuilder nsys_trace_builder() {
  return {Profiler::nsight_systems, CaptureKind::trace, "Nsight Systems GPU trace"};
}

Result<Imported> read_nsys_trace_file(const ImportInput& input) {
  CaptureBuilder builder = nsys_trace_builder();
  const auto bind = [&](TableHeader header) {
    if (header.delimiter == '|') header.numbers.certain = true;  // The tool's own box, and no spreadsheet's.
    return RowReader{.read = GpuTraceReader(header, builder)};
  };
  return visit_rows(input.source, input.header, bind).and_then([&](const Warnings& warnings) {
    return finish_capture(builder, warnings);
  });
}

std::optional<std::int64_t> find_json_trace(std::string_view opening) {
  const auto lines = find_nsys_json(opening, {"GrdX", "Duration"});
  return lines ? lines : find_nsys_json(opening, {"GridXYZ", "Kernel Dur"});
}

bool is_nsys_json_trace(std::string_view opening) { return find_json_trace(opening).has_value(); }

Result<Imported> read_nsys_json_trace(const ImportInput& input) {
  CaptureBuilder builder = nsys_trace_builder();
  std::optional<GpuTraceReader> reader;
  const auto read = [&](const Cells& names, const Cells& row) {
    if (!reader || reader->header().names != names) reader.emplace(TableHeader{.names = names}, builder);
    return (*reader)(row);
  };
  return visit_nsys_json(input.source, find_json_trace(input.source.opening()).value_or(0), read)
      .and_then([&](const Warnings& warnings) { return finish_capture(builder, warnings); });
}

// A unit follows its column's name, and a few names have two words.
std::optional<TableHeader> read_text_trace_header(std::string_view line) {
  if (!has_folded(line, "grdx") && !has_folded(line, "kernel dur")) return std::nullopt;
  TableHeader header;
  for (const std::string_view word : words_of(line)) {
    const bool goes_on =
        !header.names.empty() &&
        (word.starts_with('(') || is_listed(ascii_lower(header.names.back()), "api queue kernel total"));
    (goes_on ? header.names.back().append(" ") : header.names.emplace_back()).append(word);
  }
  header = without_units(std::move(header));
  const bool ends_in_name = TraceColumns(header).name == header.names.size() - 1;
  return ends_in_name && is_nsys_trace_header(header) ? std::optional(header) : std::nullopt;
}

// Cells may be empty or hold spaces, so the rule under the header tells where each is. The name takes the
// rest.
bool split_by_rule(std::string_view line, std::string_view rule, Cells& row) {
  row.clear();
  std::size_t end = 0;
  for (const std::string_view dashes : words_of(rule)) {
    const auto start = static_cast<std::size_t>(dashes.data() - rule.data());
    if (start >= line.size() || !trim(line.substr(end, start - end)).empty()) return false;
    end = start + dashes.size();
    row.emplace_back(trim(line.substr(start, trim(rule.substr(end)).empty() ? line.size() : dashes.size())));
  }
  return true;
}

// For a row of cuda_gpu_trace that has lost its alignment. A kernel has every number up to the column Bytes;
// then come the device, which ends in its own number, the ids of a context and a stream, and the name.
bool split_by_words(std::string_view line, const GpuTraceReader& reader, Cells& row) {
  const std::vector<std::string_view> words = words_of(line);
  const auto is_number = [](std::string_view word) { return is_digit(word.front()); };
  const auto device = std::ranges::find_if_not(words, is_number);
  const auto device_end = std::find_if(device, words.end(), [](std::string_view word) {
    return word.starts_with('(') && word.ends_with(')') && is_digit(word[1]);
  });
  const ColumnIndex launch_end = find_column(reader.header(), {"bytes", "device"});
  const TraceColumns& columns = reader.columns();
  if (device_end == words.end() || !launch_end || !columns.device || !columns.grid[0]) return false;
  const auto name = std::find_if_not(device_end + 1, words.end(), is_number);
  if (name == words.end()) return false;
  const bool is_copy = name->starts_with("[CUDA");
  const auto numbers = static_cast<std::size_t>(device - words.begin());
  const std::size_t wanted = is_copy ? *columns.grid[0] : *launch_end;
  if (is_copy ? numbers < wanted : numbers != wanted) return false;
  row.assign(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(wanted));
  row.resize(reader.header().names.size());
  row[*columns.device] = std::string((is_copy ? device_end : device)->begin(), device_end->end());
  row.back() = trim(line.substr(static_cast<std::size_t>(name->data() - line.data())));
  return true;
}

class TextTraceReader {
 public:
  void read_line(std::string_view line, const TextSource& source) {
    const std::string_view text = trim(line);
    const bool follows_row = std::exchange(after_row_, false);
    if (const auto header = read_text_trace_header(line)) return open_table(*header);
    if (!reader_ || text.empty()) return;
    if (text.find_first_not_of("- ") == std::string_view::npos) {
      if (rule_.empty() && words_of(text).size() == reader_->header().names.size()) rule_ = line;
    } else if (is_digit(text.front())) {
      add_row(line, source);
    } else if (is_nsys_title(text)) {
      reader_.reset();
    } else if (follows_row) {
      notes_.add(source.line_number(), "left out", kMismatch);
    }
  }

  Result<Capture> finish() {
    for (std::string& sentence : notes_.sentences()) warnings_.push_back(std::move(sentence));
    return finish_capture(builder_, warnings_);
  }

 private:
  static constexpr std::string_view kMismatch =
      "Its cells do not match the header's columns, as when a line is wrapped.";

  // The two kinds of trace list the same kernels.
  void open_table(const TableHeader& header) {
    const bool is_of_calls = TraceColumns(header).whole_grid.has_value();
    rule_.clear();
    reader_.reset();
    if (builder_.empty()) reads_calls_ = is_of_calls;
    if (reads_calls_ == is_of_calls) reader_.emplace(header, builder_);
  }

  void add_row(std::string_view line, const TextSource& source) {
    const bool is_split =
        (!rule_.empty() && split_by_rule(line, rule_, row_)) || split_by_words(line, *reader_, row_);
    if (is_split) reader_->settle_numbers(row_);
    const bool is_whole = is_split && !(source.line_unfinished() && is_broken_off(row_.back()));
    const auto added =
        is_whole ? (*reader_)(row_) : Result<void>(fail(ErrorCode::bad_input, "", std::string(kMismatch)));
    if (!added && source.line_unfinished()) warnings_.push_back(cut_off_warning(source.line_number()));
    if (!added && !source.line_unfinished())
      notes_.add(source.line_number(), "left out", added.error().message);
    // The tool pads each row to the rule's width.
    if (added && source.line_unfinished() && line.size() < trim(rule_).size() && !line.ends_with(' ') &&
        !line.ends_with(')') && !line.ends_with(']'))
      warnings_.emplace_back(
          "Its last line has no end. If it is cut off, the last kernel's name may be incomplete.");
    after_row_ = true;
  }

  CaptureBuilder builder_ = nsys_trace_builder();
  std::optional<GpuTraceReader> reader_;  // While inside a table that is read.
  std::string rule_;
  Cells row_;
  RowNotes notes_;
  Warnings warnings_;
  bool reads_calls_ = false;
  bool after_row_ = false;
};

bool is_nsys_text_trace(std::string_view opening) {
  while (!opening.empty()) {
    if (read_text_trace_header(take_line(opening))) return true;
  }
  return false;
}

Result<Imported> read_nsys_text_trace(const ImportInput& input) {
  TextTraceReader reader;
  const auto read_line = [&](const std::string& line) { reader.read_line(line, input.source); };
  return visit_lines(input.source, read_line).and_then([&] { return reader.finish(); });
}

}  // namespace

const ProfilerFormat kNsysTraceFormat{.is_header = is_nsys_trace_header, .read = read_nsys_trace_file};
const ProfilerFormat kNsysTextTraceFormat{.recognises = is_nsys_text_trace, .read = read_nsys_text_trace};
const ProfilerFormat kNsysJsonTraceFormat{.recognises = is_nsys_json_trace, .read = read_nsys_json_trace};

}  // namespace rooftile
