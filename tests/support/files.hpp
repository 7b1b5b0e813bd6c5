// Files that tests read.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace rooftile::test {

std::string read_file(const std::filesystem::path& path);

// A path in the repository, such as "tests/commands/fixtures/profile-v1.json".
std::filesystem::path source_path(std::string_view relative);

// A path in the reference data that ROOFTILE_SHARED names, such as "truth/sets.json". Skips the test without
// it.
std::filesystem::path shared_path(std::string_view relative);

}  // namespace rooftile::test
