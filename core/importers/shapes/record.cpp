#include "core/importers/shapes/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/text.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {
namespace {

Result<TypeName> read_type(std::string_view spelled, const TypeName& absent) {
  if (spelled.empty()) return absent;
  std::string_view text = spelled;
  for (const std::string_view prefix : {"R_", "r_", "c10::", "at::", "HIPBLAS_R_", "HIPBLASLT_R_"}) {
    if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
  }
  auto type = parse_type_name(text == "16B" ? "bf16" : text);
  if (type || is_ambiguous_type(text)) return type;
  return fail(ErrorCode::unsupported_type, "dtype",
              fmt::format("The type {} is not modelled.", quote(spelled)));
}

// A type that stands alone is that of both operands, or of a whole layer, in either order.
Result<StatedTypes> read_types(const GemmRecord& record, const RecordDefaults& defaults) {
  const auto a = read_type(record.a_type, defaults.dtype);
  if (!a) return fail(a.error());
  StatedTypes stated{.dtype = *a,
                     .scales = record.scales,
                     .group_size = record.group_size,
                     .zero_points = record.zero_points};
  if (record.b_type.empty()) return stated;
  return read_type(record.b_type, *a).map([&](const TypeName& b) {
    stated.b_dtype = b;
    if (record.column_major) std::swap(stated.dtype, stated.b_dtype);
    return stated;
  });
}

// For real types, the conjugate transpose is the transpose.
Result<bool> read_transpose(std::string_view spelled, bool absent) {
  const std::string word = fold_name(spelled);
  if (spelled.empty()) return absent;
  if (is_among(word, name_list("n", "opn", "cublasopn", "hipblasopn", "none", "false", "no", "0")))
    return false;
  if (is_among(word, name_list("t", "opt", "cublasopt", "hipblasopt", "c", "opc", "cublasopc", "hipblasopc",
                               "transpose", "true", "yes", "1")))
    return true;
  return fail(ErrorCode::bad_input, "layout",
              fmt::format("The transpose {} is neither N nor T.", quote(spelled)));
}

Layout layout_of(bool a_transposed, bool b_transposed) {
  if (a_transposed) return b_transposed ? Layout::cc : Layout::cr;
  return b_transposed ? Layout::rc : Layout::rr;
}

// A library's compute type names both the accumulator and any rounding of fp32 operands.
void apply_compute_type(std::string_view spelled, Problem& problem) {
  const std::string word = fold_name(spelled);
  const auto has = [&](std::string_view part) { return word.find(part) != std::string::npos; };
  if (has("tf32") || has("xf32") || has("32xf")) {
    for (DType* type : {&problem.dtype, &problem.b_dtype}) {
      if (*type == DType::fp32) *type = DType::tf32;
    }
  }
  const DType math = problem.math_dtype();
  const bool half = (has("16") || has("half")) && !has("32") && !has("bf");
  problem.acc_dtype =
      half && (math == DType::fp16 || math == DType::fp8) ? DType::fp16 : default_acc_dtype(math);
}

}  // namespace

Result<Problem> problem_of(const GemmRecord& record, const RecordDefaults& defaults) {
  // C^T = B^T A^T, and the transpose of a column-major matrix is the same bytes read as row-major.
  const bool swapped = record.column_major;
  const auto stated = read_types(record, defaults);
  if (!stated) return fail(stated.error());
  const auto out = read_type(record.d_type.empty() ? record.c_type : record.d_type, type_name(defaults.half));
  if (!out) return fail(out.error());
  const auto types = resolve_types(*stated, bits_of(out->b) == 16 ? out->b : defaults.half);
  if (!types) return fail(types.error());
  const Problem usual{.layout = defaults.layout};
  const auto a_transposed = read_transpose(swapped ? record.trans_b : record.trans_a, !usual.a_is_k_major());
  const auto b_transposed = read_transpose(swapped ? record.trans_a : record.trans_b, usual.b_is_k_major());
  if (!a_transposed || !b_transposed) return fail((a_transposed ? b_transposed : a_transposed).error());

  Problem problem{.m = record.m,
                  .n = record.n,
                  .k = record.k,
                  .batch = record.batch,
                  .groups = record.groups,
                  .dtype = types->a,
                  .b_dtype = types->b,
                  .layout = layout_of(*a_transposed, *b_transposed),
                  .scales = types->scales,
                  .accumulate = record.accumulate,
                  .quantises_a = record.quantises_a.value_or(false),
                  .copies = record.copies.value_or(0)};
  apply_compute_type(record.compute_type, problem);
  problem.out_dtype = out->b == DType::tf32 ? DType::fp32 : out->b;
  if (record.d_type.empty() && record.c_type.empty()) {
    const bool is_scheme = stated->dtype->scheme || (stated->b_dtype && stated->b_dtype->scheme);
    problem.out_dtype = is_scheme || rescales_integers(*types) ? layer_out_dtype(*types, defaults.half)
                                                               : default_out_dtype(problem.math_dtype());
  }

  // Checked in the file's order first, so that a complaint names the size as the file does.
  if (const auto valid = validate(problem); !valid) return fail(valid.error());
  if (!swapped) return problem;
  problem.m = record.n * record.groups;
  problem.n = record.m;
  return record.groups == 1 ? problem : validate(problem).map([&] { return problem; });
}

GemmRecord record_of(const Problem& problem) {
  const StatedScales scales = stated_scales(problem.scales);
  return {.m = problem.m,
          .n = problem.n,
          .k = problem.k,
          .batch = problem.batch,
          .groups = problem.groups,
          .trans_a = problem.a_is_k_major() ? "N" : "T",
          .trans_b = problem.b_is_k_major() ? "T" : "N",
          .a_type = std::string(name_of(problem.dtype)),
          .b_type = std::string(name_of(problem.b_dtype)),
          .d_type = std::string(name_of(problem.out_dtype)),
          .compute_type = std::string(name_of(problem.acc_dtype)),
          .scales = scales.name,
          .group_size = scales.group_size,
          .zero_points = scales.zero_points ? std::optional(true) : std::nullopt,
          .accumulate = problem.accumulate};
}

}  // namespace rooftile
