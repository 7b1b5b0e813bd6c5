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
#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/kernel_tile.hpp"
#include "core/io/json.hpp"
#include "core/io/json_cursor.hpp"
#include "core/io/numbers.hpp"
#include "core/io/table.hpp"
#include "core/io/typed_json.hpp"
#include "core/ops/gemm/args.hpp"
#include "core/ops/gemm/family.hpp"
#include "core/ops/gemm/parameter_names.hpp"
#include "native-probe/plan.hpp"
#include "rooftile/device/architecture.hpp"
#include "rooftile/ops/gemm/config.hpp"
#include "tests/fuzz/target.hpp"

namespace rooftile::fuzz {
namespace {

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
  const auto header = find_header(source->opening(), [](const TableHeader& row) { return row.has("m"); });
  if (!header) return;
  TableReader reader(*source, *header);
  for (Cells cells, again;;) {
    const auto more = reader.next_row(cells);
    if (!succeeded(more) || !*more) return;
    require(cells.size() == header->names.size(), "A row has a cell for each column.");
    std::string csv;
    append_csv_row(csv, cells);
    csv.pop_back();
    require(split_record(csv, ',', again), "A written row is whole.", csv);
    // Control characters are spelt out, and a lone cell is taken for a row that was saved as one.
    if (cells.size() > 1 &&
        std::ranges::all_of(cells, [](const auto& cell) { return escape_control_chars(cell) == cell; }))
      require(again == cells, "A written row reads back.", csv);
    for (const std::string& cell : cells) succeeded(parse_real(cell, "cell", header->numbers));
  }
}

void walk_json(JsonCursor& cursor, int depth) {
  if (depth > 0 && cursor.enter('[')) {
    while (cursor.next_element()) walk_json(cursor, depth - 1);
  } else if (depth > 0 && cursor.enter('{')) {
    for (std::string_view key; cursor.next_member(key);) walk_json(cursor, depth - 1);
  } else {
    const std::string_view value = cursor.value();
    json_text(value);
    json_integer(value);
    require(std::isfinite(json_number(value).value_or(0)), "A number is finite.", value);
  }
}

void check_json(std::string_view input) {
  JsonCursor cursor(input);
  walk_json(cursor, 3);
  const auto json = parse_json(input);
  const std::string strict = strict_json(input);
  if (!succeeded(json)) return;
  require(*value_of(parse_json(strict)) == **json, "Strict JSON keeps its meaning.", strict);
  const std::string written = dump_json(**json, JsonLayout::indented);
  value_of(parse_json(written));
  JsonCursor lenient(written);
  walk_json(lenient, 3);
  require(lenient.state() == JsonCursor::State::sound || lenient.state() == JsonCursor::State::too_deep,
          "The lenient reader takes what the strict one does.", written);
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
