#include "core/commands/workload/rank_question.hpp"

#include <utility>

#include "core/commands/rank/moe_request.hpp"
#include "core/device/catalogue.hpp"
#include "core/ops/moe/checkpoint_text.hpp"

namespace rooftile {
namespace {

template <class Args>
RankQuestion question_of(std::string_view command, Args args, std::string command_line) {
  RankQuestion question{.request = {{"command", std::string(command)}},
                        .command_line = std::move(command_line)};
  for (const RequestField& field : fields_of(args).rows) {
    const std::string_view text = field.stated_text();
    if (text.empty() || (field.name == "device" && !find_profile(builtin_catalogue(), text))) continue;
    question.request[std::string(field.name)] = text;
  }
  return question;
}

}  // namespace

RankQuestion rank_question(const WorkloadReport& report, const Problem& problem, Family family) {
  RankArgs args = family == report.family()
                      ? report.args.ranking_of(problem_args(problem))
                      : RankArgs{.device = report.args.device, .gemm = {.problem = problem_args(problem)}};
  if (family != Family::triton) args.exporting.names = {};
  if (args.gemm.kernel.family_for(report.query.common.estimator.gpu, problem) != family)
    args.gemm.kernel.family = make_arg(family);
  return question_of("rank", args, rank_command_line(args));
}

RankQuestion rank_question(const WorkloadReport& report, const ExpertGemm& experts, Family family) {
  const MoeLayer& layer = experts.layer;
  AnyRankArgs args{.common = {.device = report.args.device, .gemm = {.problem = type_args(layer)}},
                   .layer = moe_args(layer)};
  args.common.tokens.text = std::to_string(layer.tokens);
  args.checkpoint.text = checkpoint_text(experts.checkpoint);
  if (family != Family::triton) {
    args.common.gemm.kernel.family = make_arg(family);
  } else if (family == report.family()) {
    args.common.gemm.kernel.triton_release = report.args.kernel.triton_release;
    args.common.candidates.pins = report.args.candidates.pins;
  }
  return question_of("moe_rank", args, "rooftile rank" + option_words(args));
}

}  // namespace rooftile
