#include "core/bridge/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace rooftile::bridge {
namespace {

// What all the runs say of one problem.
struct Evidence {
  std::vector<Trial> trials;
  const Run* finished = nullptr;  // A complete run that was given it: one that lost no worker, if any did.
  const Run* unfinished = nullptr;
  // The driver writes a problem's rows together, so only a file's last can be short.
  bool rows_whole = false;
};

// A kernel that was ever wrong on a shape is wrong on it.
void add_trial(std::vector<Trial>& trials, const Trial& trial) {
  const auto same = std::ranges::find(trials, trial.kernel, &Trial::kernel);
  if (same == trials.end()) {
    trials.push_back(trial);
  } else if (same->verified) {
    *same = trial;
  }
}

std::map<Group, std::vector<Evidence>> gather(std::span<const Shape> shapes, std::span<const Run> runs) {
  std::map<Group, std::vector<Evidence>> groups;
  for (const auto& [group, problems] : problems_of(shapes)) groups[group].resize(problems.size());
  for (const Run& run : runs) {
    const auto of = [&](std::int64_t index) -> Evidence& {
      return groups.at(run.group).at(static_cast<std::size_t>(index));
    };
    const bool complete = run.ending == Ending::complete;
    for (const std::int64_t index : run.problems) {
      const Run*& seen = complete ? of(index).finished : of(index).unfinished;
      if (seen == nullptr || !complete || seen->workers_lost > 0) seen = &run;
    }
    for (const Trial& trial : run.trials) {
      Evidence& evidence = of(trial.problem_idx);
      add_trial(evidence.trials, trial);
      evidence.rows_whole =
          evidence.rows_whole || complete || trial.problem_idx != run.trials.back().problem_idx;
    }
  }
  return groups;
}

std::string unsupported_reason(const Shape& shape) {
  const auto& labels = shape.labels;
  switch (shape.status) {
    case Status::unsupported_dtype:
      return find_name<Type>(labels[Label::dtype])
                 ? fmt::format("CK has no {} warp tile for this architecture.", labels[Label::dtype])
                 : fmt::format("The type {} is none of fp16, bf16, fp8 and bf8.", labels[Label::dtype]);
    case Status::unsupported_layout:
      return "transA and transB must each be N or T. Write T for C.";
    case Status::unsupported_batch:
      return "It is batched, and gemm_universal runs one GEMM.";
    case Status::unsupported_grouped:
      return "It is grouped, and gemm_universal runs one GEMM.";
    default:
      return "Its row could not be read.";
  }
}

std::string_view unattempted_reason(const Evidence& evidence) {
  if (evidence.finished != nullptr)
    return "a worker of the driver crashed or timed out, perhaps on this shape";
  if (evidence.unfinished == nullptr) return "the driver was not run on it";
  switch (evidence.unfinished->ending) {
    case Ending::timed_out:
      return "the driver timed out";
    case Ending::interrupted:
      return "the run was interrupted";
    case Ending::running:
      return "the driver is still running, or was killed";
    case Ending::cut_off:
      return "the results file is cut off or incomplete";
    default:
      return "the driver crashed";
  }
}

void judge_refusal(Judgement& judgement) {
  const Coverage& predicted = judgement.predicted;
  const bool expected = predicted.kernels == 0 || !predicted.oversize.empty();
  judgement.outcome = Outcome::never_ran;
  judgement.disagrees = !expected;
  if (expected) {
    judgement.reason = predicted.kernels == 0 ? predicted.why_not : predicted.oversize;
  } else {
    judgement.reason = fmt::format("Unexplained: CK's rules let {} kernels accept it. See the driver's log.",
                                   predicted.kernels);
  }
}

void judge_counts(Judgement& judgement) {
  const std::int64_t ran = judgement.kernels_ran;
  const std::int64_t right = judgement.kernels_verified;
  judgement.outcome = right > 0 ? Outcome::verified : Outcome::wrong;
  judgement.disagrees = judgement.settled && ran != judgement.predicted.kernels;
  if (right < ran) {
    judgement.reason = fmt::format("{} of the {} that ran did not match the reference.", ran - right,
                                   count_of(ran, "kernel"));
  } else if (judgement.disagrees) {
    judgement.reason = fmt::format("{} ran, and CK's rules predict {}.", count_of(ran, "kernel"),
                                   judgement.predicted.kernels);
  }
}

void judge_without_trials(Judgement& judgement, const Evidence& evidence) {
  // A lost worker may have been on any shape that a kernel accepts, and is likeliest on an oversize one.
  judgement.settled = evidence.finished != nullptr &&
                      (judgement.predicted.kernels == 0 || evidence.finished->workers_lost == 0);
  if (judgement.settled) {
    judge_refusal(judgement);
  } else {
    judgement.reason = fmt::format("{}{}.", kNotAttempted, unattempted_reason(evidence));
  }
}

void judge_trials(Judgement& judgement, const Evidence& evidence) {
  judgement.trials = evidence.trials;
  std::ranges::sort(judgement.trials, {}, [](const Trial& trial) {
    return std::tuple<bool, double, const std::string&>(!trial.verified, -trial.tflops, trial.kernel);
  });
  judgement.kernels_ran = std::ssize(judgement.trials);
  judgement.kernels_verified = std::ranges::count(judgement.trials, true, &Trial::verified);
  judgement.settled = evidence.rows_whole;
  judge_counts(judgement);
}

void judge_summary(Judgement& judgement, const Summary& summary) {
  if (!summary.attempted) {
    judgement.reason = summary.reason;
    return;
  }
  judgement.settled = true;
  judgement.kernels_ran = summary.kernels_ran;
  judgement.kernels_verified = summary.kernels_verified;
  if (summary.best) judgement.trials = {*summary.best};
  (summary.kernels_ran == 0 ? judge_refusal : judge_counts)(judgement);
}

int urgency(const Judgement& judgement) {
  if (judgement.outcome == Outcome::wrong) return 0;
  if (judgement.kernels_verified < judgement.kernels_ran) return 1;
  if (!judgement.disagrees) return 4;
  // Whether any kernel runs matters more than how many do.
  return judgement.kernels_ran == 0 || judgement.predicted.kernels == 0 ? 2 : 3;
}

// `judge_runnable` gets the judgement of each runnable shape, with its prediction.
template <class Judge>
std::vector<Judgement> judge_each(std::span<const Shape> shapes, Judge judge_runnable) {
  std::vector<Judgement> judgements;
  judgements.reserve(shapes.size());
  for (const Shape& shape : shapes) {
    Judgement& judgement = judgements.emplace_back(Judgement{.shape = judgements.size()});
    if (!shape.runnable()) {
      judgement.outcome = Outcome::unsupported;
      judgement.settled = true;
      judgement.reason = unsupported_reason(shape);
      continue;
    }
    judgement.predicted = predict_coverage(shape.group, shape.sizes);
    judge_runnable(judgement);
  }
  std::ranges::stable_sort(judgements, {}, urgency);
  return judgements;
}

}  // namespace

