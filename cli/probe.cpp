// rooftile probe
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <system_error>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/output_files.hpp"
#include "cli/probe_targets.hpp"
#include "cli/profile_output.hpp"
#include "cli/progress.hpp"
#include "cli/stop_requests.hpp"
#include "cli/upload.hpp"
#include "core/base/escapes.hpp"
#include "core/device/catalogue.hpp"
#include "core/device/profile_json.hpp"
#include "core/io/numbers.hpp"
#include "native-probe/cache.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;

constexpr Flag kBackend{"--backend"};
constexpr Flag kDevices{"--devices"};
constexpr Flag kProbes{"--probes"};
constexpr Flag kList{"--list"};
constexpr Flag kListProbes{"--list-probes"};
constexpr Flag kQuick{"--quick"};
constexpr Flag kRefresh{"--refresh"};
constexpr Flag kDeadline{"--deadline"};
constexpr Flag kUpload{"--upload"};

Result<probe::ProbeOptions> read_options(const Arguments& arguments) {
  const auto selection = probe::ProbeSelection::parse(arguments[kProbes]);
  if (!selection) return fail(selection.error());
  probe::ProbeOptions options{.selection = *selection,
                              .quick = !arguments[kQuick].empty(),
                              .refresh = !arguments[kRefresh].empty(),
                              .cache_folder = probe::default_cache_folder(),
                              .interrupted = StopRequests::any};
  options.on_progress = [](std::size_t done, std::size_t total, const Measurement& next) {
    show_progress(fmt::format("[{}/{}] {}", done + 1, total, probe::experiment_name(next)));
  };
  options.on_warning = [](const std::string& sentence) {
    show_progress("");
    print_note("warning: " + sentence);
  };
  if (const std::string text = arguments[kDeadline]; !text.empty()) {
    options.deadline_s = parse_real(text, "deadline").value_or(0);
    if (!std::isfinite(options.deadline_s) || options.deadline_s <= 0) {
      return fail(ErrorCode::bad_input, "deadline",
                  fmt::format("The deadline is {}. Give a positive number of seconds.", quote(text)));
    }
  }
  return options;
}

// Where a run's results go.
struct Destinations {
  bool prints_profile = false;
  bool saves = false;
  bool prints_report = false;  // Else the report goes to standard error.
  std::string file;            // Empty for a name of the device's own.
  std::string url;
  bool several = false;
  bool force = false;

  // "card.json" gives "card-1.json" for device 1 of several.
  [[nodiscard]] fs::path file_of(const probe::ProbeTarget& target) const {
    fs::path path = file;
    if (!several || file.empty()) return path;
    return path.replace_filename(
        fmt::format("{}-{}{}", path.stem().string(), target.index, path.extension().string()));
  }
};

// A profile always goes somewhere: to a file, unless a script is there to read it.
Destinations destinations_of(const Arguments& arguments, bool several) {
  const bool asked = !arguments.json.empty() || arguments.output == "-";
  const bool terminal = isatty(STDOUT_FILENO) != 0;
  Destinations to{.file = arguments.output == "-" ? "" : arguments.output,
                  .url = arguments[kUpload],
                  .several = several,
                  .force = is_forced(arguments)};
  to.saves = !to.file.empty() || !to.url.empty() || (terminal && !asked);
  to.prints_profile = asked || !to.saves;
  std::error_code ignored;
  to.prints_report = !to.prints_profile && (terminal || to.url.empty()) && !fs::is_other(to.file, ignored);
  return to;
}

// The change that puts `text` in a target's file under -o. Of several files the user has named none, so each
// replaces nothing; but until it is `measured`, a profile of that device may turn out to be the same.
FileChange profile_change(const probe::ProbeTarget& target, const Destinations& to, std::string_view text,
                          bool measured) {
  const fs::path path = to.file_of(target);
  const auto loss = profile_loss(
      path, {.device = start_profile(target.found.facts, builtin_catalogue()).device, .measured = true});
  const bool allowed = to.several ? !measured && loss == "" : loss.value_or("").empty();
  return {.path = path, .text = text, .consent = consent_if(allowed), .remark = loss.value_or("")};
}

