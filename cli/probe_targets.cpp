#include "cli/probe_targets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output.hpp"
#include "core/base/strings.hpp"
#include "core/io/numbers.hpp"
#include "native-probe/cpu/cpu_backend.hpp"
#include "native-probe/gpu/backends.hpp"

namespace rooftile::cli {

Result<Survey> survey_devices(const std::string& backend, const probe::ProbeOptions& options) {
  std::vector<probe::BackendChoice> backends{{BackendKind::cuda, probe::cuda_backend},
                                             {BackendKind::hip, probe::hip_backend},
                                             {BackendKind::cpu, probe::cpu_backend}};
  if (!backend.empty()) {
    const auto kind = parse_name<BackendKind>(backend, "backend");
    if (!kind) return fail(kind.error());
    std::erase_if(backends, [&](const probe::BackendChoice& each) { return each.kind != *kind; });
  }
  Survey survey;
  for (const probe::BackendChoice& each : backends) {
    const auto targets = probe::find_targets(each, options);
    if (targets) {
      survey.targets.insert(survey.targets.end(), targets->begin(), targets->end());
    } else if (options.interrupted() || (survey.targets.empty() && &each == &backends.back())) {
      return fail(targets.error());
    } else {
      survey.absent.push_back({each.kind, targets.error().message});
    }
  }
  return survey;
}

Result<std::vector<probe::ProbeTarget>> choose_targets(const Survey& survey, const std::string& wanted) {
  const BackendKind kind = survey.targets.front().backend.kind;
  std::vector<probe::ProbeTarget> offered = survey.targets;
  std::erase_if(offered, [&](const probe::ProbeTarget& each) { return each.backend.kind != kind; });
  if (kind == BackendKind::cpu && !survey.absent.empty()) {
    print_note("No GPU can be probed, so this is the CPU.");
    for (const auto& [other, reason] : survey.absent)
      print_note(fmt::format("  {}: {}", name_of(other), reason));
  }
  if (wanted == "all") return offered;
  if (wanted.empty() && offered.size() > 1)
    print_note(
        fmt::format("This is the first of {} devices. --devices takes others, or all.", offered.size()));

  std::vector<probe::ProbeTarget> chosen;
  for (std::string_view rest = wanted.empty() ? "0" : std::string_view(wanted); !rest.empty();) {
    const std::string_view word = take_until(rest, ",");
    const auto index = parse_integer(word, "devices");
    if (!index || *index < 0 || *index >= std::ssize(offered)) {
      return fail(ErrorCode::bad_input, "devices",
                  fmt::format("The {} back end has {}, and no device {}. Give all, or numbers from `rooftile "
                              "probe --list`.",
                              name_of(kind), count_of(std::ssize(offered), "device"), quote(word)));
    }
    const probe::ProbeTarget& target = offered[static_cast<std::size_t>(*index)];
    if (std::ranges::count(chosen, target.index, &probe::ProbeTarget::index) == 0) chosen.push_back(target);
  }
  return chosen;
}

}  // namespace rooftile::cli
