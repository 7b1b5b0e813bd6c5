// rooftile rank
#include <filesystem>
#include <system_error>

#include "cli/export_place.hpp"
#include "cli/input.hpp"
#include "cli/moe_text.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/rank_text.hpp"
#include "cli/review.hpp"
#include "core/commands/moe_layer/model_layer.hpp"
#include "core/commands/rank/export.hpp"
#include "core/commands/rank/moe_run.hpp"
#include "core/commands/rank/report.hpp"
#include "core/ops/engines.hpp"

namespace rooftile::cli {
namespace {

constexpr Flag kExplain{"--explain"};

constexpr JsonLayout kLayout = JsonLayout::indented;

// An option that would do nothing is an error, or the user would believe that it did something.
Result<void> check_combination(const Arguments& arguments, const Query& query, bool has_own_tokens) {
  const bool exports = query.target || query.table_format;
  const auto refuse = [](const char* message) { return fail(ErrorCode::bad_input, "", message); };
  if (query.config && (exports || !query.tokens.empty()))
    return refuse("--why-not goes with neither --export nor --tokens. Ask one at a time.");
  if (!exports && !arguments.output.empty())
    return refuse("--output is for an export. Add one, such as --export csv.");
  if (is_forced(arguments) && arguments.output.empty())
    return refuse("--force is for an export's files. Name their folder with --output.");
  if (query.max_loss && query.tokens.empty() && !has_own_tokens && !engine_of(query.target)) {
    return refuse("--max-loss is for a range of token counts. Add one, such as --tokens 1..4096.");
  }
  return {};
}

// `common` is a part of `query`, or all of it.
Result<void> run_export(const Arguments& arguments, const auto& query, Query& common, bool needs_folder) {
  const auto place = read_export_place(arguments, needs_folder);
  if (!place) return fail(place.error());
  common.several_files = place->is_folder;
  const auto exported = export_query(query);
  if (!exported) return fail(exported.error());

  if (auto saved = place->save(exported->files); !saved) return saved;
  if (!arguments.json.empty()) {
    print(export_json(query, *exported, kLayout));
  } else if (place->is_printed()) {
    for (const ExportFile& file : exported->files) print(file.text);
  }
  print_export_notes(*exported, *place, !arguments.json.empty());
  return {};
}

Result<void> rank_gemm(const Profile& profile, const RankArgs& args, const Arguments& arguments) {
  auto query = read_query(profile, args);
  if (!query) return fail(query.error());
  if (auto valid = check_combination(arguments, *query, false); !valid) return valid;

  const bool json = !arguments.json.empty();
  if (query->target || query->table_format) return run_export(arguments, *query, *query, false);
  // A ranking and an export repeat these among their own.
  if (query->config || !query->tokens.empty()) print_warnings(query->estimator.warnings);
  if (query->config) {
    return why_not(query->estimator, query->request, *query->config).map([&](const WhyNot& answer) {
      const std::vector<RankedConfig> listed = listed_beside(*query);
      print(json ? why_not_json(*query, answer, listed, kLayout) : why_not_text(*query, answer, listed));
    });
  }
  if (!query->tokens.empty()) {
    return cover_query(*query).map([&](const Cover& cover) {
      print(json ? cover_json(*query, cover, kLayout) : cover_table_text(*query, cover));
    });
  }
  return rank(query->estimator, query->request).map([&](const Ranking& ranking) {
    print(json ? ranking_json(*query, ranking, kLayout)
               : ranking_text(*query, ranking, !arguments[kExplain].empty()));
    print_warnings(ranking.warnings);
  });
}

// The options, with the layer of the model's config if there is one.
Result<AnyRankArgs> stated_layer(const Profile& profile, const AnyRankArgs& args,
                                 const Arguments& arguments) {
  if (arguments.subjects.empty()) return args;
  const auto gpu = describe_gpu(profile.device);
  if (!gpu) return fail(gpu.error());
  auto stated = input_files(arguments.subjects).and_then([&](const std::vector<InputFile>& files) {
    return with_model_layer(args, files, *gpu);
  });
  if (stated || stated.error().code != ErrorCode::unknown_format) return stated;
  return fail(ErrorCode::bad_input, "shape",
              "`rank` takes one shape, as MxNxK, or the config.json of a model with experts. Give a list of "
              "shapes to `rooftile workload`, and a profile to `rooftile diagnose`.");
}

Result<void> rank_layer(const Profile& profile, const AnyRankArgs& args, const Arguments& arguments) {
  auto query = read_moe_query(profile, args);
  if (!query) return fail(query.error());
  Query& common = query->common;
  if (auto valid = check_combination(arguments, common, !query->has_one_count); !valid) return valid;

  const bool json = !arguments.json.empty();
  // An engine finds its files by name, so they always take their own.
  if (common.target || common.table_format)
    return run_export(arguments, *query, common, engine_of(common.target) && !is_tuner(common.target));
  if (query->has_one_count && !common.config) {
    return rank_query(*query).map([&](const MoeRanking& ranking) {
      print(json ? ranking_json(*query, ranking, kLayout)
                 : ranking_text(*query, ranking, !arguments[kExplain].empty()));
      print_warnings(ranking.warnings);
    });
  }
  print_warnings(common.estimator.warnings);
  if (common.config) {
    return why_not_query(*query).map([&](const MoeWhyNot& answer) {
      const MoeRanking listed = listed_beside(*query);
      print(json ? why_not_json(*query, answer, listed, kLayout) : why_not_text(*query, answer, listed));
    });
  }
  if (asks_for_cover(*query)) {
    return cover_query(*query).map([&](const Cover& cover) {
      print(json ? cover_json(*query, cover, kLayout) : cover_table_text(*query, cover));
    });
  }
  return sweep_query(*query).map([&](const MoeSweep& sweep) {
    print(json ? sweep_json(*query, sweep, kLayout) : sweep_text(*query, sweep));
  });
}

Result<void> run_rank(AnyRankArgs& args, const Arguments& arguments) {
  const std::string subject = arguments.subject();
  if (subject.empty() && args.implied_op() == Op::gemm) {
    return fail(ErrorCode::bad_input, "shape",
                "Give a shape, such as 4096x4096x4096. For an MoE layer, give a model's config.json, or "
                "--hidden, --intermediate, --experts and --top-k.");
  }
  std::error_code ignored;
  const bool is_file = subject == "-" || subject.ends_with(".json") ||
                       (!ProblemArgs().set_shape(subject) && std::filesystem::exists(subject, ignored));
  const Op op = subject.empty() || is_file ? Op::moe : Op::gemm;
  if (args.op.value_or(op) != op) {
    return fail(ErrorCode::bad_input, "op",
                op == Op::moe
                    ? "A model's config gives an MoE layer. For its GEMMs, use `rooftile workload`."
                    : "An MoE layer has no shape. Give its sizes as options, or a model's config.json.");
  }
  if (auto valid = args.check_fields(op); !valid) return valid;
  const auto review = read_review_options(arguments, args.common.exporting.target.value.has_value());
  if (!review) return fail(review.error());
  if (op == Op::gemm) {
    if (auto valid = args.common.gemm.problem.set_shape(subject); !valid) return valid;
  }
  const auto profile = load_profile(args.common.device.source.text);
  if (!profile) return fail(profile.error());
  const auto show = [&](const Review& made) { return print_review(arguments, made); };
  if (op == Op::gemm)
    return *review ? review_gemm(*profile, args.common, **review).and_then(show)
                   : rank_gemm(*profile, args.common, arguments);
  return stated_layer(*profile, args, arguments).and_then([&](const AnyRankArgs& layer) {
    return *review ? review_layer(*profile, layer, **review).and_then(show)
                   : rank_layer(*profile, layer, arguments);
  });
}

OptionGroup output_options() {
  return {.title = "Output",
          .options = {
              json_option(),
              {kExplain, "", "Give the breakdown of every config, not just the first"},
              {&Arguments::output, "PATH", "The export's file, or a folder/ in which it takes its own name",
               "-o,--output"},
              force_option(),
          }};
}

}  // namespace

Command rank_command() {
  return {
      .name = "rank",
      .summary = "Rank the configs for a GEMM or an MoE layer, explain them, and export them",
      .subject = {.name = "MxNxK",
                  .help = "The shape: C[M,N] = A[M,K] B[K,N]. Or a model's config.json, for its MoE layer",
                  .required = false},
      .groups = options_of<AnyRankArgs>({output_options(), review_options()}),
      .examples = R"(  rooftile rank 4096x4096x4096 --device h100-sxm
  rooftile rank 64x7168x2048 --device h800 --dtype fp8 --family deepgemm
  rooftile rank 4096x4096x4096 --device l40s --why-not '128x256x64 stages=4'
  rooftile rank 512x4096x14336 --device mi300x --pin block_k=64 --top 5 --export triton
  rooftile rank 1x4096x14336 --device h100-sxm --tokens 1..4096 --max-loss 3%
  rooftile rank 1x7168x2048 --device h200 --export vllm -o configs/
  rooftile rank config.json --device h200 --tp 4 --tokens 32
  rooftile rank --device h200 --hidden 2880 --intermediate 2880 --experts 128 --top-k 4)",
      .run = with_request<AnyRankArgs, run_rank>};
}

}  // namespace rooftile::cli
