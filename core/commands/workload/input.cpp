#include "core/commands/workload/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "core/base/escapes.hpp"
#include "core/commands/workload/model_notes.hpp"
#include "core/device/catalogue.hpp"
#include "core/diagnose/match_gpu.hpp"
#include "core/importers/models/model_folder.hpp"
#include "core/io/numbers.hpp"
#include "core/io/table.hpp"
#include "core/ops/engines.hpp"

namespace rooftile {
namespace {

// A million rows of this many calls still add up in 64 bits.
constexpr std::int64_t kMaxCalls = 1'000'000'000'000;
constexpr std::size_t kLongestText = 1024;

// An architecture alone names no GPU: gfx942 is an MI300X, an MI300A or an MI325X.
bool names_gpu(const TimedOn& timed, const Gpu& gpu) {
  if (timed.sms && *timed.sms != gpu.sms) return false;
  const std::string name = fold_name(timed.name.empty() ? timed.arch : timed.name);
  if (name.empty()) return false;
  if (name == fold_name(gpu.id) || name == fold_name(gpu.name) || name == fold_name(gpu.driver_name))
    return true;
  if (timed.name.empty()) return false;
  const auto matches =
      matching_profiles(builtin_catalogue(), {.name = timed.name, .arch = timed.arch, .sms = timed.sms});
  return matches.size() == 1 && matches.front()->device.id == gpu.id;
}

std::string source_text(const TimedOn& timed, const Gpu& gpu) {
  if (!timed.name.empty())
    return fmt::format("are from {}, which is not known to be the {}", quote(timed.name), gpu.name);
  if (timed.arch.empty()) return "name no GPU";
  return fmt::format(
      "name only the architecture {}, which {}", quote(timed.arch),
      timed.arch == gpu.arch.name ? "several GPUs share" : fmt::format("is not the {}'s", gpu.name));
}

std::string passed_over_text(std::span<const InputFile* const> files) {
  constexpr std::size_t kListed = 8;
  std::vector<std::string> names;
  for (const InputFile* file : files.first(std::min(kListed, files.size())))
    names.push_back(file->name.empty() ? "a text" : escape_control_chars(file->name, true));
  if (files.size() > kListed) names.push_back(fmt::format("{} more", files.size() - kListed));
  return fmt::format("Passed over {} with no GEMM shapes to add: {}.", count_of(std::ssize(files), "file"),
                     join_choices(names, "and"));
}

std::shared_ptr<const ExpertGemm> with_types(ExpertGemm experts, const Problem& problem, int copies) {
  experts.layer.dtype = problem.dtype;
  experts.layer.b_dtype = problem.b_dtype;
  experts.layer.scales = problem.scales;
  experts.layer.copies = copies;
  return std::make_shared<const ExpertGemm>(experts);
}

class WorkloadReader {
 public:
  WorkloadReader(const WorkloadQuery& query, const ModelFolders& folders)
      : query_(&query), folders_(&folders) {}

  [[nodiscard]] bool has_model() const { return has_model_; }

  void pass_over(const InputFile& file) {
    if (!quantisations_.contains(&file)) passed_over_.push_back(&file);
  }

