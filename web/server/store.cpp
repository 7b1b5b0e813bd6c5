#include "web/server/store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/fingerprint.hpp"

namespace rooftile {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kApplicationId = 0x526f6f66;  // "Roof"
constexpr std::int64_t kFormatVersion = 1;
constexpr std::int64_t kBatchProfiles = 128;

constexpr const char* kSelect = "SELECT id, name, added, crc, json, place FROM profiles ";

std::int64_t to_integer(const std::string& text) { return std::strtoll(text.c_str(), nullptr, 10); }

// SQLite checks its own structure, but not the bytes of a value.
std::int64_t checksum(const StoredProfile& profile) {
  uLong crc = 0;
  for (const std::string* part : {&profile.id, &profile.json})
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(part->data()), part->size());
  return static_cast<std::int64_t>(crc);
}

// All that stays of a removed profile. It is half as long as the id, which cannot be had back from it.
std::int64_t removal_mark(std::string_view id) { return static_cast<std::int64_t>(fingerprint(id)); }

StoredProfile to_profile(SqlRow& row) {
  StoredProfile profile{.id = std::move(row[0]),
                        .name = std::move(row[1]),
                        .added_s = to_integer(row[2]),
                        .json = std::move(row[4])};
  profile.intact = checksum(profile) == to_integer(row[3]);
  return profile;
}

// So that a new name in it survives a power cut.
void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

void make_folder(const fs::path& folder) {
  std::error_code failed;
  if (fs::is_directory(folder, failed)) return;
  make_folder(folder.parent_path());
  fs::create_directory(folder, failed);
  if (failed)
    throw unwritable_store(folder, failed == std::errc::file_exists ? "it is a file" : failed.message());
  sync_folder(folder.parent_path());
}

// SQLite would find out only at the first write, long after the operator has looked away.
fs::path prepared(const fs::path& file, StoreAccess wanted) {
  const fs::path folder = fs::absolute(file).parent_path();
  if (wanted == StoreAccess::create) {
    make_folder(folder);
  } else if (access(file.c_str(), R_OK) != 0) {
    throw StoreError(
        StoreFault::absent,
        fmt::format("Cannot read a store at {}: {}. Give --data the folder that the server uses.",
                    file.string(), std::generic_category().message(errno)));
  }
  if (wanted == StoreAccess::read) return file;
  for (const fs::path& path : {folder, file}) {
    if (access(path.c_str(), W_OK) != 0 && errno != ENOENT)
      throw unwritable_store(path, std::generic_category().message(errno));
  }
  return file;
}

}  // namespace

void require_intact(const StoredProfile& profile) {
  if (profile.intact) return;
  throw StoreError(StoreFault::damaged,
                   fmt::format("The stored profile {0} is damaged. Upload it again, or remove it with "
                               "`rooftile store remove {0}`.",
                               profile.id));
}

ProfileStore::ProfileStore(const fs::path& file, StoreAccess access) : database_(prepared(file, access)) {
  const bool is_new = access == StoreAccess::create && is_blank();
  if (!is_new) check_format();
  if (access != StoreAccess::read) make_durable();
  if (is_new) create_tables();
}

bool ProfileStore::is_blank() {
  return database_.value("SELECT count(*) FROM sqlite_master") == "0" &&
         database_.value("PRAGMA user_version") == "0" && database_.value("PRAGMA application_id") == "0";
}

void ProfileStore::check_format() {
  const std::int64_t version = to_integer(database_.value("PRAGMA user_version"));
  if (to_integer(database_.value("PRAGMA application_id")) != kApplicationId || version < 1)
    throw damaged_store(database_.file(), "it is not a Rooftile store");
  if (version > kFormatVersion) {
    throw StoreError(StoreFault::newer,
                     fmt::format("The store {} is from a newer Rooftile: its format is {}, and this release "
                                 "knows {}. It was left as it is. Update Rooftile.",
                                 database_.file().string(), version, kFormatVersion));
  }
  database_.run(std::string(kSelect) + "LIMIT 0");
}

// A rollback journal, unlike a write-ahead log, leaves every commit in the one file. EXTRA also syncs the
// folder once the journal is deleted, which is the moment of the commit.
void ProfileStore::make_durable() {
  database_.run("PRAGMA synchronous = EXTRA");
  database_.run("PRAGMA secure_delete = ON");  // A removed profile is wiped, not just unlisted.
  if (database_.value("PRAGMA journal_mode = DELETE") != "delete" ||
      database_.value("PRAGMA synchronous") != "3") {
    throw StoreError(StoreFault::failing,
                     fmt::format("SQLite will not commit durably to {}. Close other programs that use it.",
                                 database_.file().string()));
  }
}

// Another server may be doing the same.
void ProfileStore::create_tables() {
  database_.transact([&] {
    if (!is_blank()) return;
    database_.run(
        "CREATE TABLE profiles (place INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, "
        "added INTEGER NOT NULL, crc INTEGER NOT NULL, json TEXT NOT NULL)");
    database_.run(fmt::format("PRAGMA application_id = {}", kApplicationId));
    database_.run(fmt::format("PRAGMA user_version = {}", kFormatVersion));
  });
  check_format();
}

