#pragma once

// The lowest eigenpairs of any symmetric matrix or operator.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <utility>

#include <cheeger/detail/eigen/general_operator.hpp>
#include <cheeger/detail/eigen/laplacian_spectrum.hpp>

namespace cheeger {

struct EigenOptions {
  /// The relative error allowed in each eigenvalue, down to rounding error of the matrix's norm.
  double tolerance = 1e-6;
  /// `multilevel` needs a graph's D − A, plus at most a diagonal that is not negative.
  Engine engine = Engine::automatic;
  int max_iterations = detail::default_max_iterations;
  /// Vectors from an earlier solve, to start from.
  Eigen::MatrixXd start = {};
  RunControl run = {};
};

/// A symmetric operator without a matrix, such as `LaplacianOperator`.
template <class Op>
concept SymmetricOperator = !detail::EigenMatrix<Op> && requires(const Op& op, Eigen::MatrixXd x) {
  { op.rows() } -> std::convertible_to<Index>;
  { op.operator*(x) } -> std::convertible_to<Eigen::MatrixXd>;
};

namespace detail {

inline EigenRequest checked_request(Index k, Index n, const EigenOptions& options) {
  require_solvable(k, n, options.tolerance, options.max_iterations, options.start);
  return {.count = k,
          .tolerance = options.tolerance,
          .engine = options.engine,
          .max_iterations = options.max_iterations,
          .start = options.start};
}

/// Any symmetric matrix is D − A + diag(ground) for weights A of either sign, so the graph kernels
/// can multiply by it. If no weight or ground is negative, it is a graph's problem outright.
inline Eigenpairs matrix_eigenpairs(const Context& context, RawRows off_diagonal,
                                    Buffer<double> diagonal, Index k, const EigenOptions& options) {
  Csr& rows = off_diagonal.rows;
  const EigenRequest request = checked_request(k, rows.nodes(), options);
  if (!rows.weighted()) rows.weights.assign(rows.entries(), 1);
  double largest = std::numeric_limits<double>::min();
  for (double& weight : rows.weights)
    largest = std::max(largest, std::abs(weight *= -off_diagonal.unit));
  for (const double entry : diagonal) largest = std::max(largest, std::abs(entry));
  const double scale = std::ldexp(1.0, std::ilogb(largest));
  bool is_graph = true;
  for (double& weight : rows.weights) is_graph = (weight /= scale) > 0 && is_graph;
  rows.sum_degrees(context);

  Buffer<double>& ground = diagonal;
  for (Index i = 0; i < rows.nodes(); ++i) {
    const double rounding = std::numeric_limits<double>::epsilon() *
                            std::sqrt(4.0 * static_cast<double>(rows.row_size(i))) *
                            rows.degrees[i];
    ground[i] = ground[i] / scale - rows.degrees[i];
    if (std::abs(ground[i]) <= rounding) ground[i] = 0;
    is_graph = is_graph && ground[i] >= 0;
  }
  if (!is_graph) {
    const Buffer<double> ones(rows.nodes(), 1);
    const PencilOperator op(context, {rows, ones, ground}, {0, k, Precision::full});
    return general_eigenpairs(context, op, scale, request);
  }
  const Graph graph(context, {std::move(rows), scale});
  for (double& entry : ground) entry *= scale / graph.weight_unit();
  if (std::all_of(ground.begin(), ground.end(), [](double g) { return g == 0; })) ground.clear();
  return graph_spectrum(context, graph, k,
                        {Laplacian::combinatorial, options.tolerance, options.engine,
                         options.max_iterations, options.start},
                        ground);
}

}  // namespace detail

/// The k algebraically smallest eigenpairs of a symmetric matrix, or of one triangle of it.
template <detail::EigenMatrix Matrix>
Eigenpairs smallest_eigenpairs(const Matrix& symmetric, Index k, const EigenOptions& options = {}) {
  const detail::Context context(options.run);
  const auto& matrix = detail::stored(symmetric);
  detail::RawRows off_diagonal = rows_from_matrix(context, matrix, detail::Signs::any);
  detail::Buffer<double> diagonal(matrix.rows(), 0);
  for (Index i = 0; i < matrix.rows(); ++i) {
    detail::for_each_stored(matrix, i,
                            [&](Index j, double value) { diagonal[i] += i == j ? value : 0; });
  }
  return matrix_eigenpairs(context, std::move(off_diagonal), std::move(diagonal), k, options);
}

/// For the operator of `size` rows that `multiply` applies to each column of an Eigen::MatrixXd.
/// It is called on the calling thread.
template <std::invocable<const Eigen::MatrixXd&> Multiply>
Eigenpairs smallest_eigenpairs(Index size, const Multiply& multiply, Index k,
                               const EigenOptions& options = {}) {
  const detail::Context context(options.run);
  const detail::EigenRequest request = detail::checked_request(k, size, options);
  detail::require_node_count(size);
  const detail::MatrixFreeOperator op(
      context, size, [&](const Eigen::MatrixXd& x) -> Eigen::MatrixXd { return multiply(x); });
  return general_eigenpairs(context, op, op.scale(), request);
}

Eigenpairs smallest_eigenpairs(const SymmetricOperator auto& op, Index k,
                               const EigenOptions& options = {}) {
  return smallest_eigenpairs(
      op.rows(), [&](const Eigen::MatrixXd& x) -> Eigen::MatrixXd { return op * x; }, k, options);
}

}  // namespace cheeger
