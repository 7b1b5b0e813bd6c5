// Metric fields as JSON, as lines of "name: value", and as a table.
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/base/strings.hpp"
#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/metric_fields.hpp"
#include "core/importers/profilers/rows.hpp"
#include "core/io/json.hpp"
#include "core/io/json_cursor.hpp"
#include "core/io/typed_json.hpp"

namespace rooftile {
namespace {

void put_metric(MetricFields& fields, std::string_view name, std::string_view value) {
  if (const std::string_view key = metric_field_key(name); !key.empty())
    fields[std::string(key)] = {.name = std::string(name), .value = std::string(value)};
}

bool is_named(const MetricFields& fields) { return fields.contains(metric_field_key("kernel")); }

Result<Capture> capture_of(const std::vector<MetricFields>& kernels, std::string format,
                           const Warnings& warnings) {
  CaptureBuilder builder(Profiler::metrics, CaptureKind::counters, std::move(format));
  for (const MetricFields& fields : kernels) {
    if (const auto added = add_metric_fields(fields, builder); !added) return fail(added.error());
  }
  return finish_capture(builder, warnings);
}

// Finds the kernels in a document of any shape. An object that measures something is a kernel if it has a
// name or is in a list; otherwise its fields are those of the object around it.
class JsonWalk {
 public:
  explicit JsonWalk(std::string_view text) : cursor_(text) {}

  std::vector<MetricFields> kernels() {
    // Documents may follow one another, a line each.
    while (cursor_.peek() == '{' || cursor_.peek() == '[') {
      read_element(0);
      is_whole = cursor_.state() == JsonCursor::State::sound;
    }
    return std::move(kernels_);
  }

  [[nodiscard]] JsonCursor::State state() const { return cursor_.state(); }
  bool is_whole = false;

 private:
  void read_element(int depth) {
    if (depth < kDeepest && cursor_.enter('[')) {
      while (cursor_.next_element()) read_element(depth + 1);
    } else if (depth < kDeepest && cursor_.enter('{')) {
      if (MetricFields fields = read_object(depth + 1); has_measurement(fields))
        kernels_.push_back(std::move(fields));
    } else {
      cursor_.value();
    }
  }

  MetricFields read_object(int depth) {
    MetricFields fields;
    const std::size_t first_inside = kernels_.size();
    for (std::string_view name; cursor_.next_member(name);) {
      if (cursor_.peek() == '[') {
        read_element(depth);
      } else if (depth < kDeepest && cursor_.enter('{')) {
        take_inner(fields, name, read_object(depth + 1));
      } else if (const std::string_view value = cursor_.value(); !value.empty()) {
        put_metric(fields, name, json_text(value));
        if (is_listed(name, "avg mean value")) fields[std::string(kOwnValue)].value = json_text(value);
      }
    }
    if (kernels_.size() == first_inside) return fields;
    for (const std::string_view shared : {metric_field_key("gpu"), metric_field_key("device_id")}) {
      const auto field = fields.find(shared);
      for (std::size_t i = first_inside; field != fields.end() && i < kernels_.size(); ++i)
        kernels_[i].insert(*field);
    }
    return {};  // What else it has sums up the kernels inside it.
  }

  void take_inner(MetricFields& fields, std::string_view name, MetricFields inner) {
    const bool is_group =
        is_listed(fold_name(name), "metrics memory compute counters ncu profile roofline timing");
    if (const auto own = inner.find(kOwnValue); own != inner.end()) {
      put_metric(fields, name, own->second.value);
    } else if (has_measurement(inner) && (is_named(inner) || (!is_group && !is_named(fields)))) {
      if (!is_named(inner)) put_metric(inner, "kernel", name);
      kernels_.push_back(std::move(inner));
    } else if (has_folded(name, "gpu") && is_named(inner)) {
      put_metric(fields, "gpu", inner.find(metric_field_key("kernel"))->second.value);
    } else {
      fields.merge(inner);
    }
  }

  static constexpr int kDeepest = 8;
  static constexpr std::string_view kOwnValue =
      "avg";  // Of a field that is given with its minimum and maximum.

