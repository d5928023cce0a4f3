#pragma once

// Numbers that are distances: how to tell them from weights, and how to make weights of them.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <cheeger/detail/graph/assemble.hpp>
#include <cheeger/detail/graph/symmetry.hpp>
#include <cheeger/detail/io/sparse_rows.hpp>
#include <cheeger/io/read.hpp>

namespace cheeger::detail {

/// The weight from one node to another in sorted rows, or 0.
inline double arc_weight(const Csr& rows, Index from, Index to) {
  const Index entry = find_entry(rows, from, to);
  return entry < 0 ? 0 : rows.weight(entry);
}

/// Distances join nearly all pairs, their roots obey the triangle inequality, and they grow as two
/// nodes' rows differ. Affinities shrink as the rows differ. In many dimensions that growth is
/// faint, and the sign is then a tail of a few short distances, where affinities have large ones.
inline bool looks_like_distances(const Csr& rows) {
  constexpr Index most_nodes = 48;
  constexpr double nearly_all = 0.9;  // Equal points are at distance 0, which leaves no edge.
  constexpr double rounding = 1.05;
  constexpr double clear_correlation = 0.3;
  constexpr double standard_errors = 3;
  const Index nodes = rows.nodes();
  const Index n = std::min(nodes, most_nodes);
  if (n < 3 || !rows.weighted() ||
      static_cast<double>(rows.entries()) < nearly_all * static_cast<double>(nodes * (nodes - 1)))
    return false;
  Eigen::ArrayXXd d = Eigen::ArrayXXd::Zero(n, n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j)
      d(i, j) = d(j, i) = arc_weight(rows, i * nodes / n, j * nodes / n);
  }
  if (d.maxCoeff() == 0) return false;
  d /= d.maxCoeff();
  const Eigen::ArrayXXd roots = d.sqrt();
  Eigen::ArrayX2d pairs(n * (n - 1) / 2, 2);
  for (Index i = 0, pair = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j) {
      if (roots(i, j) > rounding * (roots.col(i) + roots.col(j)).minCoeff()) return false;
      const double apart = (d.col(i) - d.col(j)).square().sum() - 2 * d(i, j) * d(i, j);
      pairs.row(pair++) << d(i, j), std::sqrt(std::max(apart, 0.0));
    }
  }
  pairs.rowwise() -= pairs.colwise().mean().eval();
  const Eigen::Array2d spreads = pairs.square().colwise().sum().sqrt();
  if (spreads.minCoeff() <= 1e-6) return false;
  const double root = std::sqrt(pairs.rows());
  const double correlation = pairs.rowwise().prod().sum() / spreads.prod();
  const double skewness = root * (pairs.col(0) / spreads[0]).cube().sum();
  const double skewness_error = std::sqrt(6) / root;
  return correlation > std::max(clear_correlation, standard_errors / root) ||
         (correlation > -clear_correlation && skewness < -1 - standard_errors * skewness_error);
}

inline void tabulate_distances(const Csr& pairs, PointTable& table) {
  const Index n = pairs.nodes();
  if (pairs.entries() < n * (n - 1)) return copy_rows(pairs, n, n, 0, table.sparse);
  table.points.setZero(n, n);
  for (Index i = 0; i < n; ++i)
    pairs.for_each_neighbour(i, [&](Node j, double distance) { table.points(i, j) = distance; });
}

/// As many as a graph of points has by default.
inline constexpr std::size_t nearest_by_distance = 10;

/// Each node's nearest others, as a distance and a node, from the nearest on.
using Nearest = std::vector<std::vector<std::pair<double, Node>>>;

inline Nearest nearest_listed(const Csr& pairs) {
  Nearest nearest(pairs.nodes());
  for (Index node = 0; node < pairs.nodes(); ++node) {
    auto& list = nearest[node];
    pairs.for_each_neighbour(node, [&](Node target, double distance) {
      const std::pair other(distance, target);
      if (list.size() == nearest_by_distance && other >= list.back()) return;
      list.insert(std::upper_bound(list.begin(), list.end(), other), other);
      if (list.size() > nearest_by_distance) list.pop_back();
    });
  }
  return nearest;
}

/// Joins each node to its nearest with the weight exp(−2d² / sᵢsⱼ), where s is the root mean square
/// distance from a node to them (Zelnik-Manor and Perona, 2004).
inline Arcs affinities_of(const Csr& pairs) {
  const Index nodes = pairs.nodes();
  constexpr double largest_exponent = 230;  // A weight of 1e-100, so that no edge underflows.
  const Nearest nearest = nearest_listed(pairs);
  std::vector<double> scales(nodes);
  for (Index node = 0; node < nodes; ++node) {
    const double root = std::sqrt(static_cast<double>(nearest[node].size()));
    for (const auto& other : nearest[node])
      scales[node] = std::hypot(scales[node], other.first / root);
  }
  Arcs arcs;
  for (Index node = 0; node < nodes; ++node) {
    for (const auto& [distance, other] : nearest[node]) {
      const auto& theirs = nearest[other];
      if (other < node && std::any_of(theirs.begin(), theirs.end(),
                                      [&](auto& held) { return held.second == node; }))
        continue;
      double exponent = distance == 0 ? 0 : largest_exponent;
      if (scales[node] > 0 && scales[other] > 0) {
        exponent = std::min(2 * (distance / scales[node]) * (distance / scales[other]), exponent);
      }
      arcs.add(node, other, std::exp(-exponent));
    }
  }
  return arcs;
}

}  // namespace cheeger::detail
