// A size close to a problem's own that lies on the good side of a cliff.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rooftile/search/rank.hpp"

namespace rooftile {

enum class Cliff : std::uint8_t {
  wave,       // The last blocks leave most SMs idle.
  tile,       // A few rows or columns take a whole row of tiles.
  alignment,  // A contiguous size rules out wide loads.
};
constexpr auto enum_names(Cliff /*tag*/) { return name_list("wave", "tile", "alignment"); }

struct NearbySize {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  double seconds = 0;
  Cliff cliff = Cliff::wave;
};

// Of the sizes within an eighth of the problem's, the one that has the highest FLOP/s, if it is both clearly
// faster and clearly more efficient than `best`. With `ranks`, each size gets its own best config. Without,
// it keeps the problem's, which is far cheaper and may understate the gain.
std::optional<NearbySize> find_nearby_size(const Estimator& estimator, const RankRequest& request,
                                           const Timed& best, const Waves& waves, bool ranks);

// "pad k to 4112", "trim m to 2048"
std::string change_text(const Problem& problem, const NearbySize& nearby);

}  // namespace rooftile