  JsonCursor cursor_;
  std::vector<MetricFields> kernels_;
};

// Pasted JSON may have a Markdown fence or a comment above it.
bool is_metrics_json(std::string_view opening) {
  const std::string json = strict_json(opening);
  opening = trim(json);
  // Other files have a key such as "memory" too, but not with a number for its value.
  const auto tells = [](const MetricFields& fields) {
    return std::ranges::any_of(fields, [](const auto& field) {
      return (is_telling_field(field.first) && field.second.name.find('_') != std::string::npos) ||
             (is_telling_field(field.first) && real_of(field.second.value).value_or(101) <= 100) ||
             is_listed(field.second.name, "latency_us duration_us");
    });
  };
  return (opening.starts_with('{') || opening.starts_with('[')) && !has_folded(opening, "\"measurements\"") &&
         std::ranges::any_of(JsonWalk(opening).kernels(), tells);
}

Result<Imported> read_json(const ImportInput& input) {
  constexpr std::size_t kMaxBytes = std::size_t{16} << 20;
  std::string text;
  for (Result<bool> more = true; *more;) {
    more = input.source.append_piece(text);
    if (!more) return fail(more.error());
    if (text.size() > kMaxBytes)
      return fail(ErrorCode::limit_exceeded, "",
                  "This is over the limit of 16 MiB for metrics in JSON. Split it.");
  }
  text = strict_json(text);
  JsonWalk walk(text);
  const std::vector<MetricFields> kernels = walk.kernels();
  if (walk.is_whole) return capture_of(kernels, "Metrics JSON", {});
  if (walk.state() == JsonCursor::State::ran_out)
    return capture_of(kernels, "Metrics JSON", {cut_off_warning(std::ranges::count(text, '\n') + 1)});
  // The strict parser says where the fault is.
  const auto parsed = parse_json(text);
  return fail(parsed ? Error{.message = "The JSON is damaged. Write the file again."} : parsed.error());
}

// "name: value" or "name=value". Typed ones may share a line: "sm=85%, dram=20%".
std::vector<std::pair<std::string_view, std::string_view>> pairs_of(std::string_view line) {
  std::vector<std::pair<std::string_view, std::string_view>> pairs;
  for (std::size_t mark = 0; (mark = line.find_first_of(":=")) != std::string_view::npos;) {
    const std::string_view name = trim(line.substr(0, mark));
    line = trim(line.substr(mark + 1));
    std::size_t end = line.size();
    const bool is_number = !line.empty() && is_digit(line[0]);
    if (is_number && line.find_first_of(":=") != std::string_view::npos) end = std::min(line.find(' '), end);
    std::string_view value = line.substr(0, end);
    if (value.ends_with(',') || value.ends_with(';')) value.remove_suffix(1);
    pairs.emplace_back(name, value);
    line.remove_prefix(end);
  }
  return pairs;
}

bool is_metrics_text(std::string_view opening) {
  while (!opening.empty()) {
    for (const auto& [name, value] : pairs_of(take_line(opening))) {
      const bool is_plain = name.find_first_of("{\",") == std::string_view::npos;
      if (is_plain && column_key(name) == "latencyus") return true;
      if (is_plain && is_telling_field(metric_field_key(name)) && real_of(value).value_or(1e3) < 1e3)
        return true;
    }
  }
  return false;
}

// A second name starts a second kernel. Otherwise a later value counts, since a summary follows the details.
Result<Imported> read_text(const ImportInput& input) {
  std::vector<MetricFields> kernels(1);
  const std::string_view name_key = metric_field_key("kernel");
  const auto read_line = [&](const std::string& line) {
    for (const auto& [name, value] : pairs_of(line)) {
      const auto named = kernels.back().find(name_key);
      if (metric_field_key(name) == name_key && named != kernels.back().end() &&
          named->second.value != value && has_measurement(kernels.back()))
        kernels.emplace_back();
      put_metric(kernels.back(), name, value);
    }
  };
  return visit_lines(input.source, read_line).and_then([&] {
    std::erase_if(kernels, [](const MetricFields& fields) { return !has_measurement(fields); });
    return capture_of(kernels, "Metrics text", {});
  });
}

bool is_metrics_header(const TableHeader& header) {
  const auto tells = [&](std::size_t i) {
    const std::string& key = header.keys[i];
    return (key.ends_with("pct") || key.starts_with("pct") || key.ends_with("utilization")) &&
           header.names[i].find_first_of(":=") == std::string::npos &&
           is_telling_field(metric_field_key(header.names[i]));
  };
  for (std::size_t i = 0; i < header.keys.size(); ++i) {
    if (tells(i)) return true;
  }
  return false;
}

Result<Imported> read_table(const ImportInput& input) {
  CaptureBuilder builder(Profiler::metrics, CaptureKind::counters, "Metrics table");
  const auto bind = [&](const TableHeader& header) {
    return RowReader{.read = [&builder, names = header.names](const Cells& row) {
      MetricFields fields;
      for (std::size_t i = 0; i < names.size(); ++i) put_metric(fields, names[i], row[i]);
      return add_metric_fields(fields, builder);
    }};
  };
  return visit_rows(input.source, input.header, bind).and_then([&](const Warnings& warnings) {
    return finish_capture(builder, warnings);
  });
}

}  // namespace

const ProfilerFormat kMetricsJsonFormat{.recognises = is_metrics_json, .read = read_json};
const ProfilerFormat kMetricsTextFormat{.recognises = is_metrics_text, .read = read_text};
const ProfilerFormat kMetricsTableFormat{.is_header = is_metrics_header, .read = read_table};

}  // namespace rooftile