Problems problems_of(std::span<const Shape> shapes) {
  Problems problems;
  for (const Shape& shape : shapes) {
    if (!shape.runnable()) continue;
    std::vector<Sizes>& group = problems[shape.group];
    const auto index = static_cast<std::size_t>(shape.problem_idx);
    group.resize(std::max(group.size(), index + 1));
    group[index] = shape.sizes;
  }
  return problems;
}

std::vector<Judgement> judge(std::span<const Shape> shapes, std::span<const Run> runs) {
  const auto groups = gather(shapes, runs);
  return judge_each(shapes, [&](Judgement& judgement) {
    const Shape& shape = shapes[judgement.shape];
    const Evidence& evidence = groups.at(shape.group).at(static_cast<std::size_t>(shape.problem_idx));
    (evidence.trials.empty() ? judge_without_trials : judge_trials)(judgement, evidence);
  });
}

std::vector<Judgement> judge_summaries(std::span<const Shape> shapes, std::span<const Summary> summaries) {
  return judge_each(shapes,
                    [&](Judgement& judgement) { judge_summary(judgement, summaries[judgement.shape]); });
}

Acceptance acceptance_of(const Judgement& judgement) {
  if (judgement.outcome == Outcome::unsupported) return Acceptance::unsupported;
  if (judgement.predicted.kernels == 0) return Acceptance::no_kernel;
  return judgement.predicted.kernels == kKernels ? Acceptance::all_kernels : Acceptance::some_kernels;
}

void Tally::add(const Judgement& judgement) {
  ++shapes;
  ++outcomes[judgement.outcome];
  ++predicted[acceptance_of(judgement)];
  if (judgement.disagrees) ++disagreements;
  if (urgency(judgement) == 1) ++partly_wrong;
  if (judgement.predicted.kernels > 0 && !judgement.predicted.oversize.empty()) ++oversize;
}

}  // namespace rooftile::bridge
