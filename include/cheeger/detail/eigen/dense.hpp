#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include <cheeger/detail/eigen/operator.hpp>
#include <cheeger/detail/eigen/pencil.hpp>
#include <cheeger/detail/eigen/symmetric_qr.hpp>

namespace cheeger::detail {

inline void require_dense_memory(Index n) {
  require_memory(48.0 * static_cast<double>(n) * static_cast<double>(n),
                 message("a dense solve of ", n, " rows"));
}

/// K and M, from the products of an operator that takes blocks in double.
inline std::array<Eigen::MatrixXd, 2> dense_matrices(const Context& context, const Operator& op) {
  const Index n = op.size();
  require_dense_memory(n);
  const Vectors identity(Eigen::MatrixXd::Identity(n, n), n, n, Precision::full);
  Vectors images = identity.with_rows(n);
  op.apply(context, {}, identity, images);
  std::array matrices{images.left_columns(n),
                      op.mass_image(context, identity, images).left_columns(n)};
  for (Eigen::MatrixXd& matrix : matrices) {
    for (Index e = 0; e < n * n; ++e) matrix.data()[e] *= op.mass()[e % n];
  }
  return matrices;
}

/// A pencil's lowest pairs, with M-orthonormal vectors. A null vector comes first, and is exact.
inline DensePairs dense_eigenpairs(const Context& context, const Pencil& pencil, Index count) {
  const Index n = pencil.size();
  const Index nulls = pencil.null_vectors();
  require_dense_memory(n);
  Buffer<double> root(n);
  double top = 0;
  for (Index u = 0; u < n; ++u) {
    root[u] = std::sqrt(pencil.mass[u]);
    top = std::max(top, 2 * pencil.diagonal(u) / pencil.mass[u]);
  }
  // Lifting the null vector above the spectrum keeps it from mixing with values near zero.
  const double length = std::sqrt(std::reduce(pencil.mass.begin(), pencil.mass.end()));
  const double lift = 1.5 * top * static_cast<double>(nulls);
  Eigen::MatrixXd matrix(n, n);
  for (Index u = 0; u < n; ++u) {
    for (Index v = 0; v < n; ++v) matrix(v, u) = lift * (root[u] / length) * (root[v] / length);
    pencil.graph.for_each_neighbour(
        u, [&](Node v, double w) { matrix(v, u) -= w / root[u] / root[v]; });
    matrix(u, u) += pencil.diagonal(u) / pencil.mass[u];
  }

  const DensePairs rest = dense_eigenpairs(context, std::move(matrix), count - nulls);
  DensePairs pairs{Eigen::VectorXd(count), Eigen::MatrixXd(n, count)};
  for (Index j = 0; j < count; ++j) {
    pairs.values[j] = j < nulls ? 0 : rest.values[j - nulls];
    for (Index u = 0; u < n; ++u)
      pairs.vectors(u, j) = j < nulls ? 1 / length : rest.vectors(u, j - nulls) / root[u];
  }
  return pairs;
}

}  // namespace cheeger::detail
