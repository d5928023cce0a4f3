#pragma once

// The Bethe Hessian (r² − 1)·I + D − r·A has one negative eigenvalue for each community that can
// be told from noise (Saade, Krzakala and Zdeborová, 2014), even in very sparse graphs. With
// weights, their squares take the place of the degrees.

#include <algorithm>
#include <cmath>
#include <utility>

#include <cheeger/detail/eigen/lowest_pairs.hpp>

namespace cheeger::detail {

inline Index count_below(double bound, const Eigen::VectorXd& values) {
  return std::count_if(values.data(), values.data() + values.size(),
                       [&](double x) { return x < bound; });
}

/// The negative eigenvalues of the Bethe Hessian within the span of the modes.
inline Index bethe_hessian_count(const Context& context, const Csr& graph,
                                 const LowestPairs& modes) {
  const Index n = graph.nodes();
  const double unit = *std::max_element(graph.degrees.begin(), graph.degrees.end());
  Buffer<double> squares(n, 0);
  double square_sum = 0;
  double fourth_powers = 0;
  double neighbour_squares = 0;
  for (Index node = 0; node < n; ++node) {
    graph.for_each_neighbour(node, [&](Node, double weight) {
      const double square = (weight / unit) * (weight / unit);
      squares[node] += square;
      fourth_powers += square * square;
    });
    square_sum += squares[node];
    neighbour_squares += squares[node] * squares[node];
  }
  const double one = fourth_powers / square_sum;
  double walks = 0;  // Of three steps, none of which turns back.
  for (Index node = 0; node < n; ++node) {
    graph.for_each_neighbour(node, [&](Node neighbour, double weight) {
      const double square = (weight / unit) * (weight / unit);
      walks += (squares[node] - square) * square * (squares[neighbour] - square);
    });
  }
  // How fast such walks multiply. One step overrates it where hubs lead to leaves.
  const double growth =
      std::min(neighbour_squares / square_sum - one, std::sqrt(std::max(0.0, walks) / square_sum));
  // A little above the noise threshold, which chance alone crosses in small graphs.
  const double r = 1.05 * std::sqrt(std::max(one, growth));

  // H / r is the Laplacian plus a diagonal.
  Buffer<double> ground(n);
  for (Index i = 0; i < n; ++i)
    ground[i] = (r * r - one + squares[i]) / r * unit - graph.degrees[i];
  const Buffer<double> ones(n, 1);
  const Pencil hessian{graph, ones, ground};

  // The modes solve a problem with a smaller τ. Jacobi steps on H bring them nearer its own.
  Buffer<double>& diagonal = squares;
  for (Index i = 0; i < n; ++i) diagonal[i] = hessian.diagonal(i);
  Vectors vectors = converted(context, modes.vectors, modes.vectors.width(), Precision::full);
  Vectors other = vectors.with_rows(n);
  const PencilOperator jacobi(context, hessian, vectors, diagonal);
  for (int sweep = 0; sweep < 4; ++sweep) {
    jacobi.apply(context, {.product = -0.8, .own = 1}, vectors, other);
    std::swap(vectors, other);
  }
  const PencilOperator op(context, hessian, vectors);
  op.apply(context, {}, vectors, other);
  const auto grams = project(context, op, vectors, other);
  const Eigen::VectorXd values =
      ritz_pairs(context, grams[0], grams[1], 0, modes.columns(), 1e10).values;
  // From 100 nodes on, one random graph in a hundred has a second value just below zero.
  const double chance =
      n < 100 ? 0 : std::min(0.15, 6 * std::pow(n, -2.0 / 3)) * std::sqrt(one) * unit;
  return count_below(-chance, values) < 2 ? 1 : count_below(0, values);
}

}  // namespace cheeger::detail