void ProfileStore::check() {
  const std::scoped_lock lock(mutex_);
  const std::string verdict = database_.value("PRAGMA integrity_check(1)");
  if (verdict != "ok") throw damaged_store(database_.file(), verdict.substr(verdict.rfind('\n') + 1));
}

void ProfileStore::limit_size(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  const std::int64_t pages = bytes / to_integer(database_.value("PRAGMA page_size"));
  database_.run(fmt::format("PRAGMA max_page_count = {}", std::max<std::int64_t>(pages, 1)));
}

std::optional<StoredProfile> ProfileStore::select(std::string_view id) {
  std::vector<SqlRow> rows = database_.run(std::string(kSelect) + "WHERE id = ?", {id});
  return rows.empty() ? std::nullopt : std::optional(to_profile(rows.front()));
}

std::int64_t ProfileStore::add(std::span<const StoredProfile> profiles) {
  const std::vector<bool> is_new = add_each(profiles);
  return std::count(is_new.begin(), is_new.end(), true);
}

std::vector<bool> ProfileStore::add_each(std::span<const StoredProfile> profiles) {
  // A mutex is not fair: without this, those who waited out the last commit could be kept out by the next.
  for (const std::int64_t asked = reads_asked_; reads_admitted_ < asked;)
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  const std::scoped_lock lock(mutex_);
  std::vector<bool> is_new;
  database_.transact([&] {
    for (const StoredProfile& profile : profiles) {
      const auto old = select(profile.id);
      is_new.push_back(!old || !old->intact);
      if (!is_new.back()) continue;
      database_.run("INSERT OR REPLACE INTO profiles (id, name, added, crc, json) VALUES (?, ?, ?, ?, ?)",
                    {profile.id, profile.name, profile.added_s, checksum(profile), profile.json});
    }
  });
  return is_new;
}

std::optional<std::string> ProfileStore::find(std::string_view id) {
  ++reads_asked_;
  const std::scoped_lock lock(mutex_);
  ++reads_admitted_;
  std::optional<StoredProfile> profile = select(id);
  if (!profile) return std::nullopt;
  require_intact(*profile);
  return std::move(profile->json);
}

std::optional<std::string> ProfileStore::remove(std::span<const std::string> ids) {
  const std::scoped_lock lock(mutex_);
  std::optional<std::string> absent;
  database_.transact([&] {
    const auto found = std::ranges::find_if(ids, [&](const std::string& id) { return !select(id); });
    if (found != ids.end()) {
      absent = *found;
      return;
    }
    for (const std::string& id : ids) {
      database_.run("DELETE FROM profiles WHERE id = ?", {id});
      note_removal(removal_mark(id));
    }
  });
  return absent;
}

// The table comes with the first removal. A store means the same without it, so it is no new format.
void ProfileStore::note_removal(std::int64_t mark) {
  database_.run("CREATE TABLE IF NOT EXISTS removals (mark INTEGER PRIMARY KEY)");
  database_.run("INSERT OR IGNORE INTO removals VALUES (?)", {mark});
}

bool ProfileStore::has_removals() {
  return !database_.value("SELECT name FROM sqlite_master WHERE name = 'removals'").empty();
}

bool ProfileStore::was_removed(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  return has_removals() &&
         !database_.value("SELECT mark FROM removals WHERE mark = ?", {removal_mark(id)}).empty();
}

void ProfileStore::for_each_batch(const std::function<void(std::span<const StoredProfile>)>& visit) {
  const auto query = [&](const std::string& sql, std::initializer_list<SqlValue> values) {
    const std::scoped_lock lock(mutex_);
    return database_.run(sql, values);
  };
  const std::int64_t end = to_integer(query("SELECT max(place) FROM profiles", {}).at(0).at(0));
  for (std::int64_t place = 0; place < end;) {
    std::vector<SqlRow> rows =
        query(std::string(kSelect) + "WHERE place > ? AND place <= ? ORDER BY place LIMIT ?",
              {place, end, kBatchProfiles});
    if (rows.empty()) return;
    const std::int64_t last = to_integer(rows.back().back());
    if (last <= std::exchange(place, last))
      throw damaged_store(database_.file(), "its rows are out of order");
    std::vector<StoredProfile> batch(rows.size());
    std::ranges::transform(rows, batch.begin(), to_profile);
    visit(batch);
  }
}

// SQLite's own backup either locks writers out, or starts again after each upload. Profiles never change, so
// copying rows needs neither.
std::int64_t ProfileStore::back_up(const fs::path& file) {
  const fs::path draft = fmt::format("{}.{}.tmp", file.string(), getpid());
  std::int64_t count = 0;
  try {
    ProfileStore copy(draft, StoreAccess::create);
    for_each_batch([&](std::span<const StoredProfile> batch) {
      std::ranges::for_each(batch, require_intact);
      count += copy.add(batch);
    });
    const std::scoped_lock lock(mutex_);
    if (has_removals()) {
      copy.database_.transact([&] {
        for (const SqlRow& row : database_.run("SELECT mark FROM removals"))
          copy.note_removal(to_integer(row[0]));
      });
    }
    fs::rename(draft, file);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    fs::remove(draft.string() + "-journal", ignored);
    throw;
  }
  sync_folder(fs::absolute(file).parent_path());
  return count;
}

}  // namespace rooftile