Result<void> check_destinations(std::span<const probe::ProbeTarget> targets, const Destinations& to) {
  if (!to.saves) return {};
  if (to.file.empty()) return check_output_folder(".");
  std::vector<FileChange> changes;
  for (const probe::ProbeTarget& target : targets) {
    if (auto writable = check_output_file(to.file_of(target)); !writable) return writable;
    changes.push_back(profile_change(target, to, "", false));
  }
  return check_overwrites(changes, {.force = to.force});
}

struct Probed {
  const probe::ProbeTarget* target = nullptr;
  probe::ProbeOutcome outcome;
  std::string text;  // The profile.
  fs::path file;     // Empty unless it is saved.
};

// A profile under its device's name takes one that is free: an older profile may hold a calibration.
Result<void> save_profiles(std::span<Probed> probed, const Destinations& to) {
  std::vector<FileChange> changes;
  for (Probed& one : probed) {
    if (to.file.empty()) {
      one.file = unused_json_name(one.outcome.profile.device.id, one.text);
      write_own_file(one.file, one.text);
    } else {
      changes.push_back(profile_change(*one.target, to, one.text, true));
    }
  }
  return save_files(changes, {.force = to.force}).map([&] {
    for (std::size_t i = 0; i < changes.size(); ++i) probed[i].file = changes[i].path;
  });
}

bool has_status(const Profile& profile, MeasurementStatus status) {
  return std::ranges::find(profile.measurements, status, &Measurement::status) != profile.measurements.end();
}

struct ProbeResults {
  std::vector<std::string> profiles;
  std::vector<fs::path> files;  // Of those that are fit to upload.
  std::optional<Error> error;   // The last; the others have been printed.

  void add_error(Error another) {
    if (error) print_note("error: " + error->message);
    error = std::move(another);
  }
};

void report_probe(const Probed& probed, const Destinations& to, ProbeResults& results) {
  const probe::ProbeOutcome& outcome = probed.outcome;
  const Profile& profile = outcome.profile;
  const bool measured = has_status(profile, MeasurementStatus::ok);
  results.profiles.push_back(probed.text);
  std::string report = probe_report_text(profile);
  if (outcome.from_cache > 0) {
    report += fmt::format("{} came from the cache; --refresh measures again.\n",
                          count_of(static_cast<std::int64_t>(outcome.from_cache), "result"));
  }
  if (const fs::path& file = probed.file; !file.empty()) {
    if (measured && !outcome.interrupted) results.files.push_back(file);
    report += fmt::format("The profile is in {}, for --device and the page.\n", shell_word(file.string()));
    if (measured && to.url.empty())
      report += "To share it, send that file. `rooftile upload` puts it on a server and prints a link.\n";
  }
  if (to.several) report += "\n";
  if (to.prints_report) {
    print(report);
  } else {
    print_note(std::string_view(report).substr(0, report.size() - 1));
  }

  const auto declined =
      std::ranges::count(profile.measurements, MeasurementStatus::unsupported, &Measurement::status);
  if (outcome.interrupted) {
    results.add_error(
        {ErrorCode::failed, "", "Interrupted. What was measured is kept; run it again for the rest."});
  } else if (declined == std::ssize(profile.measurements)) {
    results.add_error({ErrorCode::unsupported_here, "probes", profile.measurements.front().reason});
  } else if (!measured) {
    results.add_error(
        {ErrorCode::failed, "", fmt::format("Every experiment on {} failed.", profile.device.name)});
  }
}

std::vector<Probed> probe_each(std::span<const probe::ProbeTarget> targets,
                               const probe::ProbeOptions& options, ProbeResults& results) {
  std::vector<Probed> probed;
  for (const probe::ProbeTarget& target : targets) {
    const auto outcome = probe::probe_target(target, options);
    show_progress("");
    if (!outcome) {
      results.add_error(outcome.error());
    } else if (outcome->interrupted && !has_status(outcome->profile, MeasurementStatus::ok)) {
      results.add_error({ErrorCode::failed, "", "Interrupted before anything was measured."});
    } else {
      probed.push_back({.target = &target, .outcome = *outcome, .text = write_profile(outcome->profile)});
    }
    if (StopRequests::any()) break;
  }
  return probed;
}

