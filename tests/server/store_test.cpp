#include "web/server/store.hpp"

#include <fmt/format.h>

#include <fstream>
#include <vector>

#include "tests/server/fixtures.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"
#include "web/server/static_export.hpp"

namespace rooftile::test {
namespace {

namespace fs = std::filesystem;

std::string id_of(int number) { return fmt::format("{:032x}", number); }

std::vector<StoredProfile> numbered(int first, int count) {
  std::vector<StoredProfile> profiles;
  for (int number = first; number < first + count; ++number)
    profiles.push_back({.id = id_of(number), .name = "Card", .json = fmt::format("body {:>500}.", number)});
  return profiles;
}

template <class Work>
std::optional<StoreFault> fault_of(Work work) {
  try {
    work();
  } catch (const StoreError& error) {
    return error.fault;
  }
  return std::nullopt;
}

void overwrite(const fs::path& file, const std::string& bytes) {
  std::ofstream(file, std::ios::binary) << bytes;
}

TEST_CASE("an id depends on the content alone, and stays the same in later releases") {
  const PackedProfile packed = pack_profile(sample_profile()).value();
  // Links are permanent: if this changes, every published one becomes a second copy.
  CHECK(packed.id == "c81c467abef78acde6147eedb2726566");
  CHECK(read_profile(packed.json) == sample_profile());
  // printf '{"a":1,"b":[""]}' | sha256sum
  CHECK(id_of_profile_json(R"({"b": [""], "new": {"flag": false, "list": [], "text": ""}, "a": 1})") ==
        "ec3c0fc256b3f8865c79a62678b1cdd0");

  Profile changed = sample_profile();
  changed.measurements.back().lower_bound = true;
  CHECK(pack_profile(changed)->id != packed.id);
}

TEST_CASE("a store keeps each profile once, and removes all that are named or none") {
  const ScratchFolder folder;
  const fs::path file = folder / "new/folder/profiles.sqlite";
  CHECK(fault_of([&] { ProfileStore(file, StoreAccess::read); }) == StoreFault::absent);
  CHECK(ProfileStore(file, StoreAccess::create).add(numbered(0, 2)) == 2);

  ProfileStore store(file, StoreAccess::create);
  CHECK(store.add(numbered(1, 2)) == 1);
  CHECK(store.find(id_of(1)) == numbered(1, 1).front().json);
  CHECK(store.remove(std::vector{id_of(1), id_of(9)}) == id_of(9));
  CHECK(store.find(id_of(1)));
  CHECK_FALSE(store.remove(std::vector{id_of(1)}));
  CHECK_FALSE(store.find(id_of(1)));
  CHECK(read_file(file).find(" 1.") == std::string::npos);
}

TEST_CASE("a store that is full refuses a write, and loses nothing") {
  const ScratchFolder folder;
  ProfileStore store(folder / "store", StoreAccess::create);
  store.add(numbered(0, 3));
  store.limit_size(20'000);
  CHECK(fault_of([&] { store.add(numbered(3, 100)); }) == StoreFault::full);
  CHECK_FALSE(store.find(id_of(3)));
  CHECK(store.add(numbered(0, 3)) == 0);
  store.limit_size(1'000'000);
  CHECK(store.add(numbered(3, 100)) == 100);
  CHECK_NOTHROW(store.check());
}

TEST_CASE("a damaged, foreign or newer store is refused and left as it is") {
  const ScratchFolder folder;
  const fs::path file = folder / "store";
  ProfileStore(file, StoreAccess::create).add(numbered(0, 100));
  const std::string sound = read_file(file);
  StoreFault expected = StoreFault::damaged;
  SECTION("not a database") { overwrite(file, std::string(5000, 'x')); }
  SECTION("cut short") { overwrite(file, sound.substr(0, sound.size() / 2)); }
  SECTION("a page of zeros") { overwrite(file, std::string(sound).replace(20480, 4096, 4096, '\0')); }
  SECTION("another program's") { Database(file).run("PRAGMA application_id = 7"); }
  SECTION("without its table") { Database(file).run("DROP TABLE profiles"); }
  SECTION("newer") {
    Database(file).run("PRAGMA user_version = 2");
    expected = StoreFault::newer;
  }
  const std::string before = read_file(file);
  CHECK(fault_of([&] { ProfileStore(file, StoreAccess::create).check(); }) == expected);
  CHECK((read_file(file) == before));
}

TEST_CASE("a profile with a flipped byte is never given out, and uploading it again mends it") {
  const ScratchFolder folder;
  const fs::path file = folder / "store";
  ProfileStore(file, StoreAccess::create).add(numbered(7, 1));
  std::string bytes = read_file(file);
  overwrite(file, bytes.replace(bytes.find("body"), 1, "B"));

  ProfileStore store(file, StoreAccess::write);
  CHECK(fault_of([&] { store.find(id_of(7)); }) == StoreFault::damaged);
  CHECK(fault_of([&] { store.back_up(folder / "copy/store"); }) == StoreFault::damaged);
  CHECK(fs::is_empty(folder / "copy"));
  CHECK(store.add(numbered(7, 1)) == 1);
  CHECK(store.find(id_of(7)) == numbered(7, 1).front().json);
}

TEST_CASE("a backup holds every profile, and a scan lets another process write") {
  const ScratchFolder folder;
  ProfileStore store(folder / "store", StoreAccess::create);
  store.add(numbered(0, 300));
  ProfileStore(folder / "store", StoreAccess::read).for_each_batch([&](auto /*batch*/) {
    store.add(numbered(300, 1));
  });
  CHECK(store.back_up(folder / "copy") == 301);
  CHECK(ProfileStore(folder / "copy", StoreAccess::read).find(id_of(299)) == store.find(id_of(299)));
}

TEST_CASE("an export follows the store, and touches no other folder") {
  const ScratchFolder folder;
  fs::create_directories(folder / "site/assets");
  overwrite(folder / "site/index.html", "page");
  overwrite(folder / "site/assets/a.js", "script");
  ProfileStore store(folder / "store", StoreAccess::create);
  store.add(numbered(0, 2));
  const fs::path out = folder / "out";
  CHECK(export_store(store, folder / "site", out)->profiles == 2);
  CHECK(read_file(out / "assets/a.js") == "script");
  CHECK(read_file(out / kProfilesPath / id_of(1)) == store.find(id_of(1)));
  CHECK(mentions(read_file(out / kHostInfoPath), "closed"));

  ProfileStore other(folder / "other", StoreAccess::create);
  other.add(numbered(1, 2));
  CHECK(fails_with(export_store(other, folder / "site", out), id_of(0)));
  CHECK_FALSE(fs::exists(out / kProfilesPath / id_of(2)));

  store.remove(std::vector{id_of(1)});
  CHECK(export_store(store, folder / "site", out)->withdrawn == 1);
  CHECK(fs::exists(out / "p" / id_of(0) / "index.html"));
  CHECK_FALSE(fs::exists(out / "p" / id_of(1)));
  CHECK_FALSE(fs::exists(out / kProfilesPath / id_of(1)));

  CHECK(fails_with(export_store(store, "", folder / "site"), "other files"));
  CHECK(fails_with(export_store(store, folder / "site", folder / "site/inner"), "other files"));
}

}  // namespace
}  // namespace rooftile::test
