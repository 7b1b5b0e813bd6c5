// Profiles by id, in one SQLite file. Any number of threads and processes may use it at once.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "web/server/sqlite.hpp"

namespace rooftile {

inline constexpr std::string_view kStoreFileName = "profiles.sqlite";

struct StoredProfile {
  std::string id;
  std::string name;          // The device's.
  std::int64_t added_s = 0;  // Since 1970.
  std::string json;
  bool intact = true;  // False if the disk gave back other bytes than were stored.
};

enum class StoreAccess : std::uint8_t { read, write, create };

// Everything throws StoreError, and then has changed nothing.
class ProfileStore {
 public:
  ProfileStore(const std::filesystem::path& file, StoreAccess access);

  [[nodiscard]] const std::filesystem::path& file() const { return database_.file(); }

  // Reads the whole file, so that nothing is ever written into a damaged one.
  void check();

  // Beyond this, `add` fails as on a full disk.
  void limit_size(std::int64_t bytes);

  // Returns, once they are safely on the disk, how many were new. A damaged copy is replaced.
  std::int64_t add(std::span<const StoredProfile> profiles);
  // The same, but tells of each whether it was new.
  std::vector<bool> add_each(std::span<const StoredProfile> profiles);

  std::optional<std::string> find(std::string_view id);

  // Removes all of them; or none, and returns the first that is not stored.
  std::optional<std::string> remove(std::span<const std::string> ids);

  // Whether `remove` ever took that profile from this store, or from the one that it is a backup of.
  bool was_removed(std::string_view id);

  // Oldest first, a few at a time and with no lock held in between, so that a running server carries on.
  // It sees every profile that was stored before it began and is not removed meanwhile.
  void for_each_batch(const std::function<void(std::span<const StoredProfile>)>& visit);

  // Writes a new store, whole or not at all, and returns how many profiles it holds.
  std::int64_t back_up(const std::filesystem::path& file);

 private:
  bool is_blank();
  void check_format();
  void make_durable();
  void create_tables();
  bool has_removals();
  void note_removal(std::int64_t mark);
  std::optional<StoredProfile> select(std::string_view id);

  std::mutex mutex_;
  Database database_;
  std::atomic<std::int64_t> reads_asked_ = 0;
  std::atomic<std::int64_t> reads_admitted_ = 0;
};

// Throws unless it is intact.
void require_intact(const StoredProfile& profile);

}  // namespace rooftile
