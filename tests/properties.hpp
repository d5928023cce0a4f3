#pragma once

// Seeded cases for property tests.

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <vector>

#include <cheeger/detail/graph/generators.hpp>

#include "graphs.hpp"

/// `usual`, times the environment's CHEEGER_CASES for a long run.
inline int property_cases(int usual) {
  const char* const factor = std::getenv("CHEEGER_CASES");
  return factor == nullptr ? usual : static_cast<int>(usual * std::strtod(factor, nullptr));
}

/// A random order of 0 … count − 1.
inline std::vector<long> random_order(long count, std::uint64_t seed) {
  std::vector<long> order(count);
  std::iota(order.begin(), order.end(), 0);
  cheeger::detail::Random(seed).shuffle(order);
  return order;
}

/// Node i becomes node `order[i]`.
inline cheeger::Graph renumbered(const cheeger::Graph& graph, const std::vector<long>& order) {
  Edges edges;
  graph.for_each_edge([&](long u, long v, double w) { edges.push_back({order[u], order[v], w}); });
  return {graph.nodes(), edges};
}

inline cheeger::Graph scaled(const cheeger::Graph& graph, double factor) {
  Edges edges;
  add_graph(edges, graph, 0, factor);
  return {graph.nodes(), edges};
}

/// A graph of one of the usual families, with at most n nodes.
inline cheeger::Graph any_family(long n, cheeger::detail::Random& random) {
  using namespace cheeger;
  if (n < 4) return path_graph(n);
  const long side = 2 + random.below(static_cast<long>(std::sqrt(n)) - 1);
  const double sparse = std::min(1.0, (1 + 7 * random.uniform()) / static_cast<double>(n));
  switch (random.below(12)) {
    case 0:
      return path_graph(n);
    case 1:
      return cycle_graph(n);
    case 2:
      return star_graph(n - 1);
    case 3:
      return complete_bipartite_graph(side, n - side);
    case 4:
      return binary_tree_graph(n);
    case 5:
      return grid_graph({side, n / side});
    case 6:
      return torus_graph({side, n / side});
    case 7:
      return ring_of_cliques(n / side, side);
    case 8:
      return barbell_graph(side, n - 2 * side);
    case 9:
      return preferential_attachment_graph(n, 1 + random.below(3), random.bits());
    case 10:
      return random_graph(n,
                          n < 40           ? random.uniform()
                          : 4 * sparse > 1 ? 1
                                           : 4 * sparse,
                          random.bits());
    default:
      return random_graph(n, sparse, random.bits());
  }
}

/// 2 … max_nodes nodes in up to three pieces, which may be joined by one edge, weakly or not at
/// all, with isolated nodes, weights over up to twelve decades, and any numbering.
inline cheeger::Graph awkward_graph(std::uint64_t seed, long max_nodes) {
  cheeger::detail::Random random(seed, 99);
  const long n = 2 + random.below(max_nodes - 1);
  Edges edges;
  long first = 0;
  for (long pieces = 1 + random.below(5) / 2; pieces > 0 && first < n; --pieces) {
    const long size = pieces == 1 ? n - first : 1 + random.below(n - first);
    add_graph(edges, any_family(size, random), first);
    if (first > 0 && random.below(3) > 0) {
      edges.push_back({random.below(first), first, random.below(2) == 0 ? 1 : 1e-6});
    }
    first += size;
  }
  const double decades = std::vector<double>{0, 0, 1, 3, 12}[random.below(5)];
  for (auto& edge : edges) edge.weight *= std::pow(10, decades * (random.uniform() - 0.5));
  const cheeger::Graph graph(n, edges);
  return random.below(2) == 0 ? graph : renumbered(graph, random_order(n, seed));
}
