// The log of CUBLAS_LOGINFO_DBG=1: a line for the function, and one for each argument.
//   I! cuBLAS (v12.4) function cublasStatus_t cublasSgemm_v2(cublasHandle_t, ...) called:
//   i!  transa: type=cublasOperation_t; val=CUBLAS_OP_T(1)
#include <fmt/format.h>

#include <optional>
#include <utility>

#include "core/base/text.hpp"
#include "core/importers/shapes/fields.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/words.hpp"

namespace rooftile::shapes {
namespace {

// The word before the first bracket that opens the parameters.
std::string_view function_in(std::string_view line) {
  const std::string_view declared = trim(text_after(line, " function ", "("));
  return declared.substr(declared.rfind(' ') + 1);
}

class CublasLogReader final : public LogReader {
 public:
  bool read(std::string_view line, std::int64_t number, LogRecords& found) override {
    if (contains(line, "I! cuBLAS")) {
      finish(found);
      function_ = function_in(line);
      fields_ = {};
      line_ = number;
      return true;
    }
    if (function_.empty() || !contains(line, "i!")) return false;
    if (contains(line, "MathMode=")) {
      if (contains(line, "TF32_TENSOR_OP_MATH") && !contains(fields_[Field::compute_type], "PEDANTIC"))
        allows_tf32_ = true;
      finish(found);
    } else if (const auto field = field_named(text_after(line, "i!", ":")); field && contains(line, "val=")) {
      const std::string_view value = unquoted(text_after(line, "val=", "(,;"));
      // A matrix is named B too, but its value is an address.
      if (!value.starts_with("POINTER")) fields_[*field] = value;
    }
    return true;
  }

  // Calls that have no size, such as cublasSetStream, compute nothing and are no records.
  void finish(LogRecords& found) override {
    const bool is_gemm = contains(fold_name(function_), "gemm");
    if (!function_.empty() && (is_gemm || !fields_[Field::n].empty()))
      found.push_back({.line = line_, .record = read_call(), .from_cublas = true});
    function_.clear();
    allows_tf32_ = false;
  }

 private:
  Result<GemmRecord> read_call() {
    if (contains(function_, "Grouped"))
      return skip("The log gives only the addresses of a grouped GEMM's sizes.");
    // The letter of cublasSgemmEx is the accumulator's, and its arguments give the operands' types.
    const bool typed_by_arguments = contains(function_, "GemmEx") || contains(function_, "BatchedEx");
    fields_[Field::function] = typed_by_arguments ? "" : function_;
    auto record = read_record(fields_, true);
    if (!record) return record;
    if (record->a_type.empty()) return skip("It is cut off before its types.");
    if (contains(function_, "Hgemm")) record->compute_type = "f16";
    if (allows_tf32_ && !contains(record->compute_type, "16")) record->compute_type = "tf32";
    return record;
  }

  std::string function_;  // Of the call that is open.
  Fields fields_;
  std::int64_t line_ = 0;
  bool allows_tf32_ = false;
};

}  // namespace

std::unique_ptr<LogReader> cublas_log_reader() { return std::make_unique<CublasLogReader>(); }

}  // namespace rooftile::shapes
