#include "host/ledger.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/fingerprint.hpp"
#include "core/base/strings.hpp"
#include "host/files.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kHeading = "# Rooftile wrote these files, and may bring them up to date.\n";

std::string fingerprint_text(std::string_view text) { return fmt::format("{:016x}", fingerprint(text)); }

}  // namespace

Ledger::Ledger(std::filesystem::path folder) : folder_(std::move(folder)) {
  const std::string saved = content_of(path()).value_or("");
  exists_ = saved.starts_with(kHeading);
  if (!exists_) return;
  for (std::string_view line : words_of(std::string_view(saved).substr(kHeading.size()), "\n")) {
    const std::string_view digits = take_until(line, " ");
    fingerprints_.emplace(line, digits);
  }
}

bool Ledger::vouches_for(const std::string& name) const {
  const auto recorded = fingerprints_.find(name);
  if (recorded == fingerprints_.end()) return false;
  const auto content = content_of(folder_ / name);
  return content && fingerprint_text(*content) == recorded->second;
}

void Ledger::record(const std::string& name, std::string_view text) {
  fingerprints_[name] = fingerprint_text(text);
}

std::filesystem::path Ledger::path() const { return folder_ / ".rooftile-ledger"; }

std::string Ledger::text() const {
  std::string text(kHeading);
  for (const auto& [name, digits] : fingerprints_) text += fmt::format("{} {}\n", digits, name);
  return text;
}

}  // namespace rooftile
