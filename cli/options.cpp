#include "cli/options.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/ops/gemm/family.hpp"

namespace rooftile::cli {

Result<std::int64_t> read_count(const Arguments& arguments, Flag flag, CountRange range) {
  const std::string text = arguments[flag];
  const auto count = text.empty() ? range.usual : parse_integer(text, flag.name);
  if (count && *count >= range.least && *count <= range.most) return *count;
  return fail(ErrorCode::bad_input, std::string(flag.name.substr(2)),
              fmt::format("{} is {}. Give a whole number from {} to {}.", flag.name, quote(text), range.least,
                          range.most));
}

Option force_option(std::string help) { return {kForce, "", std::move(help)}; }

Option json_option() { return {&Arguments::json, "", "Print one JSON object", "--json"}; }

Option model_option() { return {Setting::model, "MODEL", "physical (default) or closed-form"}; }

Option split_k_option() {
  return {Setting::split_k, "", "Your Triton kernel can split K, so its configs may"};
}

std::vector<Option> override_options() {
  return {{Setting::sms, "N", "Use this many SMs or compute units"},
          {Setting::clock_mhz, "MHZ", "Use this clock"},
          {Setting::dram_gbps, "GB/S", "Use this memory bandwidth"}};
}

OptionGroup device_options() {
  std::vector<Option> options = override_options();
  options.insert(options.begin(),
                 {Setting::device, "DEVICE",
                  "An id from `rooftile devices`, a profile file or a link (required)", "-d,--device"});
  return {.title = "Device", .options = std::move(options)};
}

OptionGroup problem_options() {
  return {.title = "Problem",
          .options = {
              {Setting::dtype, "TYPE",
               "Type of A and B: fp64, fp32, tf32, bf16 (default), fp16, fp8, int8, fp4 or int4"},
              {Setting::b_dtype, "TYPE", "Type of B, if it differs"},
              {Setting::acc_dtype, "TYPE", "Type of the accumulator"},
              {Setting::out_dtype, "TYPE", "Type of C"},
              {Setting::layout, "LAYOUT",
               "Row- or column-major, for A then B: rc (default; a linear layer), rr, cr or cc"},
              {Setting::batch, "N", "Independent problems in one launch"},
              {Setting::groups, "N", "Experts that share the m rows, each with its own B"},
              {Setting::scales, "KIND", "Scales that the main loop applies: " + choices<Scales>()},
              {Setting::accumulate, "", "C is read as well as written"},
          }};
}

OptionGroup kernel_options() {
  return {.title = "Kernel",
          .options = {
              {Setting::family, "FAMILY", choices<Family>() + " (default triton)"},
              {Setting::triton_release, "X.Y", "Triton's release (default " + release_text({}) + ")"},
              {Setting::form, "FORM", "How the Triton kernel is written: " + choices<KernelForm>()},
              {Setting::divisible_by_16, "YES|NO",
               "Whether sizes and strides divide by 16 (default: from the shape)"},
              {Setting::reserved_shared_bytes, "BYTES", "Shared memory to leave for your own epilogue"},
          }};
}

std::vector<OptionGroup> table_options(std::vector<Option> own) {
  own.push_back({Setting::column_major, "", "The rows are column-major BLAS calls: swap m and n"});
  OptionGroup problem = problem_options();
  OptionGroup kernel = kernel_options();
  problem.title = "Problem, where a row does not say";
  kernel.title = "Kernel, where a row does not say";
  return {
      device_options(), {.title = "Table", .options = std::move(own)}, std::move(problem), std::move(kernel)};
}

}  // namespace rooftile::cli
