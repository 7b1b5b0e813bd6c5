// Logs, in which a tool's records stand among any other lines.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/formats/workloads/formats.hpp"
#include "core/formats/workloads/words.hpp"

namespace rooftile::shapes {
namespace {

struct LogFormat {
  std::string_view name;
  std::unique_ptr<LogReader> (*make_reader)();
};

// A log with two kinds of record mostly has each call twice: a command and its result, or a cuBLAS call and
// the cuBLASLt call that it makes. So only one kind counts: the first of these that the opening has.
constexpr std::array<LogFormat, 7> kLogFormats{{
    {"bench_output", bench_output_reader},
    {"tunableop", tunableop_reader},
    {"bench_commands", bench_command_reader},
    {"blas_yaml", blas_yaml_reader},
    {"blaslt_log", lt_log_reader},
    {"cublas_log", cublas_log_reader},
    {"inductor_log", inductor_reader},
}};

// Shows every line to each reader in turn, and `take` what they find.
template <class Take>
Result<void> scan(TextSource& source, Take take) {
  std::array<std::unique_ptr<LogReader>, kLogFormats.size()> readers;
  std::ranges::transform(kLogFormats, readers.begin(),
                         [](const LogFormat& format) { return format.make_reader(); });
  LogRecords found;
  const auto hand_over = [&](std::size_t kind) -> Result<void> {
    for (const LogRecord& record : found) {
      if (auto taken = take(kind, record); !taken) return taken;
    }
    found.clear();
    return {};
  };
  std::optional<std::size_t> owner;  // Of the line before.
  for (std::string line;;) {
    const auto more = source.next_line(line);
    if (!more) return fail(more.error());
    strip_terminal_codes(line);
    replace_all(line, "\u00a0", " ");  // As a log has after a trip through a web page.
    if (const auto kind = std::exchange(owner, std::nullopt); kind && *more) {
      if (readers[*kind]->resume(line, found)) owner = kind;
      if (auto taken = hand_over(*kind); !taken) return taken;
    }
    for (std::size_t kind = 0; kind < readers.size() && !owner; ++kind) {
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

struct Kinds {
  std::optional<std::size_t> readable;  // The first that has a record which can be read.
  bool any = false;
};

Kinds kinds_in(std::string_view opening) {
  Kinds kinds;
  const auto note = [&](std::size_t kind, const LogRecord& found) -> Result<void> {
    kinds.any = true;
    if (found.record) kinds.readable = std::min(kind, kinds.readable.value_or(kind));
    return {};
  };
  const auto scanned = TextSource::open(memory_source(opening)).and_then([&](TextSource source) {
    return scan(source, note);
  });
  return scanned ? kinds : Kinds{};
}

// For most functions rocblas-bench prints no types, so only the command above a result has them.
void take_types(const GemmRecord& command, GemmRecord& result) {
  if (!result.a_type.empty() || result.m != command.m || result.n != command.n || result.k != command.k)
    return;
  for (const auto type : {&GemmRecord::a_type, &GemmRecord::b_type, &GemmRecord::c_type, &GemmRecord::d_type,
                          &GemmRecord::compute_type})
    result.*type = command.*type;
}

}  // namespace

bool is_log(std::string_view opening) { return kinds_in(opening).any; }

Result<ShapeFile> read_log(TextSource& source, const ShapeOptions& options, const RecordSink& sink) {
  std::optional<std::size_t> counted = kinds_in(source.opening()).readable;
  ShapeFile file;
  std::optional<GemmRecord> command;  // The last that was not counted.
  const auto scanned = scan(source, [&](std::size_t kind, LogRecord found) {
    if (found.record && !counted) counted = kind;
    file.format = kLogFormats[counted.value_or(kind)].name;
    if (found.record && kind != *counted) {
      if (kLogFormats[kind].make_reader == bench_command_reader) command = *found.record;
      found.record =
          skip(fmt::format("This {} record may repeat a call that the file's {} records count. To count "
                           "it too, give it in a file of its own.",
                           kLogFormats[kind].name, file.format));
    }
    if (found.record && command) take_types(*command, *found.record);
    if (found.record && options.column_major && found.record->trans_a.empty())
      found.record->column_major = true;
    return sink(found.line, found.record);
  });
  return scanned.map([&] { return file; });
}

}  // namespace rooftile::shapes
