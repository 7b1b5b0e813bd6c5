#include "core/commands/workload/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/base/escapes.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kMaxTensorParallel = 4096;

constexpr std::array kCommonSettings{Setting::device,
                                     Setting::sms,
                                     Setting::clock_mhz,
                                     Setting::dram_gbps,
                                     Setting::dtype,
                                     Setting::layout,
                                     Setting::column_major,
                                     Setting::tokens,
                                     Setting::family,
                                     Setting::triton_release,
                                     Setting::form,
                                     Setting::divisible_by_16,
                                     Setting::reserved_shared_bytes,
                                     Setting::split_k,
                                     Setting::pins,
                                     Setting::top,
                                     Setting::max_loss,
                                     Setting::target,
                                     Setting::names};

Result<bool> read_switch(std::string_view text, std::string_view field) {
  return trim(text).empty() ? false : parse_boolean(text, field);
}

Result<std::int64_t> read_tensor_parallel(std::string_view text) {
  auto size = trim(text).empty() ? 1 : parse_integer(text, "tp");
  if (!size || (*size >= 1 && *size <= kMaxTensorParallel)) return size;
  return fail(ErrorCode::bad_input, "tp",
              fmt::format("tp is {}. Give the number of GPUs, from 1 to {}.", *size,
                          with_commas(kMaxTensorParallel)));
}

Result<ShapeOptions> read_shape_options(const Query& query, const WorkloadSettings& settings) {
  const auto column_major = read_switch(settings.common[Setting::column_major], "column_major");
  const auto unfused = read_switch(settings.own[WorkloadSetting::unfused], "unfused");
  if (!column_major || !unfused) return fail((column_major ? unfused : column_major).error());
  const auto tensor_parallel = read_tensor_parallel(settings.own[WorkloadSetting::tp]);
  if (!tensor_parallel) return fail(tensor_parallel.error());
  if (std::set(query.tokens.begin(), query.tokens.end()).size() > kMaxTokenCounts) {
    return fail(ErrorCode::limit_exceeded, "tokens",
                fmt::format("The token counts are over the limit of {}. Keep those that you run most.",
                            kMaxTokenCounts));
  }
  const bool names_type =
      !trim(settings.common[Setting::dtype]).empty() || query.target == ExportTarget::vllm;
  return ShapeOptions{.column_major = *column_major,
                      .tokens = query.tokens,
                      .tensor_parallel = *tensor_parallel,
                      .unfused = *unfused,
                      .dtype = names_type ? std::optional(query.request.problem.dtype) : std::nullopt,
                      .has_bf16 = query.estimator.gpu.supports(DType::bf16)};
}

// A number of configs alone asks for that many; a loss alone, for as many as it takes.
Result<CoverGoal> read_goal(const Query& query, const Settings& settings) {
  SettingsReader read(settings);
  const auto top = read.integer(Setting::top, 1, kMaxCoverConfigs);
  return read.finish(
      CoverGoal{.most_configs = top.value_or(query.max_loss ? kMaxCoverConfigs : kUsualCoverConfigs),
                .allowed_loss = query.max_loss.value_or(top ? 0 : kDefaultLoss)});
}

Result<SecondDevice> read_second_device(const Profile& profile, std::string_view family_name, Family usual) {
  auto estimator = read_estimator(profile, {});
  if (!estimator) return fail(estimator.error().code, "compare", estimator.error().message);
  const auto family = trim(family_name).empty() ? usual : parse_name<Family>(family_name, "compare_family");
  if (!family) return fail(family.error());
  return SecondDevice{.estimator = *std::move(estimator), .family = *family};
}

}  // namespace

std::span<const Setting> workload_common_settings() { return kCommonSettings; }

Result<WorkloadQuery> read_workload_query(const Profile& profile, const std::optional<Profile>& other,
                                          const WorkloadSettings& settings) {
  Settings common = settings.common;
  // An export's family follows from what the GPU can do with a problem that has nothing awkward about it.
  for (const Setting size : {Setting::m, Setting::n, Setting::k}) common[size] = "4096";
  const auto query = read_query(profile, common);
  if (!query) return fail(query.error());
  const auto shapes = read_shape_options(*query, settings);
  if (!shapes) return fail(shapes.error());
  const auto goal = read_goal(*query, common);
  if (!goal) return fail(goal.error());
  const auto same_device = read_switch(settings.own[WorkloadSetting::same_device], "same_device");
  if (!same_device) return fail(same_device.error());

  WorkloadQuery read{.common = *query, .shapes = *shapes, .goal = *goal, .same_device = *same_device};
  if (!other) return read;
  return read_second_device(*other, settings.own[WorkloadSetting::compare_family], query->request.family)
      .map([&](SecondDevice second) {
        read.other = std::move(second);
        return read;
      });
}

std::string workload_command_line(std::span<const InputFile> files, const WorkloadSettings& settings) {
  std::string line = "rooftile workload";
  std::set<std::string> named;
  for (const InputFile& file : files) {
    const std::string name = file.in_folder ? file.name.substr(0, file.name.rfind('/')) : file.name;
    if (named.insert(name).second)
      line += " " + (name.empty() || name == "standard input" ? "-" : shell_path(name));
  }
  const auto add = [&](const std::string& option, std::string_view text, bool is_a_switch) {
    if (!is_a_switch) {
      line += option_words(option, text);
    } else if (read_switch(text, "").value_or(false)) {
      line += " " + option;
    }
  };
  for (const Setting setting : kCommonSettings)
    add(option_of(setting), settings.common[setting], is_switch(setting));
  for (const WorkloadSetting setting : all_of<WorkloadSetting>()) {
    add(option_of(setting), settings.own[setting],
        setting == WorkloadSetting::unfused || setting == WorkloadSetting::same_device);
  }
  return line;
}

}  // namespace rooftile
