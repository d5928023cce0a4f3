#pragma once

// The usual families of graphs. The same seed gives the same graph.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include <cheeger/detail/core/random.hpp>
#include <cheeger/detail/graph/graph.hpp>

namespace cheeger {

/// A graph with the clusters that it was drawn from.
struct PlantedGraph {
  Graph graph;
  Labels labels;
};

namespace detail {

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
  require(p >= 0 && p <= 1, "a probability must lie from 0 to 1, not ", p);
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

}  // namespace detail

/// A lattice with the given sides. The last coordinate changes fastest.
inline Graph grid_graph(const std::vector<Index>& sides) { return detail::lattice(sides, false); }

/// A grid whose sides wrap around.
inline Graph torus_graph(const std::vector<Index>& sides) { return detail::lattice(sides, true); }

inline Graph path_graph(Index nodes) { return grid_graph({nodes}); }

inline Graph cycle_graph(Index nodes) { return torus_graph({nodes}); }

inline Graph hypercube_graph(int dimensions) {
  detail::require(dimensions >= 0 && dimensions < 31, "a hypercube has 0 to 30 dimensions");
  return grid_graph(std::vector<Index>(dimensions, 2));
}

inline Graph complete_bipartite_graph(Index left, Index right) {
  const double a = detail::checked_size(left);
  const double b = detail::checked_size(right);
  detail::GraphSketch sketch(a + b, a * b);
  for (Index pair = 0; pair < left * right; ++pair) sketch.join(pair / right, left + pair % right);
  return sketch.graph();
}

/// Node 0 is the centre.
inline Graph star_graph(Index leaves) { return complete_bipartite_graph(1, leaves); }

/// Node i hangs from node (i − 1) / 2.
inline Graph binary_tree_graph(Index nodes) {
  detail::GraphSketch sketch(detail::checked_size(nodes), detail::checked_size(nodes));
  for (Index node = 1; node < nodes; ++node) sketch.join(node, (node - 1) / 2);
  return sketch.graph();
}

/// Two cliques, joined through a path of `path_nodes` further nodes.
inline Graph barbell_graph(Index clique_size, Index path_nodes = 0) {
  detail::require(clique_size > 0, "a clique needs at least one node");
  const double size = detail::checked_size(clique_size);
  const double between = detail::checked_size(path_nodes);
  detail::GraphSketch sketch(2 * size + between, size * size + between);
  sketch.clique(0, clique_size);
  sketch.path(clique_size - 1, clique_size + path_nodes + 1);
  sketch.clique(clique_size + path_nodes, 2 * clique_size + path_nodes);
  return sketch.graph();
}

/// The last node of each clique is joined to the first of the next.
inline Graph ring_of_cliques(Index cliques, Index clique_size) {
  const double nodes = detail::checked_size(cliques) * detail::checked_size(clique_size);
  detail::GraphSketch sketch(nodes, nodes * detail::checked_size(clique_size) / 2);
  for (Index first = 0; first < cliques * clique_size; first += clique_size) {
    sketch.clique(first, first + clique_size);
    sketch.join(first + clique_size - 1, (first + clique_size) % (cliques * clique_size));
  }
  return sketch.graph();
}

inline Graph complete_graph(Index nodes) { return ring_of_cliques(1, nodes); }

/// The stochastic block model: blocks of consecutive nodes, with each pair joined with probability
/// `inside` within a block and `between` otherwise.
inline PlantedGraph planted_partition(const std::vector<Index>& sizes, double inside,
                                      double between, std::uint64_t seed = 0) {
  detail::require_probability(inside);
  detail::require_probability(between);
  double n = 0;
  double squares = 0;
  for (const Index size : sizes) {
    n += detail::checked_size(size);
    squares += detail::checked_size(size) * detail::checked_size(size);
  }
  detail::GraphSketch sketch(n, (squares * inside + (n * n - squares) * between) / 2);
  detail::Random random(seed);
  Labels labels(static_cast<Index>(n));
  Index node = 0;
  for (int block = 0; block < std::ssize(sizes); ++block) {
    for (const Index end = node + sizes[block]; node < end; ++node) {
      labels[node] = block;
      sketch.join_at_random(node, node + 1, end, inside, random);
      sketch.join_at_random(node, end, labels.size(), between, random);
    }
  }
  return {sketch.graph(), labels};
}

/// Erdős–Rényi: each pair is joined with the given probability.
inline Graph random_graph(Index nodes, double probability, std::uint64_t seed = 0) {
  return planted_partition({nodes}, probability, 0, seed).graph;
}

/// Barabási–Albert: each new node joins `links` older ones, chosen in proportion to their degrees.
inline Graph preferential_attachment_graph(Index nodes, Index links, std::uint64_t seed = 0) {
  detail::require(links >= 1 && links < nodes, "links must lie from 1 to ", nodes - 1);
  const double n = detail::checked_size(nodes);
  detail::GraphSketch sketch(n, n * detail::checked_size(links));
  detail::Random random(seed);
  std::vector<Index> edge_ends;
  std::vector<Index> chosen(links);
  std::iota(chosen.begin(), chosen.end(), 0);
  for (Index node = links; node < nodes; ++node) {
    for (const Index older : chosen) {
      sketch.join(node, older);
      edge_ends.insert(edge_ends.end(), {node, older});
    }
    for (chosen.clear(); std::ssize(chosen) < links;) {
      const Index next = edge_ends[random.below(std::ssize(edge_ends))];
      if (std::find(chosen.begin(), chosen.end(), next) == chosen.end()) chosen.push_back(next);
    }
  }
  return sketch.graph();
}

/// Watts–Strogatz: a ring where each node joins the next `reach`, with the far end of each edge
/// moved to a random node with probability `rewiring`.
inline Graph small_world_graph(Index nodes, Index reach, double rewiring, std::uint64_t seed = 0) {
  detail::require_probability(rewiring);
  const double n = detail::checked_size(nodes);
  detail::GraphSketch sketch(n, n * detail::checked_size(reach));
  detail::Random random(seed);
  for (Index node = 0; node < nodes; ++node) {
    for (Index step = 1; step <= reach; ++step) {
      sketch.join(node, random.uniform() < rewiring ? random.below(nodes) : (node + step) % nodes);
    }
  }
  return sketch.graph();
}

}  // namespace cheeger
