#include "core/ops/gemm/family.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "core/base/text.hpp"
#include "core/ops/gemm/families/families.hpp"
#include "core/ops/schemes.hpp"

namespace rooftile {

void KernelLister::list(const GemmDesc& desc, std::span<const FamilyKernel> some,
                        std::vector<Config>& configs) const {
  std::vector<LaunchSet> sets(some.size());
  launches(desc, some, sets);
  for (std::size_t i = 0; i < some.size(); ++i) {
    for (LaunchSet left = sets[i]; left != 0; left &= left - 1)
      configs.push_back(with_launch(some[i].config, std::countr_zero(left)));
  }
}

void KernelLister::list(const GemmDesc& desc, std::vector<Config>& configs) const {
  std::vector<FamilyKernel> all;
  kernels(desc, all);
  list(desc, all, configs);
}

const FamilyRules& rules_of(Family family) {
  static constexpr EnumArray<Family, const FamilyRules*> kRules{{&kTritonRules, &kCutlass2Rules,
                                                                 &kCutlass3Rules, &kDeepGemmRules, &kCkRules,
                                                                 &kTensileRules, &kLibraryRules}};
  return *kRules[family];
}

Result<void> check_has_configs(Family family) {
  if (has_known_tile(family)) return {};
  return fail(
      ErrorCode::unsupported_family, "family",
      "A vendor library chooses its own tiles, so there are no configs to choose among. Name a kernel "
      "family, such as triton.");
}

Family usual_family(const Gpu& gpu, const Problem& problem) {
  if (!problem.scales.is_nvfp4()) return Family::triton;
  const KernelOptions kernel;
  return kCutlass3Rules.supports({.gpu = gpu, .problem = problem, .kernel = kernel}) ? Family::cutlass3
                                                                                     : Family::library;
}

Result<void> check_types(const Gpu& gpu, const Problem& problem) {
  const DType math = problem.math_dtype();
  if (gpu.supports(math)) {
    if (math != DType::fp4 || !problem.scales.is_nvfp4() || multiplies_nvfp4(gpu)) return {};
    return fail(ErrorCode::unsupported_type, "dtype",
                fmt::format("The fp4 units of the {} take no nvfp4 scales. Use mxfp4, or nvfp4_w4a16 for "
                            "weights that are converted in the kernel.",
                            gpu.name));
  }
  std::vector<std::string> choices;
  for (const DType type : all_of<DType>()) {
    if (gpu.supports(type)) choices.emplace_back(name_of(type));
  }
  std::string way_out;
  if (bits_of(math) < 16) {
    way_out =
        fmt::format(", or keep {} for B alone, to be converted in the kernel", name_of(problem.b_dtype));
    const auto scheme = scheme_of({.a = DType::fp16, .b = problem.b_dtype, .scales = problem.scales});
    if (scheme) way_out += fmt::format(", as in {}", name_of(*scheme));
  }
  return fail(ErrorCode::unsupported_type, math == problem.dtype ? "dtype" : "b_dtype",
              fmt::format("The {} has no {} units. Use {}{}.", gpu.name, name_of(math), join_choices(choices),
                          way_out));
}

Result<void> check_support(const GemmDesc& desc, Family family) {
  Result<void> support = rules_of(family).supports(desc);
  // A refusal of the form faults the user's own kernel, which another family would not mend.
  if (support || support.error().field == "form") return support;
  auto families = all_of<Family>();
  std::ranges::rotate(families, families.begin() + 1);  // Triton takes nearly everything, so it comes last.
  std::vector<std::string> takers;
  for (const Family other : families) {
    if (has_known_tile(other) && rules_of(other).supports(desc)) takers.emplace_back(name_of(other));
  }
  std::string& message = support.error().message;
  if (!message.ends_with(' ')) message += ' ';
  if (takers.empty() && desc.problem.scales.any()) takers.emplace_back(name_of(Family::library));
  message += takers.empty()
                 ? "No family takes the problem as it is; triton takes fp16 operands without scales."
                 : fmt::format("Use {} as the family to keep the problem as it is.", join_choices(takers));
  return support;
}

Result<Release> parse_release(std::string_view text) {
  const std::string digits(text);
  const char* last = digits.data() + digits.size();
  Release release{.major_number = 0, .minor_number = -1};
  const char* next = std::from_chars(digits.data(), last, release.major_number).ptr;
  if (next != last && *next == '.') next = std::from_chars(next + 1, last, release.minor_number).ptr;
  // What follows, such as ".1+git4d2a", changes no rule.
  if (release.major_number < 2 || release.minor_number < 0 || (next != last && *next != '.')) {
    return fail(
        ErrorCode::bad_input, "triton_release",
        fmt::format("\"{}\" is not a Triton release. Give one such as 3.6, from triton.__version__.", text));
  }
  return release;
}

std::string release_text(Release release) {
  return fmt::format("{}.{}", release.major_number, release.minor_number);
}

}  // namespace rooftile
