// What TorchInductor prints under max-autotune: an operator with its tensors, then its kernels, fastest
// first.
//   AUTOTUNE addmm(8x1000, 8x2048, 2048x1000)
//   strides: [0, 1], [2048, 1], [1, 2048]
//   dtypes: torch.float16, torch.float16, torch.float16
//     triton_mm_4 0.0130 ms 100.0% ACC_TYPE='tl.float32', ALLOW_TF32=False, BLOCK_K=128, ...
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/importers/shapes/fields.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/words.hpp"

namespace rooftile::shapes {
namespace {

using Sizes = std::vector<std::string_view>;

struct Block {
  std::int64_t line = 0;
  std::string operation;
  std::string tensors;
  std::string strides;
  std::string types;
  std::optional<double> seconds;
  std::string kernel;
  bool allows_tf32 = false;
};

// Where A stands among the tensors. B follows it.
std::optional<std::size_t> first_operand(std::string_view operation) {
  if (operation.ends_with("addmm") || operation == "baddbmm") return 1;  // The bias comes first.
  const bool is_product =
      operation.ends_with("mm") || operation.starts_with("mm") || contains(operation, "_mm_");
  return is_product ? std::optional<std::size_t>(0) : std::nullopt;
}

// An operand is column-major if its rows are one element apart, and its columns are not.
std::string transpose_of(std::string_view strides) {
  const Sizes steps = words_of(strides, ", ");
  if (steps.size() < 2) return "";
  return steps[steps.size() - 2] == "1" && steps.back() != "1" ? "T" : "N";
}

Result<Fields> read_inductor_sizes(const Block& block, const Sizes& a, const Sizes& b) {
  const bool grouped = contains(block.operation, "grouped");
  const bool matched = a.size() == b.size() || (grouped && a.size() == 2 && b.size() == 3);
  if (!matched || a.size() < 2 || a.size() > 3 || a.back() != b[b.size() - 2] || (grouped && b.size() == 2))
    return skip(fmt::format("The operands in {} do not have the sizes MxK and KxN.", quote(block.tensors)));
  Fields fields;
  fields[Field::m] = a[a.size() - 2];
  fields[Field::n] = b.back();
  fields[Field::k] = a.back();
  if (b.size() == 3) fields[a.size() == 3 ? Field::batch : Field::groups] = b.front();
  return fields;
}

Result<GemmRecord> read_block(const Block& block) {
  const auto first = first_operand(block.operation);
  if (!first) {
    return skip(contains(block.operation, "conv") ? "It is a convolution, not a GEMM."
                                                  : fmt::format("{} is not a GEMM.", quote(block.operation)));
  }
  // A scalar's sizes are empty, so it keeps its place only between commas.
  Cells tensors;
  split_record(block.tensors, ',', tensors);
  tensors.resize(std::max(tensors.size(), *first + 2));
  auto fields =
      read_inductor_sizes(block, words_of(tensors[*first], "x"), words_of(tensors[*first + 1], "x"));
  if (!fields) return fail(fields.error());

  if (const Sizes types = words_of(block.types, ", "); types.size() > *first + 1) {
    (*fields)[Field::a_type] = types[*first];
    (*fields)[Field::b_type] = types[*first + 1];
  } else if (contains(block.operation, "scaled") || block.operation == "int_mm") {
    (*fields)[Field::type] = block.operation == "int_mm" ? "int8" : "fp8";
  }
  auto record = read_record(*fields, false);
  if (!record) return record;
  if (const Sizes strides = words_of(block.strides, "])"); strides.size() > *first + 1) {
    const auto inside = [](std::string_view text) { return text.substr(text.find_first_of("[(") + 1); };
    record->trans_a = transpose_of(inside(strides[*first]));
    record->trans_b = transpose_of(inside(strides[*first + 1]));
  }
  if (block.allows_tf32) record->compute_type = "tf32";
  // It sums two products. The first stands for both, and their joint time for neither.
  const bool is_double = block.operation == "mm_plus_mm";
  record->calls = is_double ? 2 : 1;
  if (!is_double) record->seconds = block.seconds;
  record->is_trial = true;
  record->kernel = block.kernel;
  record->label = block.operation;
  return record;
}

// "triton_mm_4 0.0130 ms 100.0%", or in early releases "triton_mm_4 0.0130s 100.0%", which are ms too.
void read_choice(std::string_view line, Block& block) {
  block.allows_tf32 = block.allows_tf32 || contains(line, "ALLOW_TF32=True");
  const Sizes words = words_of(line.substr(0, line.find('%')));
  if (!contains(line, "%") || words.size() < 3) return;
  const std::size_t time = words.size() - (words[words.size() - 2] == "ms" ? 3 : 2);
  const auto seconds = read_seconds(words[time].substr(0, words[time].find('s')), 1e-3);
  if (time == 0 || !seconds || block.seconds || words.back() != "100.0") return;
  block.seconds = seconds;
  block.kernel = words[time - 1];
}

class InductorReader final : public LogReader {
 public:
  bool read(std::string_view line, std::int64_t number, LogRecords& found) override {
    if (contains(line, "AUTOTUNE ")) {
      finish(found);
      const std::string_view operation = text_after(line, "AUTOTUNE ", "( ");
      const std::string_view call = text_after(line, "AUTOTUNE ", "").substr(operation.size());
      if (call.starts_with('(')) {
        block_ = {.line = number,
                  .operation = std::string(operation),
                  .tensors = std::string(call.substr(1, contains(call, ")") ? call.find(')') - 1 : 0))};
      }
      return true;
    }
    if (!block_) return false;
    if (contains(line, "strides: ")) {
      block_->strides = text_after(line, "strides: ", "");
    } else if (contains(line, "dtypes: ")) {
      block_->types = text_after(line, "dtypes: ", "");
    } else {
      read_choice(line, *block_);
    }
    return false;
  }

  void finish(LogRecords& found) override {
    if (block_) found.push_back({.line = block_->line, .record = read_block(*block_)});
    block_.reset();
  }

 private:
  std::optional<Block> block_;
};

}  // namespace

std::unique_ptr<LogReader> inductor_reader() { return std::make_unique<InductorReader>(); }

}  // namespace rooftile::shapes
