#include "core/importers/profilers/torch_gemms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace rooftile {
namespace {

// How the two operands are shaped.
enum class OperandForm : std::uint8_t {
  product,  // [..., m, k] by [..., k, n], as torch.matmul takes them.
  linear,   // [..., k] by a weight of [n, k].
  grouped,  // [m, k] by [groups, k, n].
};

struct GemmOperator {
  std::string_view name;
  std::size_t first = 0;  // A's place among the inputs. B is next.
  OperandForm form = OperandForm::product;
  bool k_major_b = false;  // Its usual layout, for a trace without strides.
};

constexpr std::array kOperators{
    GemmOperator{"aten::mm"},
    GemmOperator{"aten::bmm"},
    GemmOperator{"aten::matmul"},
    GemmOperator{"aten::addmm", 1, OperandForm::product, true},
    GemmOperator{"aten::addmm_", 1},
    GemmOperator{"aten::_addmm_activation", 1, OperandForm::product, true},
    GemmOperator{"aten::baddbmm", 1},
    GemmOperator{"aten::baddbmm_", 1},
    GemmOperator{"aten::_scaled_mm", 0, OperandForm::product, true},
    GemmOperator{"aten::_scaled_mm_v2", 0, OperandForm::product, true},
    GemmOperator{"aten::_int_mm", 0, OperandForm::product, true},
    GemmOperator{"aten::linear", 0, OperandForm::linear, true},
    GemmOperator{"aten::_grouped_mm", 0, OperandForm::grouped, true},
    GemmOperator{"aten::_scaled_grouped_mm", 0, OperandForm::grouped, true},
};

using Sizes = std::vector<std::int64_t>;

Sizes sizes_at(JsonValue lists, std::size_t index) {
  Sizes sizes;
  for (const JsonValue size : lists.at(index)) sizes.push_back(size.integer().value_or(0));
  return sizes;
}

// Of all but the last `kept` sizes. It stops just past the largest dimension, which `validate` then refuses.
std::int64_t leading_product(const Sizes& sizes, std::size_t kept) {
  std::int64_t product = 1;
  for (std::size_t i = 0; i + kept < sizes.size(); ++i)
    product = std::min(product * std::clamp<std::int64_t>(sizes[i], 0, kMaxDimension + 1), kMaxDimension + 1);
  return product;
}

// Whether the last dimension is the contiguous one. Where both or neither are, PyTorch is free to choose.
bool last_is_contiguous(const Sizes& strides, bool usual) {
  if (strides.size() < 2) return usual;
  const bool last = strides.back() == 1;
  return last == (strides[strides.size() - 2] == 1) ? usual : last;
}

Result<void> set_sizes(Problem& problem, OperandForm form, const Sizes& a, Sizes b) {
  if (b.size() == 1) {
    b.push_back(1);
  } else if (form == OperandForm::linear) {
    std::swap(b[b.size() - 2], b.back());
  }
  problem.k = a.back();
  problem.n = b.back();
  if (b[b.size() - 2] != problem.k)
    return fail(ErrorCode::bad_input, "k", "The operands' inner dimensions differ.");
  if (b.size() == 2 || (form == OperandForm::grouped && a.size() == 2)) {
    problem.m = leading_product(a, 1);
    problem.groups = leading_product(b, 2);
  } else {
    problem.m = a.size() == 1 ? 1 : a[a.size() - 2];
    problem.batch = std::max(leading_product(a, 2), leading_product(b, 2));
  }
  return {};
}

}  // namespace

Result<DType> operator_type(JsonValue types, std::size_t index) {
  std::string_view name = types.at(index).text();
  if (name.empty()) return DType::bf16;
  if (name.starts_with("c10::")) name.remove_prefix(std::string_view("c10::").size());
  if (name == "signed char" || name == "unsigned char") return DType::int8;
  return parse_dtype(name).map_error([&](const Error& /*unknown*/) {
    return Error{.code = ErrorCode::unsupported_type,
                 .field = "dtype",
                 .message = fmt::format("No GEMM kernel that Rooftile models takes the type {:?}.", name)};
  });
}

bool is_gemm_operator(std::string_view name) {
  return std::ranges::find(kOperators, name, &GemmOperator::name) != kOperators.end();
}

Result<Problem> operator_problem(std::string_view name, const OperatorInputs& inputs) {
  const auto op = std::ranges::find(kOperators, name, &GemmOperator::name);
  if (op == kOperators.end()) return fail(ErrorCode::bad_input, "", "The operator is not a GEMM.");
  const Sizes a = sizes_at(inputs.dims, op->first);
  const Sizes b = sizes_at(inputs.dims, op->first + 1);
  if (a.empty() || b.empty())
    return fail(ErrorCode::bad_input, "", "The trace has no shapes for it. Profile with record_shapes=True.");
  const auto a_type = operator_type(inputs.types, op->first);
  const auto b_type = operator_type(inputs.types, op->first + 1);
  if (!a_type || !b_type) return fail(a_type ? b_type.error() : a_type.error());

  Problem problem = make_problem(0, 0, 0, *a_type);
  problem.b_dtype = *b_type;
  if (const auto sized = set_sizes(problem, op->form, a, b); !sized) return fail(sized.error());
  if (problem.dtype == DType::fp4) problem.k = std::min(problem.k, kMaxDimension) * 2;  // Two to an element.
  // The scales of A follow the operands. Those of a tensor or a row are floats.
  const std::string_view scale_type = inputs.types.at(op->first + 2).text();
  if (problem.b_dtype == DType::fp4 && scale_type.ends_with("Float8_e4m3fn")) problem.scales = Scales::nvfp4;
  if (scale_type.ends_with("Float8_e8m0fnu")) problem.scales = Scales::mx;
  const Sizes b_strides = sizes_at(inputs.strides, op->first + 1);
  const bool a_k_major = last_is_contiguous(sizes_at(inputs.strides, op->first), true);
  const bool b_k_major = op->form == OperandForm::linear ? last_is_contiguous(b_strides, true)
                                                         : !last_is_contiguous(b_strides, !op->k_major_b);
  constexpr std::array kLayouts{Layout::cr, Layout::cc, Layout::rr, Layout::rc};
  problem.layout = kLayouts[(a_k_major ? 2U : 0U) + (b_k_major ? 1U : 0U)];
  return validate(problem).map([&] { return problem; });
}

}  // namespace rooftile
