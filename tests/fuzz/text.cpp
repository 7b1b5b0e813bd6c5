// What every format stands on, and the short texts that people type.
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/bridge/options.hpp"
#include "cli/file_bytes.hpp"
#include "core/base/escapes.hpp"
#include "core/diagnose/kernel_kind.hpp"
#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/kernel_tile.hpp"
#include "core/importers/shape_column.hpp"
#include "core/io/json.hpp"
#include "core/io/json_stream.hpp"
#include "core/io/numbers.hpp"
#include "core/io/table_rows.hpp"
#include "core/ops/gemm/args.hpp"
#include "core/ops/gemm/family.hpp"
#include "core/ops/gemm/parameter_names.hpp"
#include "native-probe/plan.hpp"
#include "rooftile/device/architecture.hpp"
#include "rooftile/ops/gemm/config.hpp"
#include "tests/fuzz/target.hpp"

namespace rooftile::fuzz {
namespace {

// By nlohmann/json, which shares no code with the escapes.
bool is_utf8(std::string_view text) {
  const auto written = [&](Json::error_handler_t on_error) {
    return Json(text).dump(-1, ' ', false, on_error);
  };
  return written(Json::error_handler_t::ignore) == written(Json::error_handler_t::replace);
}

Result<std::string> decoded(ByteSource bytes) {
  return TextSource::open(std::move(bytes)).and_then([](TextSource source) -> Result<std::string> {
    std::string text;
    for (std::string line;; text += line + '\n') {
      const auto more = source.next_line(line);
      if (!more) return fail(more.error());
      if (!*more) return text;
    }
  });
}

void check_decoding(std::string_view input) {
  const auto whole = decoded(memory_source(input));
  const auto dripped = decoded([&, bytes = memory_source(input)](std::span<char> buffer) {
    return bytes(buffer.first(std::min(buffer.size(), 1 + input.size() / 5)));
  });
  require(succeeded(whole) == succeeded(dripped) && (!whole || *whole == *dripped),
          "A pipe gives the same text as a file.");
}

// For the readers that take a path.
template <class Read>
void check_as_file(std::string_view input, Read read) {
  const int file = memfd_create("input", 0);
  require(write(file, input.data(), input.size()) == std::ssize(input), "The input fits in memory.");
  succeeded(read(fmt::format("/proc/self/fd/{}", file)));
  close(file);
}

Result<std::string> unzipped(const std::string& path) { return cli::open_bytes(path).and_then(decoded); }

Result<cli::Arguments> bridge_settings(const std::string& path) {
  return cli::with_bridge_settings({.flags = {{std::string(cli::kBridgeSettings.name), path}}});
}

void check_table(std::string_view input) {
  auto source = TextSource::open(memory_source(input));
  if (!source) return;
  const auto header = find_table(source->opening(), [](const TableHeader& row) { return row.has("m"); });
  if (!header) return;
  succeeded(visit_table(*source, *header, [](const TableHeader& above, const TableRow& row) {
    const Cells& cells = row.cells;
    require(cells.size() == above.names.size(), "A row has a cell for each column.");
    std::string csv;
    append_csv_row(csv, cells);
    csv.pop_back();
    Cells again;
    require(split_record(csv, ',', again), "A written row is whole.", csv);
    // Control characters are spelt out, and only spaces or a delimiter set a cell apart.
    const auto is_plain = [](const auto& cell) {
      return escape_control_chars(cell) == cell && trim(cell) == cell;
    };
    if (above.delimiter != kSpaced && std::ranges::all_of(cells, is_plain))
      require(again == cells, "A written row reads back.", csv);
    for (const std::string& cell : cells) succeeded(parse_real(cell, "cell", above.numbers));
    return Result<void>();
  }));
}

std::size_t count_values(JsonValue value) {
  require(std::isfinite(value.number().value_or(0)), "A number is finite.", value.text());
  std::size_t count = value.kind() < JsonKind::list ? 1 : 0;
  for (const JsonValue inner : value) count += count_values(inner);
  return count;
}

// Null unless the text is one whole document.
std::optional<std::size_t> count_streamed_values(std::string_view text) {
  auto source = TextSource::open(memory_source(text));
  if (!source) return std::nullopt;
  std::size_t count = 0;
  const auto end = JsonDocuments(*source).visit_next(
      {.enters = [](JsonPath path) { return path.size() < 2; },
       .take = [&](JsonPath /*path*/, JsonValue value,
                   std::int64_t /*line*/) { count += count_values(value); }});
  return succeeded(end) && *end == JsonEnd::whole ? std::optional(count) : std::nullopt;
}

// The grammar is RapidJSON's. Ours are the trees, and what the stream mends before it parses.
void check_json(std::string_view input) {
  count_values(parse_json_documents(input).documents());
  count_streamed_values(input);
  why_not_json(input);
  const auto json = parse_lenient_json(input);
  if (!succeeded(json)) return;
  const std::string written = dump_json(**json, JsonLayout::indented);
  require(*value_of(parse_lenient_json(written)) == **json || !is_utf8(input), "Written JSON reads back.",
          written);
  require(count_streamed_values(written) == count_values(parse_json_documents(written).documents()),
          "The stream gives what the whole text does.", written);
}

void check_typed(std::string_view text) {
  for (const NumberStyle style : {NumberStyle{}, NumberStyle{.decimal_mark = ',', .certain = false}}) {
    succeeded(parse_real(text, "m", style));
    if (const auto whole = parse_integer(text, "m", style); succeeded(whole))
      require(value_of(parse_integer(fmt::to_string(*whole), "m")) == *whole, "A count reads back.", text);
  }
  succeeded(parse_boolean(text, "accumulate"));
  succeeded(parse_dtype(text));
  succeeded(parse_architecture(text));
  succeeded(parse_release(text));
  succeeded(parse_parameter_names(text).and_then([](const auto& names) { return validate(names); }));
  succeeded(probe::ProbeSelection::parse(text));
  if (const auto pins = parse_pins(text); succeeded(pins)) config_text(pins->values);
  if (const auto shard = cli::read_shard(std::string(text)); succeeded(shard))
    require(shard->index >= 0 && shard->index < shard->count, "A shard is one of its set.", text);
  succeeded(ProblemArgs().set_shape(text));
  sizes_in_cell(text, std::max<std::size_t>(shape_order(text).size(), 3));
  for (const std::string& shown : {escape_control_chars(text, true), shell_word(text), markdown_text(text)})
    require(is_utf8(shown) && shown.find_first_of("\n\x1b") == std::string::npos, "Shown text is one line.");
  std::string plain(text);
  strip_terminal_codes(plain);
}

void check_kernel_name(std::string_view name) {
  short_kernel_name(name);
  canonical_kernel_name(name);
  base_kernel_name(name);
  classify_kernel(name);
  const std::string filter = kernel_filter(name);
  require(
      std::ranges::all_of(filter, [](char mark) { return mark == '_' || !fold_name({&mark, 1}).empty(); }),
      "A filter is safe in a command.", filter);
  if (const auto tile = read_tile(name)) require(tile->block_m > 0 && tile->block_n > 0, "A tile has sides.");
}

}  // namespace

void fuzz_text(std::string_view input) {
  if (input.starts_with("\x1f\x8b")) return check_as_file(input, unzipped);
  if (input.starts_with(R"({"ck_root")")) return check_as_file(input, bridge_settings);
  check_decoding(input);
  check_table(input);
  check_json(input);
  // Only the last line, so that a long input costs no more than a short one.
  const std::string_view line = trim(input).substr(trim(input).rfind('\n') + 1);
  check_typed(line);
  check_kernel_name(line);
}

}  // namespace rooftile::fuzz
