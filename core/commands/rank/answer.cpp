// The requests that take the settings of a GEMM.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/commands/devices/report.hpp"
#include "core/commands/evaluate/report.hpp"
#include "core/commands/rank/export.hpp"
#include "core/commands/rank/report.hpp"
#include "core/commands/request.hpp"
#include "core/commands/responders.hpp"
#include "core/device/catalogue.hpp"

namespace rooftile {
namespace {

constexpr JsonLayout kLayout = JsonLayout::compact;

struct Request {
  RankingCommand command = RankingCommand::rank;
  Settings settings;
  RequestedDevice device;
  std::string text;
};

// A config as a report gave it, as the text that a user would type. A report's other fields are passed over.
std::string pins_text(JsonFields config) {
  std::string text;
  for (const Parameter parameter : all_of<Parameter>()) {
    const std::string_view name = name_of(parameter);
    std::string value = config.as_typed(name);
    // A report writes these two as empty at their defaults, which is not the same as leaving them open.
    if (value.empty() && config.has(name) && parameter == Parameter::schedule) value = "plain";
    if (value.empty() && config.has(name) && parameter == Parameter::instruction) value = "auto";
    if (!value.empty()) text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, value);
  }
  return text;
}

Result<Request> read_request(const Json& json) {
  std::optional<Error> fault;
  JsonFields fields(json, fault);
  Request request{.command = fields.name<RankingCommand>("command"),
                  .device = read_requested_device(fields),
                  .text = fields.optional_text("text")};
  for (const Setting setting : all_of<Setting>()) {
    const std::string_view key = name_of(setting);
    std::string& value = request.settings[setting];
    if (setting == Setting::device) {
      value = request.device.settings[setting];
    } else if (fields.has_object(key) && (setting == Setting::config || setting == Setting::pins)) {
      value = pins_text(fields.object(key));
    } else {
      value = fields.as_typed(key);
    }
  }
  const std::string shape = fields.optional_text("shape");
  fields.refuse_others();
  if (fault) return fail(*fault);

  if (shape.empty()) return request;
  return set_shape(request.settings, shape).map([&] { return request; });
}

Result<std::string> answer_devices(const Request& request) {
  const auto gpus = request.settings[Setting::device].empty()
                        ? describe_gpus(builtin_catalogue())
                        : request.device.profile().and_then(
                              [](const Profile& profile) { return describe_gpus({&profile, 1}); });
  if (!gpus) return fail(gpus.error());
  return devices_json(*gpus, kLayout);
}

Result<std::string> answer_evaluate(const Request& request, const Profile& profile) {
  const auto estimator = read_estimator(profile, request.settings);
  if (!estimator) return fail(estimator.error());
  if (const auto valid = check_row_defaults(request.settings, estimator->gpu); !valid)
    return fail(valid.error());
  const auto file = TextSource::open(memory_source(request.text))
                        .and_then([&](TextSource source) {
                          return import_timings(source, request.settings, estimator->gpu);
                        })
                        .map_error(blame("text"));
  if (!file) return fail(file.error());
  const auto evaluation = evaluate(*estimator, file->timings);
  if (!evaluation) return fail(evaluation.error());
  return evaluation_json(*estimator, *file, *evaluation, kLayout);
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

Result<std::string> answer_query(RankingCommand command, const Query& query) {
  const auto with = [&](auto write) {
    return [&query, write](const auto& report) { return write(query, report, kLayout); };
  };
  switch (command) {
    case RankingCommand::why_not:
      if (!query.config)
        return fail(ErrorCode::bad_input, "config", "Give a config, such as 128x128x64 stages=4.");
      return why_not(query.estimator, query.request, *query.config).map([&](const WhyNot& answer) {
        return why_not_json(query, answer, listed_beside(query), kLayout);
      });
    case RankingCommand::sweep:
      return answer_sweep(query);
    case RankingCommand::export_list:
      return export_query(query).map(with(export_json));
    case RankingCommand::cover:
      return cover_query(query).map(with(cover_json));
    default:
      return rank(query.estimator, query.request).map(with(ranking_json));
  }
}

// A page may send its whole state with every command. What a command does not use must neither fail it nor
// appear in its command line.
void drop_unused(Request& request) {
  const auto keep_if = [&](Setting setting, bool used) {
    if (!used) request.settings[setting].clear();
  };
  const RankingCommand command = request.command;
  keep_if(Setting::config, command == RankingCommand::why_not || command == RankingCommand::sweep);
  keep_if(Setting::max_m, command == RankingCommand::sweep);
  keep_if(Setting::target, command == RankingCommand::export_list);
  keep_if(Setting::tokens, command == RankingCommand::export_list || command == RankingCommand::cover);
  keep_if(Setting::max_loss, command == RankingCommand::export_list || command == RankingCommand::cover);
}

Result<std::string> answer_read(Request request) {
  if (request.command == RankingCommand::devices) return answer_devices(request);
  const auto profile = request.device.profile();
  if (!profile) return fail(profile.error());
  if (request.command == RankingCommand::evaluate) return answer_evaluate(request, *profile);
  drop_unused(request);
  const auto query = read_query(*profile, request.settings);
  if (!query) return fail(query.error());
  return answer_query(request.command, *query);
}

}  // namespace

Result<std::string> answer_ranking(const Json& request) {
  return read_request(request).and_then(answer_read);
}

}  // namespace rooftile
