// The files under data/, which the build embeds. Each is parsed on first use.
#pragma once

#include <span>

#include "core/model/estimator.hpp"

namespace rooftile {

// In order of id.
std::span<const Profile> builtin_catalogue();

const Model& builtin_model();

}  // namespace rooftile
