// What is believed of each constant before any timing is seen. Fits start here, and are pulled back here.
#pragma once

#include <cstdint>

#include "core/model/constants.hpp"

namespace rooftile {

// What a constant mostly depends on. `setup` is how the times were taken: launch method, cache flushing.
enum class Varies : std::uint8_t { hardware, software, both, setup };

struct Prior {
  double factor = 1;
  double spread = 1;  // The standard deviation of the factor's logarithm.
  Varies varies = Varies::both;
};

const Prior& prior_of(Constant constant);

}  // namespace rooftile