  Result<void> read(std::span<const InputFile> files, std::size_t place) {
    const InputFile& file = files[place];
    const bool several = files.size() > 1;
    input_.files.push_back({.name = file.name, .place = place});
    tally_ = {};
    ShapeOptions options = query_->shapes;
    options.quantisation = folders_->quantisation_of(file);
    const auto imported = file.open_text().and_then([&](TextSource source) {
      return import_shapes(source, options, [&](std::int64_t line, const Result<GemmRecord>& record) {
        return take(line, record);
      });
    });
    WorkloadFile& kept = input_.files.back();
    if (!imported && imported.error().code == ErrorCode::unknown_format &&
        kept.rows_read + kept.rows_skipped == 0) {
      // No model comes with a table or a log, so the user meant this one to be read.
      const auto has_ending = [&](std::string_view ending) { return file.name.ends_with(ending); };
      if (!file.in_folder && std::ranges::any_of(name_list(".csv", ".tsv", ".log", ".yaml"), has_ending))
        return fail(file.blame(imported.error()));
      input_.files.pop_back();
      pass_over(file);
      std::optional<Error>& first = file.in_folder ? first_refusal_ : first_named_refusal_;
      if (!first) first = file.blame(imported.error());
      return {};
    }
    if (!imported) return fail(file.blame(imported.error()));
    kept.format = imported->format;
    kept.warnings = imported->warnings;
    kept.cut = imported->cut;
    kept.is_model = imported->model != nullptr;
    has_model_ = has_model_ || kept.is_model;
    if (kept.is_model) quantisations_.insert(options.quantisation);
    const auto add = [&](const std::vector<std::string>& sentences, std::vector<std::string>& list) {
      for (const std::string& sentence : sentences)
        list.push_back(several ? file.blame({.message = sentence}).message : sentence);
    };
    add(imported->notes, input_.notes);
    add(file_notes(kept), input_.notes);
    add(imported->warnings, input_.warnings);
    if (imported->model) {
      ServedModel served{imported->model, pass_of(*imported->model, options), options.copies};
      served.pass.kv_dtype = query_->kv_dtype;
      const std::vector<Step> steps = steps_of(query_->traffic, *served.model);
      for (const Step& step : steps) {
        if (const auto taken = take_step(served, step); !taken) return fail(file.blame(taken.error()));
      }
      add(model_notes(served, steps, *query_), input_.notes);
      add(model_warnings(served, steps, *query_), input_.warnings);
    }
    if (tally_.unread_times > 0) {
      add({fmt::format("{} kept without a time, since it is not a plain number. The first is {}.",
                       count_of(tally_.unread_times, "record"), tally_.first_unread_time)},
          input_.warnings);
    }
    return {};
  }

  Result<WorkloadInput> finish() && {
    // A file that the user names must be read, unless it may have come along with a model's config.
    if (first_named_refusal_ && !has_model_) return fail(*first_named_refusal_);
    input_.shapes = std::move(merger_).finish();
    if (input_.shapes.empty()) return fail(nothing_read());
    if (!passed_over_.empty()) input_.warnings.push_back(passed_over_text(passed_over_));
    const ShapeOptions& options = query_->shapes;
    if (!has_model_ && (query_->traffic != Traffic{} || query_->kv_dtype || options.tensor_parallel > 1 ||
                        options.expert_parallel > 1 || options.unfused))
      input_.warnings.emplace_back(
          "Batches, tokens, parallelism and fusing apply to a model's config.json, and change nothing here.");
    name_steps_by_file();
    if (std::ranges::any_of(input_.shapes, [](const WorkShape& shape) {
          return shape.measured && shape.measured->is_trial && shape.measured->calls > 1;
        }))
      input_.notes.emplace_back(
          "Where a tuner tried several kernels on a shape, each try counts as a call, and the fastest gives "
          "the measured time.");
    return std::move(input_);
  }

 private:
  // Of the file that is being read.
  struct Tally {
    std::int64_t untyped = 0;
    std::int64_t unlaid = 0;
    std::int64_t unread_times = 0;
    std::string first_unread_time;
    std::map<std::string, std::size_t> steps;  // Their numbers.
  };

  [[nodiscard]] RecordDefaults defaults() const {
    const Problem& usual = query_->common.request.problem;
    return {.dtype = query_->shapes.dtype.value_or(type_name(usual.dtype)),
            .layout = usual.layout,
            .half = query_->shapes.support.bf16 ? DType::bf16 : DType::fp16};
  }

  [[nodiscard]] Result<void> check_room(std::int64_t rows) const {
    if (input_.rows_read + std::ssize(input_.skipped) + rows <= kMaxRows) return {};
    return fail(ErrorCode::limit_exceeded, "files",
                fmt::format("The workload is over the limit of {} rows. Split it, or merge repeated rows "
                            "into a column of calls.",
                            with_commas(kMaxRows)));
  }

