#include "core/commands/rank/answer.hpp"

#include <algorithm>
#include <utility>

#include "core/commands/devices/report.hpp"
#include "core/commands/evaluate/report.hpp"
#include "core/commands/rank/export.hpp"
#include "core/commands/rank/moe_run.hpp"
#include "core/commands/rank/report.hpp"
#include "core/commands/table_args.hpp"
#include "core/device/catalogue.hpp"
#include "core/ops/memos.hpp"

namespace rooftile {
namespace {

constexpr JsonLayout kLayout = JsonLayout::compact;

struct DevicesRequest {
  Arg<DeviceSource> device;

  void add_fields(FieldTable& table) {
    table.add_key("device", device_value(device),
                  "A catalogue id or a profile (default: the whole catalogue)");
    table.ignored_keys = RequestForm<RankArgs>().fields.keys();
  }
};

Result<std::string> answer_devices(const DevicesRequest& request, const Host& /*host*/) {
  const auto gpus = request.device ? find_device(request.device).and_then([](const Profile& profile) {
    return describe_gpus({&profile, 1});
  })
                                   : describe_gpus(builtin_catalogue());
  if (!gpus) return fail(gpus.error());
  return devices_json(*gpus, kLayout);
}

struct EvaluateRequest {
  TableArgs args;
  std::string text;

  void add_fields(FieldTable& table) {
    args.add_fields(table);
    args.rows.gemm.problem.add_shape_field(table);
    const auto read = [this](JsonFields& json, std::string_view key) {
      text = json.text(key);
      return Result<void>();
    };
    table.add_key("text", {.read_json = read, .json_type = "string"}, "The table of timings");
    table.ignored_keys = RequestForm<RankArgs>().fields.keys();
  }
};

Result<std::string> answer_evaluate(const EvaluateRequest& request, const Host& /*host*/) {
  const auto estimator = find_overridden(request.args.device).and_then(builtin_estimator);
  if (!estimator) return fail(estimator.error());
  const RowDefaults& defaults = request.args.rows;
  if (const auto valid = defaults.check(estimator->gpu); !valid) return fail(valid.error());
  auto file =
      TextSource::open(memory_source(request.text))
          .and_then([&](TextSource source) { return import_timings(source, defaults, estimator->gpu); })
          .map_error(blame("text"));
  if (!file) return fail(file.error());
  const auto evaluation = evaluate(*estimator, file->timings);
  if (!evaluation) return fail(evaluation.error());
  return evaluation_json(*estimator, *file, *evaluation, kLayout);
}

Result<std::string> answer_rank(const Query& query) {
  return rank(query.estimator, query.request).map([&](const Ranking& ranking) {
    return ranking_json(query, ranking, kLayout);
  });
}

Result<std::string> answer_why_not(const Query& query) {
  if (!query.config)
    return fail(ErrorCode::bad_input, "config", "Give a config, such as 128x128x64 stages=4.");
  return why_not(query.estimator, query.request, *query.config).map([&](const WhyNot& answer) {
    return why_not_json(query, answer, listed_beside(query), kLayout);
  });
}

Result<std::string> answer_sweep(const Query& query) {
  constexpr std::int64_t kLeastMaxM = 1024;
  const auto chosen =
      query.config
          ? score(query.estimator, query.request, query.config->values).map([](const ScoredConfig& scored) {
              return scored.config;
            })
          : shortlist(query.estimator, query.request).map([](const std::vector<Timed>& list) {
              return list.front().config;
            });
  if (!chosen) return fail(chosen.error());
  const std::int64_t max_m =
      query.max_m.value_or(std::clamp(2 * query.request.problem.m, kLeastMaxM, kMaxDimension));
  const auto points = sweep_m(query.estimator, query.request, *chosen, max_m);
  if (!points) return fail(points.error());
  return sweep_json(query, *chosen, *points, kLayout);
}

Result<std::string> answer_export(Query query) {
  return export_query(query).map([&](const Export& exported) {
    if (query.several_files) query.command_line += folder_option(exported);
    return export_json(query, exported, kLayout);
  });
}

Result<std::string> answer_cover(const Query& query) {
  return cover_query(query).map([&](const Cover& cover) { return cover_json(query, cover, kLayout); });
}

void share_memos(KeptMemos& kept, Estimator& estimator) {
  if (kept == nullptr || kept->gpu != estimator.gpu) kept = estimator.memos;
  estimator.memos = kept;
}

Result<Query> find_query(const RankArgs& args) {
  return find_device(args.device.source).and_then([&](const Profile& profile) {
    return read_query(profile, args);
  });
}

template <auto answer>
Result<std::string> from_query(const RankArgs& args, const Host& host) {
  auto query = find_query(args);
  if (!query) return fail(query.error());
  if (host.memos != nullptr) share_memos(*host.memos, query->estimator);
  return answer(*std::move(query));
}

Result<std::string> answer_moe_rank(const MoeQuery& query) {
  return rank_query(query).map(
      [&](const MoeRanking& ranking) { return ranking_json(query, ranking, kLayout); });
}

Result<std::string> answer_moe_why_not(const MoeQuery& query) {
  return why_not_query(query).map(
      [&](const MoeWhyNot& answer) { return why_not_json(query, answer, listed_beside(query), kLayout); });
}

Result<std::string> answer_moe_sweep(const MoeQuery& query) {
  return sweep_query(query).map([&](const MoeSweep& sweep) { return sweep_json(query, sweep, kLayout); });
}

Result<std::string> answer_moe_export(MoeQuery query) {
  return export_query(query).map([&](const Export& exported) {
    if (query.common.several_files) query.common.command_line += folder_option(exported);
    return export_json(query, exported, kLayout);
  });
}

Result<std::string> answer_moe_cover(const MoeQuery& query) {
  return cover_query(query).map([&](const Cover& cover) { return cover_json(query, cover, kLayout); });
}

template <auto answer>
Result<std::string> from_moe_query(const MoeRankArgs& args, const Host& /*host*/) {
  return find_device(args.common.device.source)
      .and_then([&](const Profile& profile) { return read_moe_query(profile, args); })
      .and_then(answer);
}

}  // namespace

std::vector<JsonCommand> ranking_commands() {
  return {json_command<DevicesRequest, answer_devices>("devices", "DevicesSettings"),
          json_command<RankArgs, from_query<answer_rank>>("rank", "Settings"),
          json_command<RankArgs, from_query<answer_why_not>>("why_not", "Settings"),
          json_command<RankArgs, from_query<answer_sweep>>("sweep", "Settings"),
          json_command<RankArgs, from_query<answer_export>>("export", "Settings"),
          json_command<RankArgs, from_query<answer_cover>>("cover", "Settings")};
}

std::vector<JsonCommand> layer_and_timing_commands() {
  return {json_command<MoeRankArgs, from_moe_query<answer_moe_rank>>("moe_rank", "MoeSettings"),
          json_command<MoeRankArgs, from_moe_query<answer_moe_why_not>>("moe_why_not", "MoeSettings"),
          json_command<MoeRankArgs, from_moe_query<answer_moe_sweep>>("moe_sweep", "MoeSettings"),
          json_command<MoeRankArgs, from_moe_query<answer_moe_export>>("moe_export", "MoeSettings"),
          json_command<MoeRankArgs, from_moe_query<answer_moe_cover>>("moe_cover", "MoeSettings"),
          json_command<EvaluateRequest, answer_evaluate>("evaluate", "EvaluateSettings")};
}

}  // namespace rooftile
