// A reader for each form of kernel name. `read_tile` chooses among them, and adds what the libraries spell
// alike.
#pragma once

#include <optional>
#include <string_view>

#include "core/diagnose/kernel_tile.hpp"

namespace rooftile::tile_names {

std::optional<NamedTile> read_xmma(std::string_view name);
std::optional<NamedTile> read_nvjet(std::string_view name);
std::optional<NamedTile> read_old_cublas(std::string_view name);
std::optional<NamedTile> read_cutlass3_name(std::string_view name);
std::optional<NamedTile> read_cutlass2_name(std::string_view name);
std::optional<NamedTile> read_cutlass3_template(std::string_view name);
std::optional<NamedTile> read_cutlass2_template(std::string_view name);

std::optional<NamedTile> read_tensile(std::string_view name);
std::optional<NamedTile> read_ck_tile_template(std::string_view name);
std::optional<NamedTile> read_ck_description(std::string_view name);
std::optional<NamedTile> read_ck_template(std::string_view name);
std::optional<NamedTile> read_ck_instance(std::string_view name);

}  // namespace rooftile::tile_names
