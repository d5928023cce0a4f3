#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <cheeger/detail/cluster/regularization.hpp>
#include <cheeger/detail/cluster/rounding.hpp>
#include <cheeger/detail/eigen/laplacian_spectrum.hpp>

namespace cheeger {

struct EmbeddingOptions {
  bool drop_first = false;    ///< Use v₂ … v_{d+1}.
  bool scale_rows = false;    ///< To unit length; a zero row stays zero.
  double regularization = 0;  ///< The share of the mean degree that is added to each degree.
  /// The vectors of an earlier solve, or its unscaled coordinates, to start from.
  Eigen::MatrixXd start = {};
  RunControl run = {};
};

struct Embedding {
  Eigen::MatrixXd coordinates;  ///< One row for each node.
  Eigen::VectorXd eigenvalues;  ///< One for each column.
  Eigen::VectorXd residuals;
  bool converged = true;
};

namespace detail {

inline Eigenpairs regularized_spectrum(const Context& context, const Graph& graph, Index k,
                                       double share, const Eigen::MatrixXd& start = {}) {
  require_regularization(share);
  const double tau = added_degree(graph.csr(), share);
  return graph_spectrum(context, graph, k, {.start = start},
                        Buffer<double>(tau > 0 ? graph.nodes() : 0, tau));
}

}  // namespace detail

/// The lowest eigenvectors of the normalized Laplacian, as coordinates for the nodes.
Embedding spectral_embedding(const Adjacency auto& adjacency, Index dimensions,
                             const EmbeddingOptions& options = {}) {
  const Graph& graph = detail::as_graph(adjacency, options.run);
  const Index dropped = options.drop_first ? 1 : 0;
  detail::require(dimensions >= 1 && dimensions <= graph.nodes() - dropped, "dimensions is ",
                  dimensions, "; it must lie from 1 to ", graph.nodes() - dropped);
  const Eigenpairs pairs =
      regularized_spectrum(detail::Context(options.run), graph, dimensions + dropped,
                           options.regularization, options.start);
  Embedding embedding{pairs.vectors.rightCols(dimensions), pairs.values.tail(dimensions),
                      pairs.residuals.tail(dimensions), pairs.converged};
  for (Index node = 0; options.scale_rows && node < graph.nodes(); ++node) {
    Eigen::RowVectorXd row = embedding.coordinates.row(node);
    detail::scale_to_unit_length({row.data(), row.data() + dimensions});
    embedding.coordinates.row(node) = row;
  }
  return embedding;
}

}  // namespace cheeger
