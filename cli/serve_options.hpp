// The options that `serve` and `store` share.
#pragma once

#include <cstdint>
#include <filesystem>

#include "cli/command.hpp"

namespace rooftile::cli {

inline constexpr Flag kDataFlag{"--data"};
Option data_option();
Option site_option();

// Throws StoreError if neither --data nor the environment names a folder.
std::filesystem::path store_file(const Arguments& arguments);

// Empty, with a warning, if none was named and none is built. Throws if the one named holds no page.
std::filesystem::path site_folder(const Arguments& arguments);

}  // namespace rooftile::cli
