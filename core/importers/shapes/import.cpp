#include "core/importers/shapes/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/importers/profilers/key_averages.hpp"
#include "core/importers/profilers/torch_trace.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/words.hpp"
#include "core/importers/timings/case_log.hpp"
#include "core/io/json_tree.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {
namespace {

struct ShapeFormat {
  bool (*recognises)(std::string_view opening);
  Result<ShapeFile> (*read)(TextSource& source, const ShapeOptions& options, const RecordSink& sink);
};

// The most particular comes first.
constexpr std::array<ShapeFormat, 8> kFormats{{
    {shapes::is_merged, shapes::read_merged},
    {is_torch_trace, shapes::read_trace},
    {shapes::is_model, shapes::read_model},
    {shapes::is_cutlass, shapes::read_cutlass},
    {shapes::is_table, shapes::read_table},
    {shapes::is_log, shapes::read_log},
    {is_key_averages, shapes::read_averages},
    {shapes::is_list, shapes::read_list},
}};

const ShapeFormat* find_format(std::string_view opening) {
  for (const ShapeFormat& format : kFormats) {
    if (format.recognises(opening)) return &format;
  }
  return nullptr;
}

Error no_shapes(std::string_view opening) {
  const std::string_view text = trim(opening);
  std::string cause = fmt::format("No GEMM shapes were found in it; its first line is {}.",
                                  quote(text.substr(0, text.find('\n'))));
  if (text.empty()) cause = "The file is empty.";
  if (std::string why = why_not_json(opening); !why.empty()) cause = std::move(why);
  if (is_triton_log(opening)) {
    cause =
        "This is a Triton autotune log, which names each winning config but not its shape: a key's numbers "
        "have no names. Print M, N and K where you launch the kernel.";
  }
  return {.code = ErrorCode::unknown_format,
          .field = "files",
          .message =
              cause +
              " Give a table with the columns M, N and K, a list of MxNxK, or a model's config.json. To "
              "capture the shapes of a run, set CUBLASLT_LOG_LEVEL=2 on NVIDIA, or HIPBLASLT_LOG_MASK=32 on "
              "AMD, or trace it with torch.profiler.profile(record_shapes=True)."};
}

}  // namespace

Result<ShapeFile> import_shapes(TextSource& source, const ShapeOptions& options, const RecordSink& sink) {
  bool any = false;
  const RecordSink noting = [&](std::int64_t line, const Result<GemmRecord>& record) {
    any = true;
    return sink(line, record);
  };
  // A program may log much else before its first GEMM, so a file of no known kind is searched as a log.
  const ShapeFormat* format = find_format(source.opening());
  auto file = (format != nullptr ? format->read : shapes::read_log)(source, options, noting);
  if (file && !any && !file->model) return fail(no_shapes(source.opening()));
  return file;
}

bool is_model_config(std::string_view opening) {
  const ShapeFormat* format = find_format(opening);
  return format != nullptr && format->recognises == shapes::is_model;
}

bool is_workload(std::string_view opening) {
  return find_format(opening) != nullptr || is_triton_log(opening);
}

}  // namespace rooftile
