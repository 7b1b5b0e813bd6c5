#include "core/commands/rank/request.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/choices.hpp"
#include "core/base/strings.hpp"
#include "core/ops/gemm/family.hpp"
#include "core/ops/gemm/pins.hpp"
#include "core/ops/gemm/triton_config.hpp"
#include "core/search/cautions.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {
namespace {

// A config as a report gave it. The report's other fields are passed over.
Result<Arg<Pins>> read_config_object(JsonFields config) {
  Pins pins;
  std::string text;
  for (const Parameter parameter : all_of<Parameter>()) {
    const std::string_view name = name_of(parameter);
    std::string value = config.as_typed(name);
    // A report writes these two as empty at their defaults, which is not the same as leaving them open.
    if (value.empty() && config.has(name) && parameter == Parameter::schedule) value = "plain";
    if (value.empty() && config.has(name) && parameter == Parameter::instruction) value = "auto";
    if (value.empty()) continue;
    if (const auto set = set_parameter(pins, parameter, trim(value)); !set) return fail(set.error());
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, value);
  }
  return text.empty() ? Arg<Pins>{} : Arg<Pins>{pins, text};
}

// A pasted `triton.Config` may use the kernel's own `names`, whose field must then come first.
FieldValue pins_value(Arg<Pins>& arg, const Arg<ParameterNames>* names = nullptr) {
  FieldValue value = parsed_value(arg, [names](const FieldText& typed) {
    if (!is_triton_config(typed.text)) return parse_pins(typed.text);
    return parse_triton_config(typed.text, names != nullptr ? names->value_or({}) : ParameterNames{});
  });
  value.schema = R"({"type": ["string", "object"], "tsType": "string | Partial<Config>"})";
  value.read_json = [&arg, read = value.read_text](JsonFields& json, std::string_view key) -> Result<void> {
    if (!json.has_object(key)) return read({.text = trim(json.as_typed(key)), .name = std::string(key)});
    auto pins = read_config_object(json.object(key));
    if (!pins) return fail(pins.error().code, std::string(key), pins.error().message);
    arg = *std::move(pins);
    return {};
  };
  return value;
}

// A bare "5" could mean 5% or 500%, so it is refused.
Result<double> parse_loss(const FieldText& typed) {
  const std::string_view text = typed.text;
  const bool percent = text.ends_with('%');
  const auto number = parse_real(text.substr(0, text.size() - (percent ? 1 : 0)), typed.name);
  if (number && *number >= 0 && *number < (percent ? 1e6 : 1)) return percent ? *number / 100 : *number;
  return fail(ErrorCode::bad_input, typed.name,
              fmt::format("{} is {}. Give a percentage such as 5%, or a fraction under 1 such as 0.05.",
                          typed.name, quote(text)));
}

Result<std::variant<ExportTarget, TableFormat>> parse_target(const FieldText& typed) {
  if (const auto target = find_name<ExportTarget>(typed.text)) return *target;
  if (const auto format = find_name<TableFormat>(typed.text)) return *format;
  return fail(ErrorCode::bad_input, typed.name,
              fmt::format("Unknown export target {}. Use {}.", quote(typed.text),
                          choices<ExportTarget, TableFormat>()));
}

}  // namespace