Result<void> measure_all(const std::vector<probe::ProbeTarget>& targets, const probe::ProbeOptions& options,
                         const Destinations& to) {
  if (auto usable = check_destinations(targets, to); !usable) return usable;
  ProbeResults results;
  {
    const StopRequests while_measuring;
    std::vector<Probed> probed = probe_each(targets, options, results);
    const Result<void> saved = to.saves ? save_profiles(probed, to) : Result<void>();
    for (const Probed& one : probed) report_probe(one, to, results);
    if (StopRequests::any() && !results.error)
      results.add_error({ErrorCode::failed, "", "Interrupted. What was measured is kept."});
    if (!saved) results.add_error(saved.error());
    if (to.prints_profile && !results.profiles.empty()) {
      print(to.several ? fmt::format("{{\"schema_version\": {}, \"profiles\": [\n{}]}}\n", kSchemaVersion,
                                     fmt::join(results.profiles, ","))
                       : results.profiles.front());
    }
  }
  if (to.url.empty() || StopRequests::any()) results.files.clear();
  for (const fs::path& file : results.files) {
    const auto link = upload_profile_file(file.string(), to.url);
    if (!link) {
      results.add_error(link.error());
    } else if (to.prints_profile) {
      print_note(*link);
    } else {
      print(*link + "\n");
    }
  }
  return results.error ? fail(*results.error) : Result<void>();
}

Result<void> run_probe(const Arguments& arguments) {
  const bool json = !arguments.json.empty();
  const auto options = read_options(arguments);
  if (!options) return fail(options.error());
  if (const std::string url = arguments[kUpload]; !url.empty()) {
    if (const auto usable = check_upload_url(url); !usable) return usable;
  }
  const auto survey = survey_devices(arguments[kBackend], *options);
  if (!survey) return fail(survey.error());
  if (!arguments[kList].empty()) {
    print((json ? targets_json : targets_text)(survey->targets, survey->absent));
    return {};
  }
  const auto targets = choose_targets(*survey, arguments[kDevices]);
  if (!targets) return fail(targets.error());
  if (!arguments[kListProbes].empty()) {
    return probe::plan_target(targets->front(), *options).map([&](const probe::ProbePlan& plan) {
      print(json ? plan_json(plan) : plan_text(plan));
    });
  }
  return measure_all(*targets, *options, destinations_of(arguments, targets->size() > 1));
}

}  // namespace

Command probe_command() {
  return {
      .name = "probe",
      .summary = "Measure this machine's GPU or CPU, and write a profile for --device",
      .groups =
          {{.title = "What to measure",
            .options =
                {
                    {kBackend, "NAME",
                     choices<BackendKind>() + " (default: a GPU's if there is one, else cpu)"},
                    {kDevices, "LIST", "Numbers from --list, or all (default 0)", "--devices,--device", true},
                    {kProbes, "LIST", "Names from --list-probes, or words of them (default all)", "", true},
                    {kList, "", "List the devices, and measure nothing"},
                    {kListProbes, "", "List a device's probes, and measure nothing"},
                }},
           {.title = "How",
            .options =
                {
                    {kQuick, "", "Fewer sizes and samples, for an answer in seconds"},
                    {kRefresh, "", "Measure again what the cache holds"},
                    {kDeadline, "SECONDS", "Give up an experiment after this long (default 15)"},
                }},
           {.title = "Output",
            .options =
                {
                    {&Arguments::output, "FILE",
                     "Where to save the profile (default: a pipe, else DEVICE.json)", "-o,--output"},
                    force_option("Replace another device's profile, a calibrated one, or the files of "
                                 "several devices"),
                    json_option(),
                    {kUpload, "URL", "Send the saved profile to this server, and print its link"},
                }}},
      .examples = R"(  rooftile probe -o my-card.json
  rooftile probe --backend cpu --quick > cpu.json
  rooftile probe --devices all --probes matrix,copy.cold --refresh
  rooftile probe --upload https://rooftile.example.com)",
      .run = run_probe};
}

}  // namespace rooftile::cli
