// What keeps a damaged figure from becoming "inf" or "nan" in a diagnosis.
#pragma once

#include "core/diagnose/run.hpp"

namespace rooftile {

// Leaves out, with a warning, each figure that is too large for any run. One that is too small becomes zero.
void drop_impossible_figures(ProfiledRun& run);

}  // namespace rooftile
