#include "host/files.hpp"

#include <catch2/catch_test_macros.hpp>
#include <iterator>

#include "tests/support/files.hpp"
#include "tests/support/scratch.hpp"

namespace rooftile::test {
namespace {

namespace fs = std::filesystem;

auto entries_in(const ScratchFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

TEST_CASE("A replaced file keeps its permissions and its links, and no draft is left") {
  const ScratchFolder folder;
  constexpr auto kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  folder.write("file", "old");
  fs::permissions(folder / "file", kPrivate);
  fs::create_symlink("file", folder / "link");

  CHECK(!why_unwritable(folder / "link"));
  CHECK(read_file(folder / "file") == "old\n");
  CHECK(!replace_file(folder / "link", "new", Durability::on_disk));
  CHECK(read_file(folder / "file") == "new");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(fs::status(folder / "file").permissions() == kPrivate);
  CHECK(entries_in(folder) == 2);
}

TEST_CASE("A failure gives its cause, and leaves what was there") {
  const ScratchFolder folder;
  folder.write("inner/file", "old");
  CHECK(why_unwritable(folder / "inner") == std::errc::is_a_directory);
  CHECK(replace_file(folder / "inner", "new", Durability::cached) == std::errc::is_a_directory);
  CHECK(why_unwritable(folder / "absent/file") == std::errc::no_such_file_or_directory);
  CHECK(replace_file(folder / "absent/file", "new", Durability::cached) ==
        std::errc::no_such_file_or_directory);
  CHECK(read_file(folder / "inner/file") == "old\n");
  CHECK(entries_in(folder) == 1);
}

}  // namespace
}  // namespace rooftile::test
