#pragma once

// The usual families of graphs. The same seed gives the same graph.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include <cheeger/detail/core/finite.hpp>
#include <cheeger/detail/core/random.hpp>
#include <cheeger/detail/graph/assemble.hpp>
#include <cheeger/generators.hpp>

namespace cheeger::detail {

/// Collects unit edges. Loops and repeats vanish.
class GraphSketch {
 public:
  GraphSketch(double nodes, double expected_edges)
      : nodes_(static_cast<Index>(std::min(nodes, 1e18))) {
    require_node_count(nodes_);
    require_memory(32 * expected_edges, "the generated graph");
  }

  void join(Index u, Index v) {
    if (u == v) return;
    arcs_.from.push_back(static_cast<Node>(u));
    arcs_.to.push_back(static_cast<Node>(v));
  }

  void path(Index begin, Index end) {
    for (Index node = begin; node + 1 < end; ++node) join(node, node + 1);
  }

  void clique(Index begin, Index end) {
    for (Index u = begin; u < end; ++u) {
      for (Index v = u + 1; v < end; ++v) join(u, v);
    }
  }

  /// Joins u to each node from `begin` to `end` with probability p, by skipping the misses.
  void join_at_random(Index u, Index begin, Index end, double p, Random& random) {
    if (p == 0) return;
    const double log_miss = std::log1p(-p);
    const auto misses = [&] { return std::floor(std::log(1 - random.uniform()) / log_miss); };
    for (Index v = begin; v < end; ++v) {
      v += static_cast<Index>(std::min(misses(), static_cast<double>(end)));
      if (v < end) join(u, v);
    }
  }

  [[nodiscard]] Graph graph() const {
    const Context context;
    return {context, {assemble_pattern(context, nodes_, arcs_, Direction::both_ways)}};
  }

 private:
  Index nodes_;
  Arcs arcs_;
};

/// A size argument as a real number, so that products of sizes cannot overflow.
inline double checked_size(Index size) {
  require(size >= 0, "a size cannot be ", size);
  return static_cast<double>(size);
}

inline void require_probability(double p) {
  require(is_at_least(p, 0) && p <= 1, "a probability must lie from 0 to 1, not ", p);
}

inline Graph lattice(const std::vector<Index>& sides, bool wrap) {
  double nodes = 1;
  for (const Index side : sides) nodes *= checked_size(side);
  GraphSketch sketch(nodes, nodes * static_cast<double>(sides.size()));
  for (Index node = 0; node < static_cast<Index>(nodes); ++node) {
    auto stride = static_cast<Index>(nodes);
    for (const Index side : sides) {
      stride /= side;
      const bool at_edge = node / stride % side == side - 1;
      if (!at_edge) sketch.join(node, node + stride);
      if (at_edge && wrap) sketch.join(node, node - (side - 1) * stride);
    }
  }
  return sketch.graph();
}

}  // namespace cheeger::detail
