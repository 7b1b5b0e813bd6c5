// What `ncu` prints: a heading for each launch, then tables of metrics with the rules' findings between them.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/base/strings.hpp"
#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/nsight_launch.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kUnnamed = "kernel";  // For tables that were pasted without their heading.

// Reads "NAME (8, 1, 1)x(128, 1, 1), Context 1, Stream 7, Device 0, CC 8.9" from its end. Older releases put
// a date in place of the geometry, and summaries a count of invocations in place of the stream.
std::optional<NsightLaunch> read_heading(std::string_view line) {
  NsightLaunch launch;
  int parts = 0;
  for (std::size_t comma = 0; (comma = line.rfind(", ")) != std::string_view::npos; ++parts) {
    const std::string_view part = line.substr(comma + 2);
    const std::size_t space = part.rfind(' ');
    if (space == std::string_view::npos) break;
    std::string key = column_key(part.substr(0, space));
    std::string_view value = part.substr(space + 1);
    if (column_key(value) == "invocations") {
      value = part.substr(0, space);
      key = "invocations";
    }
    const bool is_date = parts > 0 && part.starts_with("20") && std::ranges::count(value, ':') == 2;
    const bool is_known = is_listed(key, "context stream device cc invocations blocksize gridsize") &&
                          (key == "device" || real_of(value));
    const bool follows_geometry =
        line.find(")x(") < comma && part.find_first_of("()") == std::string_view::npos;
    if (!is_date && !is_known && !follows_geometry) break;
    launch.set_identity(key, value);
    line = line.substr(0, comma);
  }
  const std::size_t cross = line.ends_with(')') ? line.rfind(")x(") : std::string_view::npos;
  if (parts < (cross == std::string_view::npos ? 2 : 1)) return std::nullopt;
  if (const std::size_t grid = line.rfind('(', cross); cross != std::string_view::npos) {
    launch.set_identity("gridsize", line.substr(grid + 1, cross - grid));
    launch.set_identity("blocksize", line.substr(cross + 2));
    line = line.substr(0, grid);
  }
  launch.set_identity("kernelname", trim(line));
  return launch;
}

bool is_rule_line(std::string_view line) { return line.starts_with("---"); }

struct MetricLine {
  NsightField field;
  std::string_view value;
};

// Where wide gaps set the columns apart, a single space between digits groups them: "1 234 567,50".
std::string_view last_value(std::string_view line, std::string_view last_word) {
  const std::size_t gap = line.rfind("  ");
  if (gap == std::string_view::npos) return last_word;
  const std::string_view column = trim(line.substr(gap));
  return real_of(column) ? column : last_word;
}

// A name, perhaps a unit, and then one value or three. The last of three is the average.
std::optional<MetricLine> read_metric(std::string_view line) {
  std::vector<std::string_view> words = words_of(line);
  std::erase(words, "(!)");
  const auto is_value = [](std::string_view word) {
    return is_digit(word[0]) || is_listed(fold_name(word), "nan na inf");
  };
  const auto values = std::ranges::find_if(words, is_value);
  if (values == words.begin() || !std::all_of(values, words.end(), is_value) || values == words.end())
    return {};
  const auto before = [&](std::string_view word) {
    return trim(line.substr(0, static_cast<std::size_t>(word.data() - line.data())));
  };
  const std::string_view unit = *(values - 1);
  auto field = find_nsight_field(before(unit), unit);
  if (!field) field = find_nsight_field(before(*values), "");
  if (!field) return std::nullopt;
  return MetricLine{.field = *field, .value = last_value(line, words.back())};
}

bool recognises_nsight_text(std::string_view opening) {
  const bool has_tables = has_folded(opening, "section: ") || has_folded(opening, "metric unit");
  int metrics = 0;
  while (!opening.empty()) {
    const std::string_view line = trim(take_line(opening));
    if (read_heading(line)) return true;
    const bool worth_trying = has_tables || has_folded(line, " % ") || has_folded(line, "__");
    if (worth_trying && line.find(':') == std::string_view::npos && read_metric(line) && ++metrics == 2)
      return true;
  }
  return false;
}

class TextReader {
 public:
  void read_line(std::string_view line, bool unfinished) {
    const bool opens_finding = is_listed(line.substr(0, line.find(' ')), "OPT INF WRN ERR");
    if (line.empty() || opens_finding || is_rule_line(line) || line.starts_with("Section:")) end_finding();
    if (line.starts_with("==ERROR==")) add_error(line);
    // A launch has one such section, so a second belongs to a launch whose heading is missing.
    if (line.ends_with("Speed Of Light Throughput") && std::exchange(has_overview_, true)) flush();
    if (line.empty() || is_rule_line(line)) {
      after_metric_ = after_metric_ && line.empty();
    } else if (auto heading = read_heading(line)) {
      flush();
      launch_ = std::move(heading);
      has_headings_ = true;
      has_overview_ = false;
    } else if (const auto metric = read_metric(line)) {
      end_finding();
      after_metric_ = true;
      // The value on an unfinished line may have lost digits, unless the table was pasted by itself.
      if (!unfinished || !has_headings_) open_launch().set(metric->field, numbers_.read(metric->value));
    } else if (opens_finding || !finding_.empty()) {
      finding_.append(line).append(" ");
    }
    // A table's closing rule repeats the one above it. A shell's prompt may have been copied along.
    ends_well_ =
        !unfinished || line.empty() || line == last_rule_ || line.ends_with('.') || line.ends_with('$');
    if (is_rule_line(line)) last_rule_ = line;
  }

  Result<Capture> finish(std::int64_t last_line) {
    flush();
    if (has_headings_ && (after_metric_ || !ends_well_)) warnings_.push_back(cut_off_warning(last_line));
    return finish_capture(builder_, warnings_);
  }

 private:
  NsightLaunch& open_launch() {
    if (!launch_) launch_.emplace().set_identity("kernelname", kUnnamed);
    return *launch_;
  }

  void add_error(std::string_view line) {
    if (warnings_.empty()) warnings_.push_back("The profiler reported an error: " + quote(line) + ".");
  }

  void end_finding() {
    if (launch_ && !finding_.empty()) launch_->add_rule(finding_);
    finding_.clear();
  }

  void flush() {
    end_finding();
    if (launch_) launch_->add_to(builder_);
    launch_.reset();
  }

  CaptureBuilder builder_{Profiler::nsight_compute, CaptureKind::counters, "Nsight Compute text"};
  NsightNumbers numbers_;
  std::optional<NsightLaunch> launch_;
  std::string finding_;  // A rule's text, which wraps over lines.
  std::string last_rule_;
  Warnings warnings_;
  bool has_headings_ = false;
  bool has_overview_ = false;
  bool after_metric_ = false;  // No rule has closed the table yet.
  bool ends_well_ = true;
};

Result<Imported> read_nsight_text_file(const ImportInput& input) {
  TextSource& source = input.source;
  TextReader reader;
  const auto read_line = [&](const std::string& line) {
    reader.read_line(trim(line), source.line_unfinished());
  };
  return visit_lines(source, read_line).and_then([&] { return reader.finish(source.line_number()); });
}

}  // namespace

const ProfilerFormat kNsightTextFormat{.recognises = recognises_nsight_text, .read = read_nsight_text_file};

}  // namespace rooftile