  // A step of that name in this file.
  std::size_t number_of_step(const std::string& name) {
    if (name.empty()) return 0;
    const auto [known, is_new] = tally_.steps.try_emplace(name, input_.step_names.size());
    if (is_new) {
      input_.step_names.push_back(name);
      step_files_.push_back(input_.files.size() - 1);
    }
    return known->second;
  }

  void name_steps_by_file() {
    if (step_files_.empty() || step_files_.front() == step_files_.back()) return;
    for (std::size_t i = 0; i < step_files_.size(); ++i)
      input_.step_names[i + 1] += fmt::format(" (file {})", step_files_[i] + 1);
  }

  Result<void> take_step(const ServedModel& served, const Step& step) {
    const std::string name = step_text(step);
    if (tally_.steps.contains(name)) return {};
    const auto layers = step_layers(served, step);
    if (!layers) return fail(layers.error());
    if (auto room = check_room(std::ssize(*layers)); !room) return room;
    const auto others = query_->other ? step_layers(served_on_other(served, *query_), step) : layers;
    if (!others) return fail(others.error());
    const std::size_t file = input_.files.size() - 1;
    const std::size_t number = number_of_step(name);
    input_.steps.push_back({.file = file, .number = number, .served = served, .step = step});
    for (std::size_t i = 0; i < layers->size(); ++i) {
      const LinearLayer& layer = (*layers)[i];
      ++input_.files.back().rows_read;
      ++input_.rows_read;
      input_.calls += layer.calls;
      const std::size_t place = merger_.add(
          {.problem = layer.problem,
           .calls = layer.calls,
           .label = layer.name,
           .blocks = {layer.blocks},
           .experts = layer.experts ? std::make_shared<const ExpertGemm>(*layer.experts) : nullptr,
           .step = number,
           .file = file});
      if (query_->other) input_.on_other_gpu.try_emplace(place, (*others)[i]);
    }
    return {};
  }

  Result<void> take(std::int64_t line, const Result<GemmRecord>& record) {
    if (auto room = check_room(1); !room) return room;
    auto problem = record.and_then([&](const GemmRecord& given) { return problem_of(given, defaults()); });
    if (problem && (record->calls < 1 || record->calls > kMaxCalls))
      problem =
          fail(ErrorCode::bad_input, "calls",
               fmt::format("calls is {}, but must be from 1 to {}.", record->calls, with_commas(kMaxCalls)));
    std::shared_ptr<const ExpertGemm> experts;
    if (problem && record->experts) {
      experts = with_types(*record->experts, *problem, record->copies.value_or(query_->shapes.copies));
      problem = validate(experts->layer).map([&] { return problem_of(*experts, problem->out_dtype); });
    }
    WorkloadFile& file = input_.files.back();
    const std::size_t place = input_.files.size() - 1;
    if (!problem) {
      ++file.rows_skipped;
      input_.skipped.push_back({.file = place, .line = line, .reason = problem.error().message});
      return {};
    }
    const ShapeOptions& options = query_->shapes;
    if (!record->quantises_a && !experts)
      problem->quantises_a = bits_of(problem->dtype) < 16 && options.quantises_a.value_or(false);
    if (!record->copies) problem->copies = options.copies;
    ++file.rows_read;
    ++input_.rows_read;
    input_.calls += record->calls;
    file.rows_swapped += record->column_major ? 1 : 0;
    tally_.untyped += record->a_type.empty() ? 1 : 0;
    tally_.unlaid += record->trans_a.empty() ? 1 : 0;
    if (!record->unread_time.empty() && tally_.unread_times++ == 0)
      tally_.first_unread_time = fmt::format("{}, on line {}", quote(record->unread_time), line);
    merger_.add({.problem = *problem,
                 .calls = record->calls,
                 .measured = time_of(*record),
                 .label = record->label.substr(0, kLongestText),
                 .blocks = record->blocks ? std::vector{*record->blocks} : std::vector<WeightBlocks>{},
                 .experts = std::move(experts),
                 .step = number_of_step(record->step.substr(0, kLongestText)),
                 .file = place,
                 .line = line});
    return {};
  }

