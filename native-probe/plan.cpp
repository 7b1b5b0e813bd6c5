#include "native-probe/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "core/base/choices.hpp"
#include "core/base/lists.hpp"
#include "core/io/numbers.hpp"

namespace rooftile::probe {
namespace {

constexpr std::int64_t kMebibyte = std::int64_t{1} << 20;
constexpr std::int64_t kLeastSetBytes = 8192;

std::vector<std::string> name_parts(const Measurement& subject) {
  std::vector<std::string> words{std::string(name_of(subject.kind))};
  if (const auto& memory = subject.memory) {
    words.emplace_back(name_of(memory->access));
    words.emplace_back(is_on_curve(subject) ? name_of(memory->cache) : name_of(memory->space));
  } else if (subject.dtype) {
    words.emplace_back(name_of(*subject.dtype));
  }
  return words;
}

Result<std::string> parse_word(std::string_view text) {
  if (const auto dtype = parse_dtype(text)) return std::string(name_of(*dtype));
  std::vector<std::string> known = all_names<MeasurementKind, Access, CacheState>();
  known.emplace_back(name_of(MemorySpace::shared));
  if (const auto found = std::ranges::find(known, fold_name(text)); found != known.end()) return *found;
  return fail(ErrorCode::bad_input, "probes",
              fmt::format("Unknown probe {}. Use {} or a type, or several joined as in copy.cold. "
                          "`rooftile probe --list-probes` names them all.",
                          quote(text), fmt::join(known, ", ")));
}

std::vector<std::string_view> split_at(std::string_view text, char mark) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1)
    parts.push_back(text.substr(start, text.find(mark, start) - start));
  return parts;
}

std::int64_t largest_cache_bytes(const Device& device) {
  return static_cast<std::int64_t>(
      std::max(device.value(FigureId::l2_bytes).value_or(0), device.value(FigureId::llc_bytes).value_or(0)));
}

// A GPU's blocks drift apart, and one that is a lap behind another may find its data cached: at worst a
// cache's share of the pool. A CPU's workers keep to their own parts, and a pass over a larger pool would
// take too long.
std::int64_t pool_bytes_for(const Device& device, std::int64_t cap_bytes, bool quick) {
  const std::int64_t caches = device.is_cpu() ? 6 : 32;
  const std::int64_t full = std::max(1024 * kMebibyte, caches * largest_cache_bytes(device));
  const auto wanted = std::bit_ceil(static_cast<std::uint64_t>(quick ? full / 2 : full));
  const auto allowed = std::bit_floor(static_cast<std::uint64_t>(std::max(cap_bytes, kLeastSetBytes)));
  return static_cast<std::int64_t>(std::min(wanted, allowed));
}

// Powers of two; a quick run takes every other one, while that leaves five.
std::vector<std::int64_t> falling_sizes(std::int64_t pool_bytes, bool quick) {
  const int step = quick && pool_bytes >= 2 * kMebibyte ? 4 : 2;
  std::vector<std::int64_t> sizes;
  for (std::int64_t bytes = kLeastSetBytes; bytes < pool_bytes; bytes *= step) sizes.push_back(bytes);
  sizes.push_back(pool_bytes);
  std::ranges::reverse(sizes);
  return sizes;
}

}  // namespace

std::string probe_name(const Measurement& subject) {
  return fmt::format("{}", fmt::join(name_parts(subject), "."));
}

std::string experiment_name(const Measurement& subject) {
  std::string name = probe_name(subject);
  if (subject.memory) name += " " + size_text(subject.memory->working_set_bytes);
  if (!subject.instruction.empty()) name += " " + subject.instruction;
  if (subject.acc_dtype) name += fmt::format(" into {}", name_of(*subject.acc_dtype));
  return name;
}

std::string size_text(std::int64_t bytes) {
  for (const auto& [shift, unit] : {std::pair{30, "GiB"}, {20, "MiB"}, {10, "KiB"}}) {
    if (bytes % (std::int64_t{1} << shift) == 0) return fmt::format("{} {}", bytes >> shift, unit);
  }
  return count_of(bytes, "byte");
}

bool is_on_curve(const Measurement& subject) {
  return subject.memory && subject.memory->space == MemorySpace::global;
}

Result<ProbeSelection> ProbeSelection::parse(std::string_view text) {
  ProbeSelection selection;
  if (text.empty() || text == "all") return selection;
  for (const std::string_view term : split_at(text, ',')) {
    auto& words = selection.terms_.emplace_back();
    for (const std::string_view part : split_at(term, '.')) {
      const auto word = parse_word(trim(part));
      if (!word) return fail(word.error());
      words.push_back(*word);
    }
  }
  return selection;
}

bool ProbeSelection::takes(const Measurement& subject) const {
  const std::vector<std::string> words = name_parts(subject);
  const auto has = [&](const std::string& word) { return is_among(word, words); };
  return terms_.empty() ||
         std::ranges::any_of(terms_, [&](const auto& term) { return std::ranges::all_of(term, has); });
}

std::int64_t least_cold_pool_bytes(const Device& device) { return 2 * largest_cache_bytes(device); }

ProbePlan plan_probe(OpenDevice& opened, const Device& device, bool quick) {
  ProbePlan plan{.pool_bytes = pool_bytes_for(device, opened.allocation_cap_bytes(), quick)};
  for (const Access access : all_of<Access>()) {
    for (const CacheState cache : {CacheState::cold, CacheState::hot}) {
      for (const std::int64_t bytes : falling_sizes(plan.pool_bytes, quick))
        plan.subjects.push_back({.memory = MemoryPattern{access, cache, bytes}});
    }
  }
  for (const Experiment& experiment : opened.experiments()) plan.subjects.push_back(experiment.subject);
  std::ranges::stable_sort(plan.subjects, {}, [](const Measurement& subject) {
    return subject.kind == MeasurementKind::launch ? 0 : 1 + index_of(subject.kind);
  });
  return plan;
}

}  // namespace rooftile::probe
