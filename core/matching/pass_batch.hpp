// The batch of one traced pass: what the user says, or else the engine's annotation, or else its launches.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/workload/traffic.hpp"

namespace rooftile {

// Each includes those before it.
enum class BatchKnown : std::uint8_t {
  nothing,
  tokens,
  sequences,
  mean_lengths,  // The prompts are taken to be equally long, with nothing cached.
  lengths,
};

struct PassBatch {
  Phase phase = Phase::decode;
  std::vector<Sequences> batch{{}};  // What is not known of it is 1.
  BatchKnown known = BatchKnown::nothing;
  bool from_user = false;
  bool overrules_trace = false;  // The user's tokens are not those that the trace gives.

  auto operator<=>(const PassBatch&) const = default;

  [[nodiscard]] Step step() const { return {.phase = phase, .batch = batch}; }
};

// What a pass's launches show.
struct PassSigns {
  std::span<const std::string> annotations;
  std::optional<std::int64_t> tokens;
  bool is_replayed = false;    // A graph holds its attention, as engines have it only in decode.
  bool others_replay = false;  // That is so of some pass of the trace.
};

PassBatch batch_of(const PassSigns& signs, const Traffic& given);

}  // namespace rooftile
