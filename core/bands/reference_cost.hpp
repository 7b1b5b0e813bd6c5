// The cost model of Stelliferous's row-band planner (Kaz9487/Stelliferous), written from its formulas. The
// symbols are those of docs/bands.md, and cap(n) is the next power of two, the size of every allocation.
//
//   T(n)    = 4β·(n + cap(n))                  a copy
//   wb      = 32·cap(⌈M/8⌉·K)                  bytes of packed weights
//   reorder = β·(4·roundup(M,8)·K + wb)        once a layer
//   clone   = β·(wb + 4·max(2, bias capacity)) once a split
//   leaf    = μ·roundup(M,4)·roundup(q,8)·K + β·(4·roundup(q,8)·K + 32·cap(max(8192,K))) + T(M·q)
//             + the activation + T(window), unless the window is the leaf's own rows
//
// Halos are copied serially, T of each. Each image takes two wake rounds, and no gather is priced.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/bands/plan.hpp"

namespace rooftile::bands {

// A binary tree over the input rows of one image; every image of the batch has the same. The leaves are in
// order, and their depths fix the tree's form.
struct Tree {
  struct Leaf {
    std::int64_t end_row = 0;
    int depth = 0;
    bool operator==(const Leaf&) const = default;
  };
  std::vector<Leaf> leaves;
  bool operator==(const Tree&) const = default;
};

// The left half takes the smaller share, and single rows stay whole.
Tree halved(std::int64_t rows, std::int64_t depth);

// The same tree over the layer's output rows: the next layer's previous layout.
Tree handed_on(const Shape& shape, Tree tree);

// For the whole batch.
Layout layout_of(const Shape& shape, const Tree& tree);

// The reference starts a window on a multiple of the stride within its image, which may add halo rows.
Band align_window(const Shape& shape, Band band);

struct LeafCost {
  double compute_ns = 0;
  double assembly_ns = 0;     // Joining the halos and the core into a window.
  double preparation_ns = 0;  // Copying the halos out, which is done serially.
  double copy_ns = 0;         // Copying the core out of another layout.
};

// Of the whole batch. Each `compute` is the leaves' own part of the figure before it.
struct TreeCost {
  double work_ns = 0;
  double work_compute_ns = 0;
  double par_ns = 0;
  double par_compute_ns = 0;
  double span_ns = 0;  // The slowest path through one image.
  double preparation_ns = 0;
  double copy_ns = 0;
};

class ReferenceCosts {
 public:
  // `shape` must outlive it.
  ReferenceCosts(const Shape& shape, const Prices& prices);

  [[nodiscard]] double reorder_ns() const;
  [[nodiscard]] double clone_ns() const;
  [[nodiscard]] double wake_ns() const;
  [[nodiscard]] LeafCost leaf(const Tree& tree, std::size_t index) const;
  [[nodiscard]] TreeCost of(const Tree& tree, std::int64_t workers) const;
  [[nodiscard]] Cost dense_baseline() const;

 private:
  [[nodiscard]] double transfer_ns(double values) const;
  [[nodiscard]] double compute_ns(double positions) const;
  [[nodiscard]] double packed_weight_bytes() const;

  const Shape* shape_;
  Prices prices_;
  double images_;
  double out_channels_;
};

// The multiply-adds of a product with its padding to whole tiles of 4 channels by 8 positions, and then the
// activation. The default planner's bands pay the same.
double arithmetic_ns(const Shape& shape, const Prices& prices, double positions);

}  // namespace rooftile::bands
