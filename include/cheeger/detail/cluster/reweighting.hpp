#pragma once

// Weights say which of a node's edges matter most. Their scale from one node to the next says
// little about clusters, and lets one heavy hub, edge or region outweigh all the rest.

#include <algorithm>
#include <cmath>

#include <cheeger/detail/cluster/constants.hpp>
#include <cheeger/detail/graph/csr.hpp>

namespace cheeger::detail {

/// Scales each node's weights, symmetrically, until its degree is near its number of neighbours
/// (Sinkhorn and Knopp, 1967), and lets no single edge outweigh the others at a node.
inline Csr reweighted(const Context& context, Csr graph) {
  Buffer<double> factors(graph.nodes());
  for (int step = 0; step < reweighting_steps; ++step) {
    parallel_for(context, graph.nodes(), light_grain, [&](Index node) {
      const auto size = static_cast<double>(graph.row_size(node));
      factors[node] = size > 0 ? std::sqrt(size) / std::sqrt(graph.degrees[node]) : 0;
    });
    parallel_for(context, graph.nodes(), graph.grain(), [&](Index node) {
      double degree = 0;
      for (Index e = graph.offsets[node]; e < graph.offsets[node + 1]; ++e) {
        const Node other = graph.targets[e];
        // In this order both ends get the same bits, and no product leaves the range.
        const auto [low, high] = std::minmax(factors[node], factors[other]);
        const auto size =
            static_cast<double>(std::min(graph.row_size(node), graph.row_size(other)));
        constexpr double lightest = 1e-100;
        degree += graph.weights[e] = std::clamp(graph.weights[e] * high * low, lightest,
                                                std::max(1.0, heaviest_share * size));
      }
      graph.degrees[node] = degree;
    });
  }
  return graph;
}

}  // namespace cheeger::detail
