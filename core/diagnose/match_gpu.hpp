// Finding the catalogue's entry for a GPU that a profiler's file describes.
#pragma once

#include <span>
#include <vector>

#include "core/diagnose/capture.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile {

// The entries that agree with all that the file says: the one that it names, or else those of its
// architecture, SM count and memory size. Only a single one is a match; several are for the user to choose
// from.
std::vector<const Profile*> matching_profiles(std::span<const Profile> catalogue, const CapturedGpu& gpu);

}  // namespace rooftile