Result<Tokens> parse_tokens(const FieldText& typed) {
  Tokens tokens;
  for (const std::string_view word : words_of(typed.text, ", ;\n")) {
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

FieldValue tokens_value(Arg<Tokens>& arg, Result<Tokens> (*parse)(const FieldText& typed)) {
  FieldValue value = parsed_value(arg, parse);
  value.schema = R"({"type": ["string", "integer", "array"], "items": {"type": "integer"}})";
  return value;
}

void add_model_field(FieldTable& table, Arg<ModelKind>& model) {
  table.add("model", enum_value(model), "MODEL", "physical (default) or closed-form").by_default("physical");
}

void CandidateArgs::add_fields(FieldTable& table) {
  table.add_switch("split_k", split_k, "Your Triton kernel can split K, so its configs may");
  table
      .add("pins", pins_value(pins), "NAME=VALUE",
           "Fix a parameter; may be repeated. NAME is " + choices<Parameter>())
      .spelt("--pin")
      .repeated();
}

void ExportArgs::add_fields(FieldTable& table) {
  table
      .add("max_loss", parsed_value(max_loss, parse_loss, "number"), "PERCENT",
           "How much slower than the best those may be (default 5%)")
      .spelt("--max-loss,--loss");
  table.group = "Output";
  table
      .add("target", parsed_value(target, parse_target), "TARGET",
           fmt::format("Write the configs for {}, or the table as {}", choices<ExportTarget>(),
                       choices<TableFormat>()))
      .spelt("--export");
  table
      .add("names",
           parsed_value(names, [](const FieldText& typed) { return parse_parameter_names(typed.text); }),
           "LIST",
           "Your Triton kernel's names, as in BM,BN,BK or block_m=X. Naming split_k implies --split-k")
      .repeated();
  table
      .add_key("several_files", boolean_value(several_files),
               "The export may be several files, as in a folder")
      .only_for("export workload_export");
}

void RankArgs::add_fields(FieldTable& table) {
  device.add_fields(table);
  gemm.add_fields(table);
  gemm.problem.add_shape_field(table);
  table.group = "Ranking";
  add_model_field(table, model);
  candidates.add_fields(table);
  table.add("top", integer_value(top, 1, kMaxDimension), "N",
            "How many configs to give (default 10); with --tokens, the most");
  table
      .add_switch("portfolio", portfolio,
                  "Choose the fastest config and varied alternatives, in case the model is wrong "
                  "(default for Triton)")
      .negated("Choose the N fastest");
  table
      .add("tokens", tokens_value(tokens), "LIST",
           "Choose the fewest configs for these values of m: 1,16,64, or 1..4096, which doubles")
      .only_for("cover export");
  exporting.add_fields(table);
  table["max_loss"].only_for("cover export");
  table["target"].only_for("export");
  table.group = "Ranking";
  table
      .add("config", pins_value(config, &exporting.names), "CONFIG",
           "Say where a config stands and why, as in '128x128x64 stages=4'")
      .spelt("--why-not")
      .only_for("why_not sweep");
  table.add_key("max_m", integer_value(max_m, 1, kMaxDimension), "Where the sweep ends").only_for("sweep");
  table.ignored_keys = {"text", "column_major", "scheme"};
}

std::string rank_command_line(const RankArgs& args) {
  const ProblemArgs& problem = args.gemm.problem;
  return fmt::format("rooftile rank {}x{}x{}{}", problem.m.value_or(0), problem.n.value_or(0),
                     problem.k.value_or(0), option_words(args));
}

Query query_options(Estimator estimator, const RankArgs& args) {
  Query query{.estimator = std::move(estimator),
              .config = args.config.value,
              .max_m = args.max_m.value,
              .tokens = args.tokens.value_or({}),
              .max_loss = args.exporting.max_loss.value,
              .given_top = args.top.value,
              .names = args.exporting.names.value_or({}),
              .several_files = args.exporting.several_files.value_or(false)};
  if (const auto& target = args.exporting.target) {
    if (const auto* tool = std::get_if<ExportTarget>(&*target)) query.target = *tool;
    if (const auto* format = std::get_if<TableFormat>(&*target)) query.table_format = *format;
  }
  return query;
}

Result<Estimator> builtin_estimator(const Profile& profile) {
  return make_estimator(profile, builtin_model());
}

Result<Query> read_query(const Profile& profile, const RankArgs& args) {
  auto query = read_plain_query(profile, args);
  if (query) add_cautions(query->estimator.warnings, query->estimator.gpu, query->request);
  return query;
}

Result<RankRequest> read_rank_request(const Gpu& gpu, const RankArgs& args) {
  const ExportTarget* target =
      args.exporting.target ? std::get_if<ExportTarget>(&*args.exporting.target) : nullptr;
  ProblemArgs stated = args.gemm.problem;
  if (target != nullptr && !stated.dtype && !(stated.b_dtype && stated.b_dtype->scheme))
    stated.dtype = type_arg(implied_dtype(*target, gpu));
  const auto problem = stated.problem(gpu);
  if (!problem) return fail(problem.error());
  const KernelArgs& kernel = args.gemm.kernel;
  // Only a Triton kernel has names of its own, or must be told that it splits K.
  const bool has_triton_options = args.exporting.names || args.candidates.split_k.value_or(false);
  Family family = has_triton_options ? Family::triton : kernel.family_for(gpu, *problem);
  if (target != nullptr) family = implied_family(*target, gpu, *problem);
  const RankRequest request{.problem = *problem,
                            .family = kernel.family.value_or(family),
                            .model = args.model.value_or(ModelKind::physical),
                            .kernel = kernel.options(),
                            .pins = args.candidates.pins.value_or({}),
                            .top = args.top.value_or(RankRequest{}.top),
                            .portfolio = args.portfolio.value,
                            .split_k = args.candidates.split_k.value_or(false)};
  // The names say what the kernel can do, which the table and the export must both respect.
  return request.family == Family::triton ? for_kernel(request, args.exporting.names.value_or({})) : request;
}

Result<Query> read_plain_query(const Profile& profile, const RankArgs& args) {
  auto estimator = args.device.apply(profile).and_then(builtin_estimator);
  if (!estimator) return fail(estimator.error());
  Query query = query_options(*std::move(estimator), args);
  query.command_line = rank_command_line(args);
  const auto request = read_rank_request(query.estimator.gpu, args);
  if (!request) return fail(request.error());
  query.request = *request;
  if (!has_known_tile(query.request.family) && query.given_top > 1)
    query.estimator.warnings.emplace_back(
        "A library chooses its own tile, so --top has no configs to count.");
  if (request->family != Family::triton && request->kernel.form != KernelForm::plain) {
    query.estimator.warnings.push_back(fmt::format(
        "--form describes a Triton kernel, so it has no effect on {}.", name_of(request->family)));
  }
  return query;
}

}  // namespace rooftile
