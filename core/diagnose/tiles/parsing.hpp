// The numbers, words and types that GEMM libraries put in a kernel's name.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/diagnose/kernel_tile.hpp"

namespace rooftile::tile_names {

using Numbers = std::vector<int>;

inline constexpr int kLongestSide = 2048;

// What follows the first `marker`; empty if there is none.
std::string_view after(std::string_view name, std::string_view marker);

// Takes the digits that open `text`. Zero if they overflow.
int take_number(std::string_view& text);

// The "128x256x64" that opens `text`.
Numbers sides_at(std::string_view text);

// Each part between underscores that is nothing but such sides.
std::vector<Numbers> sized_parts(std::string_view name);

// The first numbers among a template's arguments, demangled ("(int)128") or not ("Li128E").
Numbers arguments_of(std::string_view text);

// The 2 of "_GSU2", which "_GSUAMB" may come before.
std::optional<int> setting_of(std::string_view name, std::string_view key);

std::optional<int> product_of(const Numbers& sides);

// The words between underscores, up to where a template's or a function's brackets take over.
std::vector<std::string_view> parts_of(std::string_view name);

// The type whose spelling comes first in the name.
std::optional<DType> first_type(std::string_view name,
                                std::initializer_list<std::pair<std::string_view, DType>> spellings);

std::optional<NamedTile> tile_of(TileLibrary library, const Numbers& sides, std::size_t first = 0);

}  // namespace rooftile::tile_names
