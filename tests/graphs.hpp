#pragma once

// Small graphs that many tests share.

#include <vector>

#include <cheeger/graph.hpp>

using Edges = std::vector<cheeger::Edge>;

/// A clique on first … last.
inline void add_clique(Edges& edges, long first, long last, double weight = 1) {
  for (long u = first; u <= last; ++u) {
    for (long v = u + 1; v <= last; ++v) edges.push_back({u, v, weight});
  }
}

/// A path through first … last.
inline void add_path(Edges& edges, long first, long last, double weight = 1) {
  for (long u = first; u < last; ++u) edges.push_back({u, u + 1, weight});
}

/// A copy of a graph, with its nodes numbered from `first`.
inline void add_graph(Edges& edges, const cheeger::Graph& graph, long first, double factor = 1) {
  graph.for_each_edge([&](long u, long v, double weight) {
    edges.push_back({first + u, first + v, factor * weight});
  });
}

/// Two cliques of `size` nodes and one edge between them.
inline cheeger::Graph two_cliques(double weight = 1, long size = 10) {
  Edges edges{{size - 1, size, weight}};
  add_clique(edges, 0, size - 1, weight);
  add_clique(edges, size, 2 * size - 1, weight);
  return {2 * size, edges};
}

/// The tutorial's graph, with its nodes 1 … 8 as 0 … 7.
inline cheeger::Graph worked_example() {
  return {8, Edges{{0, 1},
                   {0, 2},
                   {0, 3},
                   {0, 5},
                   {1, 2},
                   {1, 6},
                   {1, 7},
                   {2, 3},
                   {2, 4},
                   {3, 4},
                   {3, 7},
                   {4, 5},
                   {4, 6},
                   {5, 6},
                   {5, 7},
                   {6, 7}}};
}
