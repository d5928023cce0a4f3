#pragma once

// The lowest eigenpairs of any symmetric matrix or operator.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <utility>

#include <cheeger/detail/eigen/general_operator.hpp>
#include <cheeger/detail/eigen/laplacian_spectrum.hpp>

namespace cheeger::detail {

inline EigenRequest checked_request(Index k, Index n, const EigenOptions& options) {
  require_solvable(k, n, options.tolerance, options.max_iterations, options.start);
  return {.count = k,
          .tolerance = options.tolerance,
          .engine = options.engine,
          .max_iterations = options.max_iterations,
          .start = options.start};
}

/// Any symmetric matrix is D − A + diag(diagonal_shift) for weights A of either sign, so the graph
/// kernels can multiply by it. If no weight or diagonal_shift is negative, it is a graph's problem
/// outright.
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

  Buffer<double>& diagonal_shift = diagonal;
  for (Index i = 0; i < rows.nodes(); ++i) {
    const double rounding = std::numeric_limits<double>::epsilon() *
                            std::sqrt(4.0 * static_cast<double>(rows.row_size(i))) *
                            rows.degrees[i];
    diagonal_shift[i] = diagonal_shift[i] / scale - rows.degrees[i];
    if (std::abs(diagonal_shift[i]) <= rounding) diagonal_shift[i] = 0;
    is_graph = is_graph && diagonal_shift[i] >= 0;
  }
  if (!is_graph) {
    const Buffer<double> ones(rows.nodes(), 1);
    const PencilOperator op(context, {rows, ones, diagonal_shift}, {0, k, Precision::full});
    return general_eigenpairs(context, op, scale, request);
  }
  const Graph graph(context, {std::move(rows), scale});
  for (double& entry : diagonal_shift) entry *= scale / graph.weight_unit();
  if (std::all_of(diagonal_shift.begin(), diagonal_shift.end(), [](double g) { return g == 0; }))
    diagonal_shift.clear();
  return graph_spectrum(context, graph, k,
                        {Laplacian::combinatorial, options.tolerance, options.engine,
                         options.max_iterations, options.start},
                        diagonal_shift);
}

}  // namespace cheeger::detail
