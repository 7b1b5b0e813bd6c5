// The KERNEL.autotune.json that Triton's autotuner leaves in its cache, one for each key: every config with
// its times in ms. The key is the arguments that the kernel is tuned for, unnamed, then the types of its
// tensors.
//   {"key": [4096, 4096, 4096, "torch.float16", "torch.float16", "torch.float16"],
//    "configs_timings": [[{"kwargs": {"BLOCK_M": 128}, "num_warps": 4}, [0.85, 0.84, 0.86]]]}
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/base/lists.hpp"
#include "core/base/strings.hpp"
#include "core/importers/timings/case_log.hpp"
#include "core/io/json_stream.hpp"
#include "rooftile/device/dtype.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kAssumedKey =
    "A key's numbers have no names, and are taken for m, n and k in that order. If they are not, name them "
    "with --autotune-key.";

// Of three tensors, one whose type is wider than the one that the other two share is the output.
bool has_output_first(const std::vector<std::string>& types) {
  if (types.size() != 3 || types[1] != types[2]) return false;
  const auto first = parse_dtype(types[0]);
  const auto others = parse_dtype(types[1]);
  return first && others && bits_of(*first) > bits_of(*others);
}

struct TunedKey {
  TunedKey() = default;
  explicit TunedKey(JsonValue key) {
    for (const JsonValue element : key) {
      if (element.text().starts_with("torch.")) types.emplace_back(element.text());
      if (element.number()) numbers.emplace_back(element.text());
    }
    if (has_output_first(types)) std::ranges::rotate(types, types.begin() + 1);
  }

  std::vector<std::string> numbers;
  std::vector<std::string> types;
};

Result<void> set_key(const TableHeader& header, LogRow& row, const TunedKey& key, std::string_view names) {
  const auto& [numbers, types] = key;
  if (names.empty()) row.assumption = kAssumedKey;
  const std::string lower = ascii_lower(names.empty() ? "m,n,k" : names);
  const std::vector<std::string_view> given = words_of(lower, ", ");
  const auto is_named_once = [&](std::string_view size) { return std::ranges::count(given, size) == 1; };
  if (given.size() != numbers.size() || !std::ranges::all_of(name_list("m", "n", "k"), is_named_once)) {
    return fail(
        ErrorCode::bad_input, "autotune_key",
        fmt::format(
            "The key's numbers are {}. Give --autotune-key a name for each, with m, n and k among them, as "
            "in --autotune-key batch,m,n,k.",
            quote(fmt::format("{}", fmt::join(numbers, ", ")))));
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (is_among(given[i], name_list("m", "n", "k", "batch", "groups")))
      set_cell(header, row, given[i], numbers[i]);
  }
  // A, B and C come first in a kernel that has no other tensors, and A and B in nearly all.
  constexpr auto kTypeColumns = name_list("dtype", "b_dtype", "out_dtype");
  for (std::size_t i = 0; i < std::min<std::size_t>(types.size(), types.size() == 3 ? 3 : 2); ++i)
    set_cell(header, row, kTypeColumns[i], types[i]);
  return {};
}

LogRow tuned_row(const TableHeader& header, JsonValue entry, std::int64_t line) {
  LogRow row{.line = line, .cells = Cells(header.names.size())};
  set_cell(header, row, "family", "triton");
  for (const JsonValue constants : {entry.at(0)["kwargs"], entry.at(0)}) {
    for (const JsonValue constant : constants) {
      if (const auto number = constant.number())
        set_triton_constant(header, row, constant.key(), fmt::format("{}", *number));
    }
  }
  // The median comes before two other quantiles. A config that could not launch has infinite times.
  const JsonValue times = entry.at(1);
  const JsonValue median = times.kind() == JsonKind::list ? times.at(0) : times;
  if (median.number()) set_cell(header, row, "time_ms", median.text());
  if (!has_triton_config(header, row))
    row.fault = "Its config has no tile under a usual name, such as BLOCK_M, BLOCK_N and BLOCK_K.";
  return row;
}

bool is_triton_cache(std::string_view opening) {
  return trim(opening).starts_with('{') && contains(opening, "\"configs_timings\"");
}

Result<void> visit_cache_rows(TextSource& source, const LogOptions& options, const LogRowSink& sink) {
  const TableHeader header = kTritonCacheLog.header();
  TunedKey key;
  std::vector<LogRow> rows;
  const JsonVisitor visitor{
      .enters =
          [](JsonPath path) { return path.empty() || (path.size() == 1 && path[0] == "configs_timings"); },
      .take =
          [&](JsonPath path, JsonValue value, std::int64_t line) {
            if (path.size() == 1 && path[0] == "key") key = TunedKey(value);
            if (path.size() == 2) rows.push_back(tuned_row(header, value, line));
          }};
  for (JsonDocuments documents(source);; key = {}, rows.clear()) {
    const auto end = documents.visit_next(visitor);
    if (!end) return fail(end.error());
    if (*end == JsonEnd::no_document) return {};
    for (LogRow& row : rows) {
      if (const auto named = set_key(header, row, key, options.key); !named)
        return fail(at_line(row.line, named.error()));
      if (auto taken = sink(row); !taken) return taken;
    }
    if (*end == JsonEnd::whole) continue;
    LogRow cut{.line = documents.line(), .cells = Cells(header.names.size())};
    cut.fault = "The file is cut off.";
    return sink(cut);
  }
}

}  // namespace

const CaseLog kTritonCacheLog{.name = "triton_autotune",
                              .columns =
                                  "family,m,n,k,batch,groups,dtype,b_dtype,out_dtype,block_m,block_n,block_k,"
                                  "stages,warps,split_k,group_m,"
                                  "instruction,time_ms",
                              .recognises = is_triton_cache,
                              .visit_rows = visit_cache_rows};

}  // namespace rooftile
