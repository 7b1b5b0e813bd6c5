#include "core/commands/rank/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/choices.hpp"
#include "core/base/strings.hpp"
#include "core/ops/estimator.hpp"
#include "core/ops/gemm/triton_config.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kMaxReservedBytes = 1 << 24;

std::int64_t read_size(SettingsReader& read, Setting setting) {
  const auto size = read.integer(setting);
  if (!size) {
    read.complain(setting, fmt::format("{} is missing. Give a whole number from 1 to {}.", name_of(setting),
                                       with_commas(kMaxDimension)));
  }
  return size.value_or(1);
}

Problem read_problem(SettingsReader& read, const Gpu& gpu) {
  const auto type = [&](Setting setting) {
    return read.read(setting,
                     [&](std::string_view text) { return parse_dtype(text, std::string(name_of(setting))); });
  };
  Problem problem{.m = read_size(read, Setting::m),
                  .n = read_size(read, Setting::n),
                  .k = read_size(read, Setting::k),
                  .batch = read.integer(Setting::batch).value_or(1),
                  .groups = read.integer(Setting::groups).value_or(1),
                  .dtype = type(Setting::dtype).value_or(gpu.default_dtype()),
                  .layout = read.name<Layout>(Setting::layout).value_or(Layout::rc),
                  .scales = read.name<Scales>(Setting::scales).value_or(Scales::none),
                  .accumulate = read.boolean(Setting::accumulate).value_or(false)};
  problem.b_dtype = type(Setting::b_dtype).value_or(problem.dtype);
  problem.acc_dtype = type(Setting::acc_dtype).value_or(default_acc_dtype(problem.math_dtype()));
  problem.out_dtype = type(Setting::out_dtype).value_or(default_out_dtype(problem.math_dtype()));
  return problem;
}

KernelOptions read_kernel(SettingsReader& read) {
  return {.triton_release = read.read(Setting::triton_release, parse_release).value_or(Release{}),
          .form = read.name<KernelForm>(Setting::form).value_or(KernelForm::plain),
          .divisible_by_16 = read.boolean(Setting::divisible_by_16),
          .reserved_shared_bytes = static_cast<std::int32_t>(
              read.integer(Setting::reserved_shared_bytes, 0, kMaxReservedBytes).value_or(0))};
}

std::optional<Pins> read_pins(SettingsReader& read, Setting setting, const ParameterNames& names = {}) {
  return read.read(setting, [&](std::string_view text) {
    return is_triton_config(text) ? parse_triton_config(text, names) : parse_pins(text);
  });
}

// "1,2,4", "1 2 4", or "1..4096", which doubles from one end to the other.
Result<std::vector<std::int64_t>> parse_tokens(std::string_view text) {
  std::vector<std::int64_t> tokens;
  for (const std::string_view word : words_of(text, ", ;\n")) {
    const std::size_t dots = word.find("..");
    const auto first = parse_integer(word.substr(0, dots), "tokens");
    const auto last = dots == std::string_view::npos ? first : parse_integer(word.substr(dots + 2), "tokens");
    // A leading zero betrays a thousands separator: "1,024".
    if (!first || !last || word[0] == '0' || *first < 1 || *last < *first || *last > kMaxDimension) {
      return fail(
          ErrorCode::bad_input, "tokens",
          fmt::format("tokens has {}. List whole numbers from 1 to {}, such as 1,16,1024, or give a range "
                      "that doubles, such as 1..4096.",
                      quote(word), with_commas(kMaxDimension)));
    }
    for (std::int64_t count = *first; count < *last; count *= 2) tokens.push_back(count);
    tokens.push_back(*last);
  }
  return tokens;
}

// A bare "5" could mean 5% or 500%, so it is refused.
Result<double> parse_loss(std::string_view text) {
  const bool percent = text.ends_with('%');
  const auto number = parse_real(text.substr(0, text.size() - (percent ? 1 : 0)), "max_loss");
  if (number && *number >= 0 && *number < (percent ? 1e6 : 1)) return percent ? *number / 100 : *number;
  return fail(ErrorCode::bad_input, "max_loss",
              fmt::format("max_loss is {}. Give a percentage such as 5%, or a fraction under 1 such as 0.05.",
                          quote(text)));
}

