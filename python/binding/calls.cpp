#include "python/binding/calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "core/base/text.hpp"
#include "core/commands/answer.hpp"
#include "core/commands/rank/moe_request.hpp"
#include "core/commands/score/score.hpp"
#include "core/commands/table_args.hpp"
#include "core/device/profile_json.hpp"
#include "core/io/json.hpp"
#include "core/ops/gemm/triton_config.hpp"
#include "core/search/moe_score.hpp"
#include "host/threads.hpp"

namespace rooftile::python {
namespace {

// A JSON request may carry the keys of related commands to no effect. A function's caller is told instead.
template <class Args>
Result<Args> read_options(const Options& options, std::string_view command) {
  RequestForm<Args> form;
  std::vector<RequestField>& fields = form.fields.rows;
  std::erase_if(fields, [&](const RequestField& field) {
    return !field.serves(command) || field.name == "shape" || field.name == "device";
  });
  for (const auto& [key, text] : options) {
    const auto field = std::ranges::find(fields, key, &RequestField::name);
    if (field == fields.end()) {
      std::vector<std::string> names;
      names.reserve(fields.size());
      for (const RequestField& known : fields) names.emplace_back(known.name);
      return fail(ErrorCode::bad_input, key,
                  fmt::format("Unknown option {}. Use {}.", quote(key), join_choices(names)));
    }
    if (const auto read = field->read(text); !read) return fail(read.error());
  }
  return form.args;
}

// The device's own keeps what earlier rankings worked out.
Result<Estimator> estimator_of(const LoadedDevice& device, const DeviceArgs& args) {
  if (args.changes.overrides() == Overrides{}) return device.estimator;
  return args.apply(device.profile).and_then(builtin_estimator);
}

Result<std::vector<Config>> read_configs(std::span<const ConfigText> texts, const ParameterNames& names,
                                         const KernelOptions& kernel) {
  std::vector<Config> configs;
  configs.reserve(texts.size());
  for (const auto& [text, is_whole] : texts) {
    const auto pins = is_triton_config(text) ? parse_triton_config(text, names) : parse_pins(text);
    if (!pins) {
      return fail(pins.error().code, "configs",
                  fmt::format("The config at index {}: {}", configs.size(), pins.error().message));
    }
    configs.push_back(is_whole ? with_triton_defaults(*pins, kernel.triton_release).values : pins->values);
  }
  return configs;
}

// `score_one` takes a Config.
template <class Request, class Score>
Result<Answers<ScoredConfig>> score_each(const Request& request, const ParameterNames& names,
                                         std::span<const ConfigText> texts, Score score_one) {
  const auto configs = read_configs(texts, names, request.kernel);
  if (!configs) return fail(configs.error());
  Answers<ScoredConfig> scores{.has_known_tile = has_known_tile(request.family)};
  scores.items.reserve(configs->size());
  for (const Config& config : *configs) {
    auto scored = score_one(config);
    if (!scored) return fail(scored.error());
    scores.items.push_back(*std::move(scored));
  }
  return scores;
}

InputFile input_of(const Stream& stream) {
  return {.name = stream.name, .open = stream.open, .in_folder = stream.in_folder};
}

struct ScoreRowsArgs : TableArgs {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): a form calls that of its own type.
  void add_fields(FieldTable& table) {
    TableArgs::add_fields(table);
    add_model_field(table, rows.model);
  }
};

}  // namespace

Result<LoadedDevice> LoadedDevice::load(const std::string& source, const Options& options) {
  const auto changes = read_options<OverrideArgs>(options, "");
  if (!changes) return fail(changes.error());
  const auto profile = load_profile(source).and_then(
      [&](const Profile& stored) { return apply_overrides(stored, changes->overrides()); });
  return profile.and_then(builtin_estimator).map([&](const Estimator& estimator) {
    return LoadedDevice{.profile = *profile, .estimator = estimator};
  });
}

std::string LoadedDevice::profile_json() const { return write_profile(profile, JsonLayout::compact); }

struct Question::State {
  Estimator estimator;
  ParameterNames names;
  RankArgs gemm;
  std::optional<MoeRequest> moe;

