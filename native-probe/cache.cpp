#include "native-probe/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "core/base/fingerprint.hpp"
#include "host/environment.hpp"
#include "host/files.hpp"
#include "native-probe/messages.hpp"

namespace rooftile::probe {
namespace {

namespace fs = std::filesystem;

std::string hash_of(std::string_view text) { return fmt::format("{:016x}", fingerprint(text)); }

}  // namespace

fs::path default_cache_folder() {
  if (fs::path own = environment_variable("ROOFTILE_CACHE_DIR"); !own.empty()) return own;
  if (const fs::path all = environment_variable("XDG_CACHE_HOME"); !all.empty())
    return all / "rooftile/probe";
  const fs::path home = environment_variable("HOME");
  return home.empty() ? home : home / ".cache/rooftile/probe";
}

ResultCache::ResultCache(const fs::path& root, const FoundDevice& device, bool quick) : quick_(quick) {
  if (root.empty()) return;
  // The count of SMs is there for a part of a card that has the identity of the whole.
  folder_ = root / hash_of(fmt::format("{}\n{}\n{}\n{}\n{}", kProbeVersion, device.driver, device.facts.name,
                                       device.facts.reported[FigureId::sms].value_or(0), device.identity));
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  lock_ = open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

ResultCache::~ResultCache() {
  if (lock_ >= 0) close(lock_);
}

// This kind of lock is not inherited, so a child that cannot be killed does not keep it.
bool ResultCache::try_claim() const {
  struct flock whole{.l_type = F_WRLCK};
  return lock_ < 0 || fcntl(lock_, F_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES);
}

fs::path ResultCache::file_of(const Measurement& subject, std::int64_t pool_bytes) const {
  const bool cold = subject.memory && subject.memory->cache == CacheState::cold;
  return folder_ / fmt::format("{}.json", hash_of(fmt::format("{}\n{}\n{}", experiment_name(subject), quick_,
                                                              cold ? pool_bytes : 0)));
}

std::optional<Measurement> ResultCache::find(const Measurement& subject, std::int64_t pool_bytes) const {
  std::string line;
  if (folder_.empty() || !std::getline(std::ifstream(file_of(subject, pool_bytes)), line))
    return std::nullopt;
  const auto message = read_message(line);
  if (!message || message->measurements.size() != 1) return std::nullopt;
  const Measurement& found = message->measurements.front();
  const bool fits = probe_name(found) == probe_name(subject) && found.memory == subject.memory;
  return fits && found.status == MeasurementStatus::ok && found.value ? std::optional(found) : std::nullopt;
}

bool ResultCache::keep(const Measurement& subject, std::int64_t pool_bytes, const Measurement& result) const {
  if (folder_.empty()) return true;
  const fs::path file = file_of(subject, pool_bytes);
  if (result.status == MeasurementStatus::ok)
    return !replace_file(file, write_message({.measurements = {result}}) + '\n', Durability::cached);
  std::error_code ignored;
  fs::remove(file, ignored);
  return true;
}

}  // namespace rooftile::probe
