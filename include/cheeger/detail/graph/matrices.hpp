#pragma once

// A graph's matrices. Assign a sparse one to an Eigen::MatrixXd for its dense form.

#include <cmath>
#include <limits>
#include <utility>

#include <cheeger/detail/core/finite.hpp>
#include <cheeger/matrices.hpp>

namespace cheeger::detail {

/// Each degree to a power, with 0 for an isolated node.
inline Eigen::VectorXd degree_powers(const Csr& graph, double power, double unit) {
  Eigen::VectorXd result(graph.nodes());
  for (Index node = 0; node < graph.nodes(); ++node) {
    const double degree = graph.degrees[node];
    result[node] = degree == 0 ? 0 : std::pow(degree, power) * std::pow(unit, power);
    require(is_finite(result[node]), "the degrees, to the power ", power, ", overflow a double");
  }
  return result;
}

/// A Laplacian as diag(left) · (D − A) · diag(right), with D − A in the rows' own unit.
struct LaplacianScaling {
  Eigen::VectorXd left;
  Eigen::VectorXd right;

  LaplacianScaling(const Graph& graph, Laplacian kind)
      : left(Eigen::VectorXd::Constant(graph.nodes(), graph.weight_unit())),
        right(Eigen::VectorXd::Ones(graph.nodes())) {
    if (kind == Laplacian::normalized) left = right = degree_powers(graph.csr(), -0.5, 1);
    if (kind == Laplacian::random_walk) left = degree_powers(graph.csr(), -1, 1);
  }
};

/// The matrix with `entry(row, column, weight)` at each edge and, if `with_diagonal`,
/// `entry(node, node, −degree)` at each node that has an edge.
template <class Entry>
SparseMatrix sparse_from_rows(const Csr& graph, bool with_diagonal, Entry entry) {
  const Index n = graph.nodes();
  const Index size = graph.entries() + (with_diagonal ? n : 0);
  require<LimitError>(size <= std::numeric_limits<int>::max(), "the matrix would have ", size,
                      " entries, more than Eigen::SparseMatrix<double> can index");
  SparseMatrix matrix(n, n);
  matrix.reserve(size);
  for (Index column = 0; column < n; ++column) {
    const auto insert = [&](Index row, double weight) {
      const double value = matrix.insertBack(row, column) = entry(row, column, weight);
      require(is_finite(value), "the degree of node ", row, " overflows a double");
    };
    matrix.startVec(column);
    bool diagonal_due = with_diagonal && graph.row_size(column) > 0;
    graph.for_each_neighbour(column, [&](Index row, double weight) {
      if (row > column && std::exchange(diagonal_due, false))
        insert(column, -graph.degrees[column]);
      insert(row, weight);
    });
    if (diagonal_due) insert(column, -graph.degrees[column]);
  }
  matrix.finalize();
  return matrix;
}

}  // namespace cheeger::detail