  [[nodiscard]] Result<RankRequest> request_at(const Sizes& sizes) const {
    RankArgs args = gemm;
    ProblemArgs& problem = args.gemm.problem;
    const auto& [m, n, k] = sizes.value();
    return integer_value(problem.m)
        .read_text({.text = m, .name = "m"})
        .and_then([&] { return integer_value(problem.n).read_text({.text = n, .name = "n"}); })
        .and_then([&] { return integer_value(problem.k).read_text({.text = k, .name = "k"}); })
        .and_then([&] { return read_rank_request(estimator.gpu, args); });
  }
};

Result<Question> Question::about_gemm(const LoadedDevice& device, const Options& options) {
  const auto args = read_options<RankArgs>(options, "rank");
  if (!args) return fail(args.error());
  return estimator_of(device, args->device).map([&](const Estimator& estimator) {
    return Question(std::make_shared<State>(
        State{.estimator = estimator, .names = args->exporting.names.value_or({}), .gemm = *args}));
  });
}

Result<Question> Question::about_moe(const LoadedDevice& device, const Options& options) {
  const auto args = read_options<MoeRankArgs>(options, "moe_rank");
  if (!args) return fail(args.error());
  const auto query = read_moe_query(device.profile, *args);
  return query.and_then(check_one_count)
      .and_then([&] { return estimator_of(device, args->common.device); })
      .map([&](const Estimator& estimator) {
        return Question(std::make_shared<State>(
            State{.estimator = estimator, .names = query->common.names, .moe = query->request}));
      });
}

Result<Answers<Timed>> Question::shortlist(const Sizes& sizes) const {
  const auto answer_request = [&](const auto& request) {
    return rooftile::shortlist(state_->estimator, request).map([&](const std::vector<Timed>& list) {
      return Answers<Timed>{.items = list, .has_known_tile = has_known_tile(request.family)};
    });
  };
  return state_->moe ? answer_request(*state_->moe) : state_->request_at(sizes).and_then(answer_request);
}

Result<Answers<ScoredConfig>> Question::score(const Sizes& sizes, std::span<const ConfigText> configs) const {
  const State& state = *state_;
  if (state.moe) {
    MoeScorer scorer(state.estimator);
    return score_each(*state.moe, state.names, configs,
                      [&](const Config& config) { return scorer.score(*state.moe, config); });
  }
  return state.request_at(sizes).and_then([&](const RankRequest& request) {
    return score_each(request, state.names, configs, [&](const Config& config) {
      return rooftile::score(state.estimator, request, config);
    });
  });
}

Result<PreparedConfigs> Question::prepare(std::span<const ConfigText> configs) const {
  return read_configs(configs, state_->names, state_->gemm.gemm.kernel.options())
      .and_then([&](const std::vector<Config>& read) { return prepare_configs(state_->estimator, read); });
}

Result<std::vector<GivenConfig>> Question::best(const PreparedConfigs& configs, const Sizes& sizes) const {
  return state_->request_at(sizes).and_then(
      [&](const RankRequest& request) { return best_configs(configs, request); });
}

Result<std::pair<std::string, std::vector<std::string>>> score_rows(const LoadedDevice& device,
                                                                    const Options& options,
                                                                    const Stream& table) {
  const auto args = read_options<ScoreRowsArgs>(options, "score");
  if (!args) return fail(args.error());
  const auto estimator = estimator_of(device, args->device);
  if (!estimator) return fail(estimator.error());
  if (const auto valid = args->rows.check(estimator->gpu); !valid) return fail(valid.error());
  const InputFile file = input_of(table);
  auto scored = file.open_text().and_then(
      [&](TextSource source) { return score_table(source, args->rows, *estimator); });
  if (!scored) return fail(file.blame(scored.error()));
  return std::pair(std::move(scored->csv), std::move(scored->warnings));
}

std::string answer(const std::string& request, std::span<const Stream> streams, unsigned threads,
                   const std::function<void()>& check_interrupt) {
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kPause{100};
  auto due = Clock::now() + kPause;
  const auto run = [&](std::size_t count, const std::function<void(std::size_t)>& work) {
    run_on_threads(threads > 0 ? threads : usable_cores(), count, work, [&](std::size_t /*done*/) {
      if (Clock::now() < due) return;
      check_interrupt();
      due = Clock::now() + kPause;
    });
  };
  std::vector<InputFile> files(streams.size());
  std::ranges::transform(streams, files.begin(), input_of);
  WorkloadSession session;
  return answer_json_in_session(request, files, session, run);
}

}  // namespace rooftile::python
