#include "core/importers/profilers/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "core/importers/profilers/detect.hpp"
#include "core/importers/profilers/rows.hpp"
#include "core/importers/recognise.hpp"
#include "core/io/json_tree.hpp"

namespace rooftile {
namespace {

// The `field` of the error for a file that no profiler wrote.
constexpr std::string_view kForeignFile = "file";

std::string looks_like(std::string_view opening) {
  constexpr EnumArray<FileKind, std::string_view> kAdvice{{
      "This looks like a device profile. Give it with --device.",
      "This looks like a table of GEMM timings. Give it to `rooftile evaluate`.",
      "",
      "This looks like a list or log of GEMMs. Give it to `rooftile workload`.",
      "This looks like a bridge sweep's file. Give it to `rooftile bridge`.",
      "This looks like a network's layers. Give it to `rooftile bands`.",
  }};
  for (const FileKind kind : recognise_kinds(opening)) {
    if (!kAdvice[kind].empty()) return std::string(kAdvice[kind]);
  }
  if (std::string why = why_not_json(opening); !why.empty()) return why;
  opening = trim(opening);
  return fmt::format(
      "{}. Give the output of Nsight Compute, Nsight Systems, rocprof, rocprof-compute or PyTorch's "
      "profiler, or a metrics.json.",
      opening.empty()
          ? "The file is empty"
          : fmt::format("No profiler's table is in it; it opens with {}", quote(take_line(opening))));
}

Result<Imported> import_or_advise(TextSource source, const Profile* device) {
  const std::string opening(source.opening());
  auto imported = import_file(source, device);
  if (!imported) return fail(imported.error());
  if (std::optional<Imported>& content = *imported) return *std::move(content);
  return fail(ErrorCode::unknown_format, std::string(kForeignFile), looks_like(opening));
}

template <class Content>
struct FromFile {
  const InputFile* file;
  Content content;
};

// With its last slash; empty for a bare name.
std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

// A file of a folder that cannot be recognised is passed over as one of another kind. Under a name that a
// profiler gives to its results, it is damaged, and the user must hear of it.
Error fault_of(const InputFile& file, Error error) {
  const auto is_in_name = [&](std::string_view ending) {
    return file.name.find(ending, folder_of(file.name).size()) != std::string::npos;
  };
  constexpr auto kResults =
      name_list("pmc_perf.csv", "sysinfo.csv", "roofline.csv", "agent_info.csv", "counter_collection.csv",
                "kernel_trace.csv", "kernel_stats.csv", "kern_sum.csv", "gpu_trace.csv", ".pt.trace.json");
  if (file.in_folder && error.code == ErrorCode::unknown_format && std::ranges::any_of(kResults, is_in_name))
    error.code = ErrorCode::bad_input;
  return error;
}

// `workload` is a rocprof-compute workload's sysinfo.csv, or null.
bool lies_in(const InputFile* workload, const InputFile& file) {
  return workload != nullptr && file.name.starts_with(folder_of(workload->name));
}

// Another vendor's file that happens to lie beside a workload is no part of it.
bool is_foreign(const Capture& capture) {
  return capture.profiler != Profiler::rocprof && capture.profiler != Profiler::rocprofv3 &&
         capture.profiler != Profiler::rocprof_compute;
}

bool share_a_kernel(const AmdDispatches& one, const AmdDispatches& other) {
  const std::set<std::string_view> names(one.names.begin(), one.names.end());
  return std::ranges::any_of(other.names, [&](const std::string& name) { return names.contains(name); });
}

class RunImporter {
 public:
  void add(const InputFile& file, const Profile* device) {
    // Statistics of a program's own ranges differ from those of its kernels in nothing but their name.
    if (file.in_folder && file.name.ends_with("marker_api_stats.csv")) return;
    auto imported = file.open_text().and_then(
        [&](TextSource source) { return import_or_advise(std::move(source), device); });
    if (!imported) {
      refused_.push_back({&file, fault_of(file, imported.error())});
    } else if (auto* capture = std::get_if<Capture>(&*imported)) {
      captures_.push_back({&file, std::move(*capture)});
    } else if (auto* table = std::get_if<AmdDispatches>(&*imported)) {
      if (!table->agents.empty())
        add_description(file, {.kind = AmdDescription::Kind::agents, .systems = std::move(table->agents)});
      tables_.push_back({&file, std::move(*table)});
    } else {
      add_description(file, std::get<AmdDescription>(std::move(*imported)));
    }
  }

  Result<std::vector<Capture>> finish(const Profile* device) && {
    join_passes();
    std::set<const InputFile*> workloads;
    for (const auto& table : tables_) workloads.insert(workload_of(*table.file));
    std::erase_if(captures_, [&](const auto& other) {
      const InputFile* workload = workload_of(*other.file);
      return workloads.contains(workload) && lies_in(workload, *other.file) && !is_foreign(other.content);
    });
    for (auto& [file, capture] : captures_) describe_gpus(*file, capture);
    for (const auto& [file, table] : tables_)
      captures_.push_back({file, capture_of_dispatches(table, descriptions_of(*file), device)});
    if (const auto fault = first_fault()) return fail(*fault);

    std::ranges::stable_sort(captures_, std::less{}, &FromFile<Capture>::file);
    std::vector<Capture> captures;
    for (auto& [file, capture] : captures_) {
      capture.source = file->name;
      captures.push_back(std::move(capture));
    }
    for (const auto& [file, error] : refused_) {
      const bool is_expected = file->in_folder && error.code == ErrorCode::unknown_format;
      if (!is_expected) captures.front().warnings.push_back("Left out " + file->blame(error).message);
    }
    return captures;
  }

