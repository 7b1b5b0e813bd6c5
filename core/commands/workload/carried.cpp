#include "core/commands/workload/carried.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>
#include <vector>

#include "core/base/lists.hpp"
#include "core/importers/models/model_folder.hpp"
#include "core/importers/shapes/merged_shapes.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {
namespace {

// No shape takes fewer.
constexpr std::size_t kLeastCarriedShapeBytes = 24;

struct CarriedFile {
  std::string name;
  std::string text;
};

Error too_much_to_carry(const std::string& what) {
  return {.code = ErrorCode::limit_exceeded,
          .field = "files",
          .message =
              fmt::format("A link holds at most 1 MiB, which is too little for {}. Send the files.", what)};
}

// A merged time does not say which of several GPUs it is from, so any that compares alike stands for it.
TimedOn gpu_of_time(const MeasuredTime& time, const WorkloadInput& input, const WorkloadQuery& query) {
  TimedOn found;
  for (const WorkloadFile& file : input.files) {
    for (const auto& [gpu, is_this] : file.timed_on) {
      if (is_this && time.comparable) return gpu;
      if (found == TimedOn{} && !is_this && time.comparable == query.same_device) found = gpu;
    }
  }
  return found;
}

Result<CarriedFile> carry_shapes(const WorkloadInput& input, const WorkloadQuery& query) {
  if (input.shapes.size() > kMaxCarriedBytes / kLeastCarriedShapeBytes)
    return fail(too_much_to_carry(count_of(std::ssize(input.shapes), "shape")));
  std::vector<GemmRecord> records;
  for (const WorkShape& shape : input.shapes) {
    GemmRecord& record = records.emplace_back(record_of(shape.problem));
    record.quantises_a = shape.problem.quantises_a;
    record.copies = shape.problem.copies;
    record.experts = shape.experts;
    record.calls = shape.calls;
    record.label = shape.label;
    record.step = input.step_names[shape.step];
    if (!shape.measured) continue;
    record.seconds = shape.measured->seconds;
    record.is_trial = shape.measured->is_trial;
    record.timed_on = gpu_of_time(*shape.measured, input, query);
    record.kernel = shape.measured->kernel;
    record.in_kernel_order = shape.measured->in_kernel_order;
  }
  std::vector<std::string> warnings;
  for (const WorkloadFile& file : input.files) {
    for (const std::string& warning : file.warnings) add_once(warnings, warning);
  }
  if (!input.skipped.empty()) {
    warnings.push_back(fmt::format("These shapes leave out {} that could not be read.",
                                   count_of(std::ssize(input.skipped), "record")));
  }
  return CarriedFile{"shapes.json", merged_shapes_json(records, warnings)};
}

// Their folders stay behind, since a path may be private.
Result<std::vector<CarriedFile>> carried_files(std::span<const InputFile> files, const WorkloadQuery& query,
                                               const WorkloadInput& input) {
  const auto models = std::ranges::count_if(input.files, &WorkloadFile::is_model);
  if (models == 0)
    return carry_shapes(input, query).map([](const CarriedFile& file) { return std::vector{file}; });

  std::vector<CarriedFile> carried;
  std::vector<InputFile> others;
  std::size_t place_of_others = 0;
  int model = 0;
  for (const WorkloadFile& read : input.files) {
    if (!read.is_model) {
      if (others.empty()) place_of_others = carried.size();
      others.push_back(files[read.place]);
      continue;
    }
    const std::string folder = models > 1 ? fmt::format("model-{}/", ++model) : "";
    carried.push_back({folder + std::string(kConfigFile), read.cut.config});
    if (!read.cut.quantisation.empty())
      carried.push_back({folder + std::string(kQuantisationFile), read.cut.quantisation});
  }
  if (others.empty()) return carried;
  // Their shapes were merged with the models', so they are read again alone.
  return read_workload(others, query)
      .and_then([&](const WorkloadInput& alone) { return carry_shapes(alone, query); })
      .map([&](CarriedFile shapes) {
        carried.insert(carried.begin() + static_cast<std::ptrdiff_t>(place_of_others), std::move(shapes));
        return carried;
      });
}

bool is_planned_alike(const WorkShape& one, const WorkShape& other) {
  const auto basis = [](const WorkShape& shape) {
    const MeasuredTime time = shape.measured.value_or(MeasuredTime{});
    return std::tuple(shape.problem, shape.calls, shape.blocks, time.seconds, time.comparable, time.kernel,
                      shape.experts ? std::optional(*shape.experts) : std::nullopt);
  };
  return basis(one) == basis(other);
}

bool reads_alike(std::span<const CarriedFile> carried, const WorkloadQuery& query,
                 const WorkloadInput& input) {
  std::vector<InputFile> files;
  for (const CarriedFile& file : carried) files.push_back(memory_file(file.name, file.text));
  const auto again = read_workload(files, query);
  const auto model_of = [](const InputStep& step) -> auto& { return *step.served.model; };
  return again && std::ranges::equal(again->shapes, input.shapes, is_planned_alike) &&
         std::ranges::equal(again->steps, input.steps, {}, model_of, model_of);
}

}  // namespace

Result<std::string> carry_workload(std::span<const InputFile> files, const WorkloadQuery& query,
                                   const WorkloadInput& input) {
  const auto carried = carried_files(files, query, input);
  if (!carried) return fail(carried.error());
  Json list = Json::array();
  for (const CarriedFile& file : *carried) list.push_back({{"name", file.name}, {"text", file.text}});
  std::string text = dump_json(list, JsonLayout::compact);
  if (text.size() > kMaxCarriedBytes)
    return fail(too_much_to_carry(input.steps.empty() ? count_of(std::ssize(input.shapes), "shape")
                                                      : "this workload"));
  if (reads_alike(*carried, query, input)) return text;
  return fail(ErrorCode::bad_input, "files",
              "A link would not give the same plan as these files do. Send the files.");
}

}  // namespace rooftile
