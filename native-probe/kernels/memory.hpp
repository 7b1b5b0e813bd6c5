// One thread's part in each memory kernel.
//
// The passes of a launch are laid end to end as one stream of vectors, which the grid's threads take in turn.
// The stream wraps at `mask`: at the window's end if it is hot, and at the pool's if it is cold. So any grid
// divides the work evenly, and no block keeps to a slice that would fit in a cache.
#pragma once

#include "native-probe/kernels/arguments.hpp"

namespace rooftile::probe::kernels {

// Accesses that a thread has under way at once.
inline constexpr Word kAccessesInFlight = 4;

// What the pool holds at an index, before and after every kernel. It does not compress, and takes only one
// multiplication, so that the write kernel waits for memory alone.
ROOFTILE_DEVICE Vector pool_vector(Word index) {
  Word bits = (index + 1) * 0x9e3779b1U;
  bits ^= bits >> 15U;
  return {bits, (bits << 7U | bits >> 25U) + index, (bits << 13U | bits >> 19U) ^ 0x85ebca6bU,
          (bits << 21U | bits >> 11U) - index};
}

ROOFTILE_DEVICE Word sum_of(const Vector& vector) { return vector.x + vector.y + vector.z + vector.w; }

// Calls `load` for each of a thread's places in the stream, and then `use` with what it gave.
template <class Load, class Use>
ROOFTILE_DEVICE void walk_stream(Word thread, const Arguments& arguments, Load load, Use use) {
  Word left = arguments.steps + (thread < arguments.extra ? 1 : 0);
  Word place = arguments.start + thread;  // It may overflow: the mask divides 2^32.
  ROOFTILE_KEEP_LOOP
  for (; left >= kAccessesInFlight; left -= kAccessesInFlight) {
    Array<Word, kAccessesInFlight> indices;
    Array<Vector, kAccessesInFlight> values;
    ROOFTILE_UNROLL
    for (Word i = 0; i < kAccessesInFlight; ++i, place += arguments.threads) {
      indices.at[i] = place & arguments.mask;
      values.at[i] = load(indices.at[i]);
    }
    ROOFTILE_UNROLL
    for (Word i = 0; i < kAccessesInFlight; ++i) use(indices.at[i], values.at[i]);
  }
  ROOFTILE_KEEP_LOOP
  for (; left > 0; --left, place += arguments.threads) {
    use(place & arguments.mask, load(place & arguments.mask));
  }
}

ROOFTILE_DEVICE void read_memory(Word thread, const Arguments& arguments) {
  const auto* source = static_cast<const Vector*>(arguments.source);
  Word sum = 0;
  walk_stream(
      thread, arguments, [&](Word index) { return source[index]; },
      [&](Word /*index*/, const Vector& value) { sum += sum_of(value); });
  static_cast<Word*>(arguments.results)[thread] = sum;
}

ROOFTILE_DEVICE void write_memory(Word thread, const Arguments& arguments) {
  auto* destination = static_cast<Vector*>(arguments.destination);
  walk_stream(
      thread, arguments, [&](Word index) { return pool_vector(index & arguments.period); },
      [&](Word index, const Vector& value) { destination[index] = value; });
}

ROOFTILE_DEVICE void copy_memory(Word thread, const Arguments& arguments) {
  const auto* source = static_cast<const Vector*>(arguments.source);
  auto* destination = static_cast<Vector*>(arguments.destination);
  walk_stream(
      thread, arguments, [&](Word index) { return source[index]; },
      [&](Word index, const Vector& value) { destination[index] = value; });
}

// Shared memory: a block fills a tile, meets at a barrier, and reads it. Neighbouring threads take
// neighbouring vectors, so no bank conflicts.
inline constexpr Word kSharedVectors = 1024;
inline constexpr Word kSharedLoads = 8;  // In a step.

ROOFTILE_DEVICE void fill_shared(Word thread, Vector* tile) {
  ROOFTILE_KEEP_LOOP
  for (Word i = thread % kBlockThreads; i < kSharedVectors; i += kBlockThreads) tile[i] = pool_vector(i);
}

// It moves on at each step, or the compiler would keep the values in registers.
ROOFTILE_DEVICE Word shared_index(Word thread, Word step, Word load) {
  constexpr Word kHalf = kSharedVectors / 2;
  return ((thread + (step * 32)) % kHalf) + (load * (kHalf / kSharedLoads));
}

ROOFTILE_DEVICE void read_shared(Word thread, const Arguments& arguments, const Vector* tile) {
  Word sum = 0;
  ROOFTILE_KEEP_LOOP
  for (Word step = 0; step < arguments.steps; ++step) {
    ROOFTILE_UNROLL
    for (Word load = 0; load < kSharedLoads; ++load) {
      const Vector value = tile[shared_index(thread, step, load)];
      sum += sum_of(value);
    }
  }
  static_cast<Word*>(arguments.results)[thread] = sum;
}

// The least that a launch can do and be counted.
ROOFTILE_DEVICE void count_launch(const Arguments& arguments) { ++*static_cast<Word*>(arguments.results); }

}  // namespace rooftile::probe::kernels
