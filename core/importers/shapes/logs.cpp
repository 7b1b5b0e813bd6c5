// Logs, in which a tool's records stand among any other lines.
#include <algorithm>
#include <optional>
#include <utility>

#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/log_repeats.hpp"
#include "core/importers/shapes/words.hpp"

namespace rooftile::shapes {
namespace {

constexpr EnumArray<LogKind, std::unique_ptr<LogReader> (*)()> kLogReaders{
    {bench_output_reader, tunableop_reader, bench_command_reader, blas_yaml_reader, lt_log_reader,
     cublas_log_reader, inductor_reader, listed_shape_reader, table_in_log_reader}};

// Shows every line to each reader in turn, and `take` what they find.
template <class Take>
Result<void> scan(TextSource& source, Take take) {
  EnumArray<LogKind, std::unique_ptr<LogReader>> readers;
  for (const LogKind kind : all_of<LogKind>()) readers[kind] = kLogReaders[kind]();
  LogRecords found;
  const auto hand_over = [&](LogKind kind) -> Result<void> {
    for (LogRecord& record : found) {
      if (auto taken = take(kind, std::move(record)); !taken) return taken;
    }
    found.clear();
    return {};
  };
  std::optional<LogKind> owner;  // Of the line before.
  for (std::string line;;) {
    const auto more = source.next_line(line);
    if (!more) return fail(more.error());
    strip_terminal_codes(line);
    replace_all(line, "\u00a0", " ");  // As a log has after a trip through a web page.
    if (const auto kind = std::exchange(owner, std::nullopt); kind && *more) {
      if (readers[*kind]->resume(line, found)) owner = kind;
      if (auto taken = hand_over(*kind); !taken) return taken;
    }
    for (const LogKind kind : all_of<LogKind>()) {
      if (owner) break;
      if (!*more) {
        readers[kind]->finish(found);
      } else if (readers[kind]->read(line, source.line_number(), found)) {
        owner = kind;
      }
      if (auto taken = hand_over(kind); !taken) return taken;
    }
    if (!*more) return {};
  }
}

}  // namespace

bool is_log(std::string_view opening) {
  bool any = false;
  const auto note = [&](LogKind kind, const LogRecord& /*found*/) -> Result<void> {
    any = any || kind < LogKind::list;
    return {};
  };
  const auto scanned = TextSource::open(memory_source(opening)).and_then([&](TextSource source) {
    return scan(source, note);
  });
  return scanned && any;
}

Result<ShapeFile> read_log(TextSource& source, const ShapeOptions& options, const RecordSink& sink) {
  ShapeFile file;
  std::optional<LogKind> readable;  // The first kind that has such a record names the file's format.
  RepeatFilter filter(sink);
  const auto scanned = scan(source, [&](LogKind kind, LogRecord found) {
    if (found.record) readable = std::min(kind, readable.value_or(kind));
    file.format = name_of(readable.value_or(kind));
    if (found.record && options.column_major && found.record->trans_a.empty())
      found.record->column_major = true;
    return filter.add(kind, std::move(found));
  });
  return scanned.and_then([&] { return filter.finish(); }).map([&] { return file; });
}

}  // namespace rooftile::shapes
