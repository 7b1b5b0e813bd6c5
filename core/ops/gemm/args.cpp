#include "core/ops/gemm/args.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/choices.hpp"
#include "core/base/strings.hpp"
#include "core/device/device_args.hpp"
#include "core/ops/gemm/candidates.hpp"

namespace rooftile {
namespace {

constexpr std::array<std::pair<const char*, Arg<std::int64_t> ProblemArgs::*>, 3> kSizes{
    {{"m", &ProblemArgs::m}, {"n", &ProblemArgs::n}, {"k", &ProblemArgs::k}}};

Result<Release> read_release(const FieldText& typed) {
  std::string text(typed.text);
  std::ranges::replace(text, ',', '.');  // A spreadsheet takes 3.6 for a number.
  return parse_release(text);
}

// The list of names alone would not tell the user which one stands for theirs.
FieldValue with_hint(FieldValue value, std::string_view hint) {
  value.read_text = [read = std::move(value.read_text), hint](const FieldText& typed) {
    return read(typed).map_error([hint](Error error) {
      error.message += fmt::format(" {}", hint);
      return error;
    });
  };
  return value;
}

}  // namespace

Result<std::array<std::string, 3>> split_shape(std::string_view shape) {
  std::vector<std::string> sizes(1);
  for (const char letter : with_plain_times(shape)) {
    if (letter == 'x') {
      sizes.emplace_back();
    } else {
      sizes.back() += letter;
    }
  }
  if (sizes.size() == 3) return std::array{sizes[0], sizes[1], sizes[2]};
  return fail(ErrorCode::bad_input, "shape",
              fmt::format("The shape {} is not three sizes. Write MxNxK, such as 4096x4096x4096{}.",
                          quote(shape), sizes.size() == 4 ? ", and give a batch with --batch" : ""));
}

void add_group_size_field(FieldTable& table, Arg<std::int64_t>& group_size) {
  table.add("group_size", integer_value(group_size), "N",
            "Weights along k that share a scale, as in w4a16 (default 128)");
}

void add_copies_field(FieldTable& table, Arg<std::int64_t>& copies) {
  table
      .add("copies", integer_value(copies, 0, kMaxCopies), "N",
           "A timing loop cycles through N copies of the operands, which may stay in cache (default: cold)")
      .by_default("0");
}

void ProblemArgs::add_fields(FieldTable& table) {
  table.group = "Problem";
  table.add_key("m", integer_value(m), "Rows of A and C");
  table.add_key("n", integer_value(n), "Columns of B and C");
  table.add_key("k", integer_value(k), "Columns of A, and rows of B");
  table.add(
      "dtype", type_name_value(dtype), "TYPE",
      "Type of A and B: fp64, fp32, tf32, bf16 (default), fp16, fp8, int8, fp4 or int4; or a quantisation: " +
          choices<Scheme>());
  table.add("b_dtype", type_name_value(b_dtype), "TYPE", "Type or quantisation of B, if it differs");
  table.add("acc_dtype", dtype_value(acc_dtype), "TYPE", "Type of the accumulator");
  table.add("out_dtype", dtype_value(out_dtype), "TYPE", "Type of C");
  table
      .add("layout", enum_value(layout), "LAYOUT",
           "Row- or column-major, for A then B: rc (default; a linear layer), rr, cr or cc")
      .by_default("rc");
  table.add("batch", integer_value(batch), "N", "Independent problems in one launch").by_default("1");
  table.add("groups", integer_value(groups), "N", "Experts that share the m rows, each with its own B")
      .by_default("1");
  table.add("scales", with_hint(enum_value(scales), "A scale per tensor, token or channel counts as none."),
            "KIND", "Scales that the main loop applies: " + choices<Scales>() + " (default: the type's)");
  add_group_size_field(table, group_size);
  table
      .add_switch("zero_points", zero_points,
                  "Each group of weights has a zero point beside its scale (default for awq)")
      .negated("The groups are symmetric");
  table.add_switch("accumulate", accumulate, "C is read as well as written").by_default("false");
  table.add_switch("quantises_a", quantises_a, "Include the kernel that quantises 16-bit activations into A")
      .by_default("false");
  add_copies_field(table, copies);
}

void ProblemArgs::add_shape_field(FieldTable& table) {
  const auto read = [this](const FieldText& typed) {
    return typed.text.empty() ? Result<void>() : set_shape(typed.text);
  };
  table.add_key("shape", {.read_text = read}, "MxNxK, in place of m, n and k");
}

Result<void> ProblemArgs::set_shape(std::string_view shape) {
  const auto texts = split_shape(shape);
  if (!texts) return fail(texts.error());
  for (std::size_t i = 0; i < kSizes.size(); ++i) {
    const auto [name, size] = kSizes[i];
    if (auto read = integer_value(this->*size).read_text({.text = trim((*texts)[i]), .name = name}); !read)
      return read;
  }
  return {};
}

Result<Problem> ProblemArgs::problem(DType usual) const {
  for (const auto& [name, size] : kSizes) {
    if (this->*size) continue;
    return fail(
        ErrorCode::bad_input, name,
        fmt::format("{} is missing. Give a whole number from 1 to {}.", name, with_commas(kMaxDimension)));
  }
  // Weight-only activations are in the type of the layer's output.
  const bool is_scheme = (dtype && dtype->scheme) || (b_dtype && b_dtype->scheme);
  const DType half = is_scheme && out_dtype && bits_of(*out_dtype) == 16 ? *out_dtype : usual;
  const auto types = resolve_types({.dtype = dtype.value,
                                    .b_dtype = b_dtype.value,
                                    .scales = scales.value,
                                    .group_size = group_size.value,
                                    .zero_points = zero_points.value},
                                   half);
  if (!types) return fail(types.error());
  Problem problem{.m = *m,
                  .n = *n,
                  .k = *k,
                  .batch = batch.value_or(1),
                  .groups = groups.value_or(1),
                  .dtype = types->a,
                  .b_dtype = types->b,
                  .layout = layout.value_or(Layout::rc),
                  .scales = types->scales,
                  .accumulate = accumulate.value_or(false),
                  .quantises_a = quantises_a.value_or(false),
                  .copies = static_cast<int>(copies.value_or(0))};
  problem.acc_dtype = acc_dtype.value_or(default_acc_dtype(problem.math_dtype()));
  const bool is_layer = is_scheme || rescales_integers(*types);
  problem.out_dtype =
      out_dtype.value_or(is_layer ? layer_out_dtype(*types, usual) : default_out_dtype(problem.math_dtype()));
  if (const auto valid = validate(problem); !valid) return fail(valid.error());
  return problem;
}

ProblemArgs problem_args(const Problem& problem) {
  const auto unless = [](DType type, DType implied) {
    return type == implied ? Arg<DType>{} : make_arg(type);
  };
  const StatedScales scales = stated_scales(problem.scales);
  const bool is_rescaled = rescales_integers(types_of(problem));
  return {.m = make_arg(problem.m),
          .n = make_arg(problem.n),
          .k = make_arg(problem.k),
          .dtype = type_arg(problem.dtype),
          .b_dtype = problem.b_dtype == problem.dtype ? Arg<TypeName>{} : type_arg(problem.b_dtype),
          .acc_dtype = unless(problem.acc_dtype, default_acc_dtype(problem.math_dtype())),
          .out_dtype = is_rescaled ? make_arg(problem.out_dtype)
                                   : unless(problem.out_dtype, default_out_dtype(problem.math_dtype())),
          .layout = make_arg(problem.layout),
          .batch = make_arg(problem.batch),
          .groups = make_arg(problem.groups),
          .scales = problem.scales.any() ? make_arg(scales.name) : Arg<Scales>{},
          .group_size = scales.group_size ? make_arg(*scales.group_size) : Arg<std::int64_t>{},
          .zero_points = scales.zero_points ? make_arg(true) : Arg<bool>{},
          .accumulate = make_arg(problem.accumulate),
          .quantises_a = make_arg(problem.quantises_a),
          .copies = make_arg<std::int64_t>(problem.copies)};
}

void KernelArgs::add_fields(FieldTable& table) {
  table.group = "Kernel";
  table.add("family", with_hint(enum_value(family), "cuBLAS and the like are library."), "FAMILY",
            choices<Family>() + " (default triton; for NVFP4, cutlass3 or library)");
  table.add("triton_release", parsed_value(triton_release, read_release), "X.Y",
            "Triton's release (default " + release_text({}) + ")");
  table.add("form", enum_value(form), "FORM", "How the Triton kernel is written: " + choices<KernelForm>())
      .by_default("plain");
  table.add("divisible_by_16", boolean_value(divisible_by_16), "YES|NO",
            "Whether sizes and strides divide by 16 (default: from the shape)");
  table
      .add("reserved_shared_bytes", integer_value(reserved_shared_bytes, 0, kMostReservedBytes), "BYTES",
           "Shared memory to leave for your own epilogue")
      .by_default("0");
}

KernelOptions KernelArgs::options() const {
  return {.triton_release = triton_release.value_or({}),
          .form = form.value_or(KernelForm::plain),
          .divisible_by_16 = divisible_by_16.value,
          .reserved_shared_bytes = static_cast<std::int32_t>(reserved_shared_bytes.value_or(0))};
}

Family KernelArgs::family_for(const Gpu& gpu, const Problem& problem) const {
  return leaves_family_open() ? usual_family(gpu, problem) : family.value_or(Family::triton);
}

KernelArgs kernel_args(Family family, const KernelOptions& options) {
  KernelArgs args{.family = make_arg(family),
                  .form = make_arg(options.form),
                  .reserved_shared_bytes = make_arg<std::int64_t>(options.reserved_shared_bytes)};
  if (options.triton_release != Release{})
    args.triton_release = {options.triton_release, release_text(options.triton_release)};
  if (options.divisible_by_16) args.divisible_by_16 = make_arg(*options.divisible_by_16);
  return args;
}

void GemmArgs::add_fields(FieldTable& table) {
  problem.add_fields(table);
  kernel.add_fields(table);
}

}  // namespace rooftile