 private:
  void add_description(const InputFile& file, AmdDescription description) {
    by_folder_.try_emplace({description.kind, folder_of(file.name)}, descriptions_.size());
    if (!file.in_folder) first_loose_.try_emplace(description.kind, descriptions_.size());
    own_.try_emplace({description.kind, &file}, descriptions_.size());
    descriptions_.push_back({&file, std::move(description)});
  }

  // A description holds for its folder and those under it. Files that are named one by one share theirs, if
  // no nearer one is given.
  [[nodiscard]] const FromFile<AmdDescription>* describing(const InputFile& file,
                                                           AmdDescription::Kind kind) const {
    if (const auto own = own_.find({kind, &file}); own != own_.end()) return &descriptions_[own->second];
    for (std::string_view folder = folder_of(file.name);;
         folder = folder_of(folder.substr(0, folder.size() - 1))) {
      if (const auto near = by_folder_.find({kind, folder}); near != by_folder_.end())
        return &descriptions_[near->second];
      if (folder.empty()) break;
    }
    const auto loose = first_loose_.find(kind);
    const bool shares = !file.in_folder && tables_.size() <= 1 && loose != first_loose_.end();
    return shares ? &descriptions_[loose->second] : nullptr;
  }

  [[nodiscard]] std::vector<const AmdDescription*> descriptions_of(const InputFile& file) const {
    using enum AmdDescription::Kind;
    std::vector<const AmdDescription*> found;
    for (const auto kind : {agents, sysinfo, roofline}) {
      if (const auto* description = describing(file, kind)) found.push_back(&description->content);
    }
    return found;
  }

  // The sysinfo.csv of the rocprof-compute workload that the file is part of, or null.
  [[nodiscard]] const InputFile* workload_of(const InputFile& file) const {
    const auto* description = describing(file, AmdDescription::Kind::sysinfo);
    return description == nullptr ? nullptr : description->file;
  }

  // The fullest table comes first, and takes in the others. Every table of a workload lists its dispatches
  // again.
  void join_passes() {
    std::ranges::stable_sort(tables_, std::greater{}, [](const auto& table) {
      return std::pair(table.content.kind == CaptureKind::counters,
                       table.content.dispatches.front().counts.size());
    });
    std::vector<FromFile<AmdDispatches>> runs;
    std::map<const InputFile*, std::vector<std::size_t>> takers;  // Places in `runs`, by workload.
    for (auto& table : tables_) {
      const InputFile* workload = workload_of(*table.file);
      const bool is_same_run = lies_in(workload, *table.file);
      const auto takes_it = [&](std::size_t place) {
        AmdDispatches& run = runs[place].content;
        // One that lists other launches of the same kernels is a pass that the workload has set aside.
        return join_pass(run, table.content, is_same_run) ||
               (is_same_run && share_a_kernel(run, table.content));
      };
      if (std::ranges::any_of(takers[workload], takes_it)) continue;
      if (workload != nullptr) table.content.profiler = Profiler::rocprof_compute;
      if (workload != nullptr || table.content.kind == CaptureKind::counters)
        takers[workload].push_back(runs.size());
      runs.push_back(std::move(table));
    }
    tables_ = std::move(runs);
  }

  // Statistics say nothing of their GPU.
  void describe_gpus(const InputFile& file, Capture& capture) const {
    const auto descriptions = descriptions_of(file);
    for (CapturedGpu& gpu : capture.gpus) {
      if (gpu.vendor == Vendor::amd && gpu.name.empty() && gpu.arch.empty() && !descriptions.empty())
        gpu = amd_peaks(system_of(gpu.key, descriptions), {}, nullptr).gpu;
    }
  }

  // A file that the user names must be read, unless it is a run's by-product that came along with the rest.
  [[nodiscard]] std::optional<Error> first_fault() const {
    for (const auto& [file, error] : refused_) {
      const bool is_by_product = error.code == ErrorCode::unknown_format &&
                                 (error.field != kForeignFile || workload_of(*file) != nullptr);
      if (!file->in_folder && (!is_by_product || captures_.empty())) return refusal(*file, error);
    }
    if (!captures_.empty()) return std::nullopt;
    for (const auto& [file, error] : refused_) {
      if (error.field != kForeignFile && error.message.find('`') != std::string::npos)
        return refusal(*file, error);
    }
    for (const auto& [file, error] : refused_) {
      if (error.code != ErrorCode::unknown_format) return refusal(*file, error);
    }
    if (descriptions_.empty()) {
      return Error{
          .code = ErrorCode::unknown_format,
          .message =
              "No profiler's output is among the files. Give a CSV, text or JSON file that one wrote."};
    }
    return descriptions_.front().file->blame(
        {.code = ErrorCode::unknown_format,
         .message =
             "This describes an AMD GPU, and no kernels. Give it with the pmc_perf.csv or kernel_trace.csv "
             "of its run, or give their folder."});
  }

  static Error refusal(const InputFile& file, Error error) {
    error.field.clear();
    return file.blame(std::move(error));
  }

  std::vector<FromFile<Capture>> captures_;
  std::vector<FromFile<AmdDispatches>> tables_;
  std::vector<FromFile<AmdDescription>> descriptions_;
  std::vector<FromFile<Error>> refused_;
  // Places in `descriptions_`.
  std::map<std::pair<AmdDescription::Kind, std::string_view>, std::size_t> by_folder_;
  std::map<std::pair<AmdDescription::Kind, const InputFile*>, std::size_t> own_;
  std::map<AmdDescription::Kind, std::size_t> first_loose_;
};

}  // namespace

Result<std::vector<Capture>> import_captures(std::span<const InputFile> files, const Profile* device) {
  RunImporter importer;
  for (const InputFile& file : files) importer.add(file, device);
  return std::move(importer).finish(device);
}

}  // namespace rooftile
