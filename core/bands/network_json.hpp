// The JSON of a convolution network, which `bands` plans.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/bands/network.hpp"
#include "core/bands/prices.hpp"
#include "core/io/json_table.hpp"
#include "core/io/text_source.hpp"

namespace rooftile {

// What a network says of itself. A request, or an option, may override each.
enum class NetworkKey : std::uint8_t { workers, batch, channels, height, width, previous_depth };
constexpr auto enum_names(NetworkKey /*tag*/) {
  return name_list("workers", "batch", "channels", "height", "width", "previous_depth");
}

// As written. Only the types are checked.
struct NetworkFile {
  EnumArray<NetworkKey, std::optional<std::int64_t>> sizes;
  EnumArray<bands::Price, std::optional<double>> prices;
  std::vector<bands::Layer> layers;
};

Result<NetworkFile> read_network(TextSource& source);

NetworkFile network_file(const bands::Network& network);

// It reads back as the same.
extern const json::Table<NetworkFile> kNetworkJson;

// It keeps every total finite.
inline constexpr double kMaxPriceNs = 1e15;

// Nanoseconds, from 0 to that limit.
Result<double> parse_price(std::string_view text, bands::Price price);

}  // namespace rooftile
