// All that is said of each kernel of a diagnosis: its evidence, its advice and its place in the ranking.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/diagnose/advice.hpp"
#include "core/diagnose/diagnosis.hpp"
#include "core/diagnose/retile.hpp"

namespace rooftile {

struct KernelReport {
  std::string evidence;
  Advice advice;
  std::optional<NamedTile> tile;
  std::optional<Retiling> retiling;
  std::string tile_note;  // The retiling's text, or why there is none. Empty without a tile.
};

// For the first `count` kernels of the diagnosis, in its order.
std::vector<KernelReport> report_kernels(const Diagnosis& diagnosis, const Model& model, std::size_t count);

}  // namespace rooftile
