#include "core/commands/workload/step_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "core/base/lists.hpp"
#include "core/ops/gemm/args.hpp"

namespace rooftile {
namespace {

// The headline names no more.
constexpr std::size_t kNamedSteps = 3;
constexpr std::size_t kNamedModels = 3;

// "the H100 SXM", "8 H100 SXM GPUs"
std::string gpus_text(const ServedModel& served, const Gpu& gpu) {
  const std::int64_t gpus = served.pass.tensor_parallel * served.replicas();
  if (gpus == 1) return "the " + gpu.name;
  const std::int64_t replicas = served.replicas();
  return fmt::format("{}{} {} GPUs", replicas > 1 ? fmt::format("each of {} replicas across ", replicas) : "",
                     gpus, gpu.name);
}

// ", leaving out the vision tower"
std::string leaving_out(std::span<const std::string> names) {
  return names.empty() ? "" : ", leaving out " + join_choices(names, "and");
}

// The steps of one model.
struct ModelSteps {
  std::span<const InputStep> inputs;
  std::span<const StepReport> reports;
  std::string opening;  // Its file's name, if there are several.
};

// Calls `describe` on the first few.
template <class Describe>
std::string for_each_model(const WorkloadReport& report, Describe describe) {
  const std::span inputs = std::span(report.input.steps).first(report.steps.size());
  std::string text;
  std::int64_t models = 0;
  for (std::size_t first = 0, count = 0; first < inputs.size(); first += count) {
    const std::size_t file = inputs[first].file;
    count = std::ranges::equal_range(inputs, file, {}, &InputStep::file).size();
    if (++models > static_cast<std::int64_t>(kNamedModels)) continue;
    const std::string& name = report.input.files[file].name;
    const std::string opening = fmt::format("File {}{}{}: ", file + 1, name.empty() ? "" : ", ", name);
    text = join_sentences({text, describe(ModelSteps{inputs.subspan(first, count),
                                                     std::span(report.steps).subspan(first, count),
                                                     count < inputs.size() ? opening : ""})});
  }
  const std::int64_t rest = models - static_cast<std::int64_t>(kNamedModels);
  return rest > 0 ? fmt::format("{} The steps list {}.", text, count_of(rest, "more model")) : text;
}

// Of the step that needs most. Empty if all fit.
template <class OnGpu>
std::string out_of_memory_text(const ModelSteps& model, const Gpu& gpu, OnGpu on_gpu) {
  const auto cache_of = [&](const StepReport& step) { return on_gpu(step).memory.cache_bytes; };
  const auto largest = std::ranges::max_element(model.reports, {}, cache_of);
  const StepMemory& memory = on_gpu(*largest).memory;
  if (memory.fits()) return "";
  const InputStep& input = model.inputs[static_cast<std::size_t>(largest - model.reports.begin())];
  return fmt::format("The {} does not fit on {}. {}",
                     memory.weight_bytes > memory.usable_bytes ? "model" : step_text(input.step),
                     gpus_text(input.served, gpu), memory_answer(memory, gpu));
}

// All of a few, or else the shortest and the longest.
std::vector<std::size_t> named_steps(const ModelSteps& model) {
  std::vector<std::size_t> places(model.reports.size());
  std::iota(places.begin(), places.end(), std::size_t{0});
  if (places.size() <= kNamedSteps) return places;
  const auto [least, most] =
      std::ranges::minmax(places, {}, [&](std::size_t place) { return model.reports[place].time.seconds; });
  return {least, most};
}

// What has no time, and what has one that no timing covers.
std::string omissions_text(const ModelSteps& model) {
  std::vector<std::string> left_out;
  std::vector<std::string> approximate;
  const auto all_leave_out = [&](const std::string& name) {
    return std::ranges::all_of(model.reports, [&](const StepReport& step) {
      return is_among(name, left_out_of(step.time, *model.inputs.front().served.model));
    });
  };
  for (std::size_t place = 0; place < model.reports.size(); ++place) {
    const InputStep& input = model.inputs[place];
    const StepTime& time = model.reports[place].time;
    for (const std::string& name : left_out_of(time, *input.served.model))
      add_once(left_out,
               all_leave_out(name) ? name : fmt::format("{} in {}", name, name_of(input.step.phase)));
    for (const TimedOp& op : time.ops) {
      if (op.time && op.kind == OpKind::attention && op.is_approximate) add_once(approximate, op.name);
    }
  }
  return leaving_out(left_out) +
         (approximate.empty() ? ""
                              : fmt::format(", with {} by physics alone", join_choices(approximate, "and")));
}

std::string model_answer(const ModelSteps& model, const Gpu& gpu) {
  const std::string no_room =
      out_of_memory_text(model, gpu, [](const StepReport& step) -> auto& { return step; });
  std::vector<std::string> parts;
  for (const std::size_t place : named_steps(model)) {
    const std::string_view verb = no_room.empty() ? "takes " : "would take ";
    parts.push_back(fmt::format("a {} {}about {}", step_text(model.inputs[place].step),
                                parts.empty() ? verb : "",
                                format_duration(model.reports[place].time.seconds)));
  }
  const std::size_t rest = model.reports.size() - parts.size();
  const std::string times = fmt::format(
      "{}, {}{}{}.",
      no_room.empty() ? "On " + gpus_text(model.inputs.front().served, gpu)
                      : std::string("With the memory for it"),
      join_choices(parts, "and"), rest > 0 ? fmt::format(", with {} more steps between them", rest) : "",
      omissions_text(model));
  return model.opening + join_sentences({no_room, times});
}

std::string model_comparison(const ModelSteps& model, const Gpu& own, const Gpu& other) {
  const std::string no_room =
      out_of_memory_text(model, other, [](const StepReport& step) -> auto& { return *step.other; });
  std::vector<std::string> parts;
  std::vector<std::string> left_out;
  for (const std::size_t place : named_steps(model)) {
    const StepReport& step = model.reports[place];
    for (const std::string& name : left_out_of(step.other->time, *model.inputs[place].served.model))
      add_once(left_out, name);
    parts.push_back(
        fmt::format("{} in the {} ({} against {})", speedup_text(step.time.seconds, step.other->time.seconds),
                    step_text(model.inputs[place].step), format_duration(step.other->time.seconds),
                    format_duration(step.time.seconds)));
  }
  return model.opening +
         join_sentences({no_room, fmt::format("Against the {}, the {} {} {}{}.", own.name, other.name,
                                              no_room.empty() ? "is" : "would be", join_choices(parts, "and"),
                                              leaving_out(left_out))});
}

}  // namespace

std::string steps_answer(const WorkloadReport& report) {
  return for_each_model(report, [&](const ModelSteps& model) {
    return model_answer(model, report.query.common.estimator.gpu);
  });
}

std::string steps_comparison(const WorkloadReport& report) {
  return for_each_model(report, [&](const ModelSteps& model) {
    return model_comparison(model, report.query.common.estimator.gpu, report.query.other->estimator.gpu);
  });
}

std::string step_answer(const WorkloadReport& report, std::size_t place) {
  const InputStep& input = report.input.steps[place];
  const StepReport& step = report.steps[place];
  const Transformer& model = *input.served.model;
  const std::string_view wait =
      input.step.phase == Phase::decode ? " for each output token" : " to the first token";
  const std::vector<std::string> left_out = left_out_of(step.time, model);
  return fmt::format("The {} {} about {}{}, at {} tokens per second{}{}.",
                     report.input.step_names[input.number],
                     step.memory.fits() ? "takes" : "does not fit, and would take",
                     format_duration(step.time.seconds), model.is_encoder ? "" : wait,
                     with_commas(std::llround(static_cast<double>(input.step.tokens()) / step.time.seconds)),
                     input.served.replicas() > 1 ? " on each replica" : "", leaving_out(left_out));
}

std::string memory_answer(const StepMemory& memory, const Gpu& gpu) {
  std::string text = fmt::format(
      "Each GPU {} {} of weights{}, and has {} of its {} for them.", memory.fits() ? "holds" : "would hold",
      size_text(memory.weight_bytes),
      memory.cache_bytes > 0 ? fmt::format(" and {} of KV cache", size_text(memory.cache_bytes)) : "",
      size_text(memory.usable_bytes), size_text(gpu.dram_bytes));
  const std::string batch =
      memory.most_sequences > 0 ? count_of(*memory.most_sequences, "such sequence") : "";
  if (memory.fits()) return batch.empty() ? text : fmt::format("{} There is room for {}.", text, batch);
  if (memory.fewest_gpus) {
    return fmt::format("{} It would fit with {}{}.", text, parallel_options(*memory.fewest_gpus),
                       batch.empty() ? "" : ", or with " + batch);
  }
  return fmt::format("{} No --tp up to {} that the engines accept would fit it{}.", text, kMostFittingGpus,
                     batch.empty() ? "" : ", but there is room for " + batch);
}

std::vector<std::string> left_out_of(const StepTime& time, const Transformer& model) {
  std::vector<std::string> names;
  for (const TimedOp& op : time.ops) {
    if (!op.time) add_once(names, op.name);
  }
  for (const std::string& part : model.left_out) add_once(names, part);
  return names;
}

std::string op_shape_text(const StepOp& op) {
  if (const auto* gemm = std::get_if<Problem>(&op.work))
    return fmt::format("{} {}", work_text(*gemm), operand_types_text(*gemm));
  if (const auto* experts = std::get_if<ExpertGemm>(&op.work)) {
    const MoeLayer& layer = experts->layer;
    return fmt::format("{} on {} of {}x{} {}", count_of(layer.tokens, "token"),
                       count_of(layer.local_experts(), "expert"), layer.hidden, layer.local_intermediate(),
                       operand_types_text(layer.up()));
  }
  if (const auto* attention = std::get_if<AttentionLayer>(&op.work)) {
    return fmt::format("{}{} {}", layer_text(*attention),
                       attention->window > 0 ? fmt::format(", window {}", attention->window) : "",
                       name_of(attention->kv_dtype));
  }
  if (const auto* exchange = std::get_if<Collective>(&op.work))
    return fmt::format("{} on {} GPUs", size_text(static_cast<double>(exchange->bytes)), exchange->gpus);
  const auto* kernel = std::get_if<Elementwise>(&op.work);
  return kernel != nullptr ? size_text(kernel->read_bytes + kernel->written_bytes) : "";
}

std::string parallel_options(const ParallelSizes& sizes) {
  return fmt::format("--tp {}{}", sizes.tensor_parallel,
                     sizes.expert_parallel > 1 ? fmt::format(" --ep {}", sizes.expert_parallel) : "");
}

std::string_view kind_text(OpKind kind) {
  constexpr EnumArray<OpKind, std::string_view> kTexts{
      {"GEMMs", "experts", "attention", "communication", "elementwise", "engine"}};
  return kTexts[kind];
}

std::string speedup_text(double seconds, double other_s) {
  return other_s <= seconds ? fmt::format("{:.2f} times as fast", seconds / other_s)
                            : fmt::format("{:.2f} times as slow", other_s / seconds);
}

std::string size_text(double bytes) {
  constexpr auto kUnits = name_list("bytes", "kB", "MB", "GB", "TB", "PB");
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

std::string join_sentences(std::initializer_list<std::string> sentences) {
  std::string text;
  for (const std::string& sentence : sentences)
    text += text.empty() || sentence.empty() ? sentence : " " + sentence;
  return text;
}

}  // namespace rooftile
