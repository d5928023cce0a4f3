#pragma once

// A graph's matrices. Assign a sparse one to an Eigen::MatrixXd for its dense form.

#include <cmath>
#include <limits>
#include <utility>

#include <cheeger/detail/graph/graph.hpp>

namespace cheeger {

using SparseMatrix = Eigen::SparseMatrix<double>;

enum class Laplacian {
  normalized,     ///< D^-½ (D − A) D^-½
  combinatorial,  ///< D − A
  random_walk,    ///< D⁻¹ (D − A)
};

namespace detail {

/// Each degree to a power, with 0 for an isolated node.
inline Eigen::VectorXd degree_powers(const Csr& graph, double power, double unit) {
  Eigen::VectorXd result(graph.nodes());
  for (Index node = 0; node < graph.nodes(); ++node) {
    const double degree = graph.degrees[node];
    result[node] = degree == 0 ? 0 : std::pow(degree, power) * std::pow(unit, power);
    require(std::isfinite(result[node]), "the degrees, to the power ", power,
            ", overflow a double");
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
      require(std::isfinite(value), "the degree of node ", row, " overflows a double");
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

}  // namespace detail

SparseMatrix adjacency_matrix(const Adjacency auto& adjacency) {
  const Graph& graph = detail::as_graph(adjacency);
  return sparse_from_rows(graph.csr(), false, [&](Index, Index, double weight) {
    return weight * graph.weight_unit();
  });
}

/// The diagonal of D.
Eigen::VectorXd degrees(const Adjacency auto& adjacency) {
  const Graph& graph = detail::as_graph(adjacency);
  return degree_powers(graph.csr(), 1, graph.weight_unit());
}

/// The diagonal of D⁻¹, with 0 for an isolated node.
Eigen::VectorXd inverse_degrees(const Adjacency auto& adjacency) {
  const Graph& graph = detail::as_graph(adjacency);
  return degree_powers(graph.csr(), -1, graph.weight_unit());
}

/// The diagonal of D^-½, with 0 for an isolated node.
Eigen::VectorXd inverse_sqrt_degrees(const Adjacency auto& adjacency) {
  const Graph& graph = detail::as_graph(adjacency);
  return degree_powers(graph.csr(), -0.5, graph.weight_unit());
}

/// An isolated node has a zero row in each kind.
SparseMatrix laplacian_matrix(const Adjacency auto& adjacency,
                              Laplacian kind = Laplacian::normalized) {
  const Graph& graph = detail::as_graph(adjacency);
  const detail::LaplacianScaling scaling(graph, kind);
  return sparse_from_rows(graph.csr(), true, [&](Index row, Index column, double weight) {
    return -weight * (scaling.left[row] * scaling.right[column]);
  });
}

Eigen::MatrixXd dense_laplacian(const Adjacency auto& adjacency,
                                Laplacian kind = Laplacian::normalized) {
  const Graph& graph = detail::as_graph(adjacency);
  const auto n = static_cast<double>(graph.nodes());
  detail::require_memory(8 * n * n, detail::message("a dense matrix of ", graph.nodes(), " rows"));
  return laplacian_matrix(graph, kind).toDense();
}

/// A Laplacian that multiplies without forming its matrix. It owns its graph.
class LaplacianOperator {
 public:
  explicit LaplacianOperator(Graph graph, Laplacian kind = Laplacian::normalized)
      : graph_(std::move(graph)), scaling_(graph_, kind) {}

  template <detail::EigenMatrix Matrix>
  explicit LaplacianOperator(const Matrix& adjacency, Laplacian kind = Laplacian::normalized)
      : LaplacianOperator(Graph(adjacency), kind) {}

  [[nodiscard]] Index rows() const { return graph_.nodes(); }

  Eigen::MatrixXd operator*(const Eigen::MatrixXd& vectors) const {
    detail::require(vectors.rows() == rows(), "the vectors have ", vectors.rows(), " rows for ",
                    rows(), " nodes");
    Eigen::MatrixXd product(rows(), vectors.cols());
    Eigen::VectorXd x(rows());
    for (Index column = 0; column < vectors.cols(); ++column) {
      for (Index u = 0; u < rows(); ++u) x[u] = scaling_.right[u] * vectors(u, column);
      for (Index u = 0; u < rows(); ++u) {
        double sum = 0;
        graph_.csr().for_each_neighbour(u, [&](Node v, double w) { sum += w * (x[u] - x[v]); });
        product(u, column) = scaling_.left[u] * sum;
      }
    }
    return product;
  }

 private:
  Graph graph_;
  detail::LaplacianScaling scaling_;
};

/// xᵀMx for the Laplacian M, summed over edges so that nothing cancels.
double quadratic_form(const Adjacency auto& adjacency, const Eigen::VectorXd& x,
                      Laplacian kind = Laplacian::combinatorial) {
  const Graph& graph = detail::as_graph(adjacency);
  detail::require(x.size() == graph.nodes(), "the vector has ", x.size(), " entries for ",
                  graph.nodes(), " nodes");
  const detail::LaplacianScaling scaling(graph, kind);
  const Eigen::VectorXd left = scaling.left.cwiseProduct(x);
  const Eigen::VectorXd right = scaling.right.cwiseProduct(x);
  double sum = 0;
  for (Index u = 0; u < graph.nodes(); ++u) {
    graph.csr().for_each_neighbour(u, [&](Node v, double weight) {
      if (u < v) sum += weight * (left[u] - left[v]) * (right[u] - right[v]);
    });
  }
  return sum;
}

/// xᵀMx / xᵀx for the Laplacian M.
double rayleigh_quotient(const Adjacency auto& adjacency, const Eigen::VectorXd& x,
                         Laplacian kind = Laplacian::combinatorial) {
  const double length = x.stableNorm();
  detail::require(length > 0, "the Rayleigh quotient needs a vector that is not zero");
  return quadratic_form(adjacency, x / length, kind);
}

}  // namespace cheeger
