#pragma once

// Measurements of a connected graph, from which the method is chosen.

#include <algorithm>
#include <cmath>
#include <vector>

#include <cheeger/detail/petsc/local_graph.hpp>

namespace cheeger::detail::petsc {

/// The first of the nodes with the most neighbours.
inline Index hub_of(const LocalGraph& graph) {
  Index most = 0;
  for (Index i = 0; i < graph.own; ++i) most = std::max(most, graph.rows.row_size(i));
  most = graph.ranks.max(most);
  Index hub = 0;
  while (hub < graph.own && graph.rows.row_size(hub) < most) ++hub;
  return graph.ranks.min(hub < graph.own ? graph.first + hub : graph.nodes);
}

/// Whether the graph is wide, and balls around its hub grow as in at most four dimensions. Where
/// they grow faster, the coarse matrices of smoothed aggregation would be dense.
inline bool is_mesh_like(const LocalGraph& graph) {
  constexpr Index most_growth = 16;  // From one radius to twice that.
  constexpr int last_radius = 8;
  std::vector<int> inside(graph.own);
  if (const Index hub = hub_of(graph); graph.owns(hub)) inside[hub - graph.first] = 1;
  std::vector<Index> sizes{1};
  for (int radius = 1; radius <= last_radius; ++radius) {
    const std::vector<int> before = graph.with_ghosts(inside);
    for (Index i = 0; i < graph.own; ++i) {
      for (const Node neighbour : graph.rows.neighbours(i)) inside[i] |= before[neighbour];
    }
    const auto size = graph.ranks.sum<Index>(std::count(inside.begin(), inside.end(), 1));
    if (2 * size > graph.nodes || (radius % 2 == 0 && size > most_growth * sizes[radius / 2]))
      return false;
    sizes.push_back(size);
  }
  return true;
}

/// The standard deviation of the logarithm of the number of neighbours.
inline double log_degree_deviation(const LocalGraph& graph) {
  Eigen::Vector2d moments = Eigen::Vector2d::Zero();
  for (Index i = 0; i < graph.own; ++i) {
    const double size = std::log(static_cast<double>(graph.rows.row_size(i)));
    moments += Eigen::Vector2d(size, size * size) / static_cast<double>(graph.nodes);
  }
  graph.ranks.reduce(moments, MPI_SUM);
  return std::sqrt(std::max(0.0, moments[1] - moments[0] * moments[0]));
}

/// If the edges were random, the semicircle law would keep the spectrum of M^-½ A M^-½ within this
/// distance of 0, but for its top.
inline double noise_radius(const LocalGraph& graph, const Eigen::VectorXd& mass) {
  const std::vector<double> masses = graph.with_ghosts(mass);
  double squares = 0;
  for (Index i = 0; i < graph.own; ++i) {
    graph.rows.for_each_neighbour(
        i, [&](Node v, double weight) { squares += weight / masses[i] * (weight / masses[v]); });
  }
  return 2 * std::sqrt(graph.ranks.sum(squares) / static_cast<double>(graph.nodes));
}

}  // namespace cheeger::detail::petsc