  std::optional<MeasuredTime> time_of(const GemmRecord& record) {
    if (!record.seconds) return std::nullopt;
    const auto [source, is_new] = input_.files.back().timed_on.try_emplace(record.timed_on);
    if (is_new) source->second = names_gpu(record.timed_on, query_->common.estimator.gpu);
    return MeasuredTime{.seconds = *record.seconds,
                        .calls = record.calls,
                        .is_trial = record.is_trial,
                        .comparable = source->second || query_->same_device,
                        .kernel = record.kernel.substr(0, kLongestText),
                        .in_kernel_order = record.in_kernel_order};
  }

  [[nodiscard]] std::vector<std::string> file_notes(const WorkloadFile& file) const {
    const Problem& usual = query_->common.request.problem;
    const Gpu& gpu = query_->common.estimator.gpu;
    std::vector<std::string> notes;
    if (file.rows_swapped > 0) {
      notes.push_back(fmt::format(
          "{} converted to row-major: m and n were swapped, and TN, NN, NT and TT became rc, rr, cr and cc.",
          count_of(file.rows_swapped, "column-major record")));
    }
    if (tally_.untyped > 0)
      notes.push_back(fmt::format("{} with no type, taken as {}.", count_of(tally_.untyped, "record"),
                                  name_of(defaults().dtype)));
    if (tally_.unlaid > 0) {
      notes.push_back(fmt::format("{} with no layout, taken as {}{}.", count_of(tally_.unlaid, "record"),
                                  name_of(usual.layout),
                                  file.rows_swapped == 0 ? ", with m as the rows of a row-major C" : ""));
    }
    const auto foreign =
        std::ranges::find_if(file.timed_on, [](const auto& source) { return !source.second; });
    if (foreign != file.timed_on.end()) {
      notes.push_back(fmt::format(
          "The measured times {}. {}", source_text(foreign->first, gpu),
          query_->same_device ? "They are compared with predictions because you say that it is the same GPU."
                              : "They are not compared with predictions unless you say that it is the same "
                                "GPU (--same-device)."));
    }
    return notes;
  }

  [[nodiscard]] Error nothing_read() const {
    if (first_refusal_ && input_.skipped.empty()) return *first_refusal_;
    if (input_.skipped.empty())
      return {.field = "files",
              .message = "Give a file of shapes: a table, a log, a trace or a model's config.json."};
    constexpr std::size_t kListed = 5;
    std::string message =
        fmt::format("No GEMM could be read: {} skipped.", count_of(std::ssize(input_.skipped), "record"));
    for (const SkippedRecord& record :
         std::span(input_.skipped).first(std::min(kListed, input_.skipped.size()))) {
      const std::string& name = input_.files[record.file].name;
      message +=
          fmt::format(" {}{} {}: {}", name, name.empty() ? "Line" : ", line", record.line, record.reason);
    }
    return {.field = "files", .message = message};
  }

  const WorkloadQuery* query_;
  const ModelFolders* folders_;
  WorkloadInput input_;
  ShapeMerger merger_;
  Tally tally_;
  std::vector<std::size_t> step_files_;  // From the first step on.
  bool has_model_ = false;
  std::set<const InputFile*> quantisations_;  // Those that were read with a config.
  std::vector<const InputFile*> passed_over_;
  std::optional<Error> first_refusal_;  // Of a folder's files.
  std::optional<Error> first_named_refusal_;
};

}  // namespace

ServedModel served_on_other(ServedModel served, const WorkloadQuery& query) {
  served.pass.support = type_support(query.other->estimator.gpu);
  return served;
}

Result<WorkloadInput> read_workload(std::span<const InputFile> files, const WorkloadQuery& query) {
  const ModelFolders folders(files);
  WorkloadReader reader(query, folders);
  // A model's other files come last, and are read only if no model is among the rest.
  for (const bool companions : {false, true}) {
    for (std::size_t place = 0; place < files.size(); ++place) {
      const InputFile& file = files[place];
      if (folders.is_companion(file) != companions) continue;
      if (companions && reader.has_model()) {
        reader.pass_over(file);
      } else if (const auto read = reader.read(files, place); !read) {
        return fail(read.error());
      }
    }
  }
  return std::move(reader).finish();
}

}  // namespace rooftile