Result<void> read_target(std::string_view text, Query& query) {
  query.target = find_name<ExportTarget>(text);
  query.table_format = find_name<TableFormat>(text);
  if (trim(text).empty() || query.target || query.table_format) return {};
  return fail(
      ErrorCode::bad_input, "target",
      fmt::format("Unknown export target {}. Use {}.", quote(text), choices<ExportTarget, TableFormat>()));
}

}  // namespace

Result<Profile> read_overrides(const Profile& profile, const Settings& settings) {
  SettingsReader read(settings);
  Overrides overrides{.sms = read.integer(Setting::sms)};
  if (const auto mhz = read.real(Setting::clock_mhz)) overrides.clock_hz = *mhz * 1e6;
  if (const auto gbps = read.real(Setting::dram_gbps)) overrides.dram_bytes_per_s = *gbps * 1e9;
  return read.finish(overrides).and_then(
      [&](const Overrides& given) { return apply_overrides(profile, given); });
}

Result<Estimator> read_estimator(const Profile& profile, const Settings& settings) {
  const auto changed = read_overrides(profile, settings);
  if (!changed) return fail(changed.error());
  return make_estimator(*changed, builtin_model());
}

Result<RankRequest> read_rank_request(const Settings& settings, const Gpu& gpu, NumberStyle style) {
  SettingsReader read(settings, style);
  auto request =
      read.finish(RankRequest{.problem = read_problem(read, gpu),
                              .family = read.name<Family>(Setting::family).value_or(Family::triton),
                              .model = read.name<ModelKind>(Setting::model).value_or(ModelKind::physical),
                              .kernel = read_kernel(read),
                              .pins = read_pins(read, Setting::pins).value_or(Pins{}),
                              .top = read.integer(Setting::top, 1, kMaxDimension).value_or(RankRequest{}.top),
                              .portfolio = read.boolean(Setting::portfolio),
                              .split_k = read.boolean(Setting::split_k).value_or(false)});
  if (!request) return request;
  if (const auto valid = validate(request->problem); !valid) return fail(valid.error());
  return request;
}

Result<void> check_row_defaults(Settings settings, const Gpu& gpu) {
  for (const Setting size : {Setting::m, Setting::n, Setting::k}) settings[size] = "1";
  const auto request = read_rank_request(settings, gpu);
  // Types that do not go together here may go with those of the rows.
  if (request || request.error().code == ErrorCode::unsupported_type) return {};
  return fail(request.error());
}

Result<Query> read_query(const Profile& profile, Settings settings) {
  auto estimator = read_estimator(profile, settings);
  if (!estimator) return fail(estimator.error());
  Query query{.estimator = *std::move(estimator), .command_line = rank_command_line(settings)};
  const Gpu& gpu = query.estimator.gpu;

  if (const auto known = read_target(settings[Setting::target], query); !known) return fail(known.error());
  const auto is_absent = [&](Setting setting) { return trim(settings[setting]).empty(); };
  if (query.target && is_absent(Setting::dtype))
    settings[Setting::dtype] = name_of(implied_dtype(*query.target, gpu));
  const auto request = read_rank_request(settings, gpu);
  if (!request) return fail(request.error());
  query.request = *request;
  if (query.target && is_absent(Setting::family)) {
    query.request.family = implied_family(*query.target, gpu, request->problem);
  }

  SettingsReader read(settings);
  query.names = read.read(Setting::names, [](std::string_view text) { return parse_parameter_names(text); })
                    .value_or(ParameterNames{});
  query.config = read_pins(read, Setting::config, query.names);
  query.max_m = read.integer(Setting::max_m, 1, kMaxDimension);
  query.tokens = read.read(Setting::tokens, parse_tokens).value_or(std::vector<std::int64_t>{});
  query.max_loss = read.read(Setting::max_loss, parse_loss);
  if (!is_absent(Setting::top)) query.given_top = query.request.top;
  if (query.request.family == Family::library && query.given_top > 1)
    query.estimator.warnings.emplace_back(
        "A library chooses its own tile, so --top has no configs to count.");
  // The names say what the kernel can do, which the table and the export must both respect.
  return read.finish(std::move(query)).and_then([](Query whole) -> Result<Query> {
    if (whole.request.family != Family::triton) return whole;
    return for_kernel(whole.request, whole.names).map([&](const RankRequest& own) {
      whole.request = own;
      return std::move(whole);
    });
  });
}

}  // namespace rooftile
