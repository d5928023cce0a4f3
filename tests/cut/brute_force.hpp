#pragma once

// The best cuts of a small graph, straight from the definitions.

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <vector>

#include <cheeger/graph.hpp>

struct BestCuts {
  double conductance = std::numeric_limits<double>::infinity();
  double sparsity = conductance;
  double cut_size = conductance;
};

inline BestCuts brute_force(const cheeger::Graph& graph) {
  const std::vector<cheeger::Edge> edges = graph.edge_list();
  const long n = graph.nodes();
  BestCuts best;
  for (unsigned set = 1; set < 1U << (n - 1); ++set) {
    double cut = 0;
    double inside = 0;
    double outside = 0;
    for (const auto& [from, to, weight] : edges) {
      const unsigned ends = (set >> from) % 2 + (set >> to) % 2;
      cut += ends == 1 ? weight : 0;
      inside += ends * weight;
      outside += (2 - ends) * weight;
    }
    const long size = std::popcount(set);
    best.conductance = std::min(best.conductance, cut > 0 ? cut / std::min(inside, outside) : 0);
    best.sparsity = std::min(best.sparsity, cut / static_cast<double>(std::min(size, n - size)));
    best.cut_size = std::min(best.cut_size, cut);
  }
  return best;
}

/// first … last.
inline std::vector<cheeger::Node> node_range(int first, int last) {
  std::vector<cheeger::Node> nodes(last - first + 1);
  std::iota(nodes.begin(), nodes.end(), first);
  return nodes;
}
