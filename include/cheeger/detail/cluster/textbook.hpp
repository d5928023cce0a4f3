#pragma once

// k-means on the k lowest eigenvectors of the normalized Laplacian (von Luxburg, 2007).

#include <algorithm>

#include <cheeger/detail/cluster/spectral.hpp>
#include <cheeger/detail/eigen/laplacian_spectrum.hpp>
#include <cheeger/spectrum.hpp>

namespace cheeger::detail {

inline Eigenpairs regularized_spectrum(const Context& context, const Graph& graph, Index k,
                                       double share, const Eigen::MatrixXd& start = {}) {
  const double tau = added_degree(graph.csr(), share);
  return graph_spectrum(context, graph, k, {.start = start},
                        Buffer<double>(tau > 0 ? graph.nodes() : 0, tau));
}

inline Clustering textbook_clustering(const Context& context, const Graph& graph, int k,
                                      const ClusteringOptions& options) {
  const Index first = options.drop_first ? 1 : 0;
  require(first + k <= graph.nodes(), "without the first eigenvector, k must be below ",
          graph.nodes());
  Clustering result;
  result.k = k;
  result.regularization = options.regularization.value_or(0);
  const Eigenpairs pairs = regularized_spectrum(
      context, graph, std::min<Index>(k + 1, graph.nodes()), result.regularization);
  const Block<float> rows =
      embedding_rows(context, as_vectors(pairs.vectors), first, Buffer<double>(k, 1),
                     options.scale_rows.value_or(false));
  result.labels = round_and_refine(context, graph.csr(), rows, k, options, false);
  if (options.keep_embedding) {
    result.embedding.resize(graph.nodes(), k);
    for (Index e = 0; e < result.embedding.size(); ++e)
      result.embedding(e / k, e % k) = rows.row(e / k)[e % k];
  }
  result.eigenvalues = pairs.values;
  result.residuals = pairs.residuals;
  result.converged = pairs.converged;
  result.eigengap = pairs.values[pairs.values.size() - 1] - pairs.values[k - 1];
  if (pairs.converged && result.regularization == 0) {
    result.lower_bound = 0;
    for (int j = 0; j < k; ++j) *result.lower_bound += pairs.values[j] - pairs.errors[j];
  }
  result.components = components(context, graph.csr()).count;
  return result;
}

}  // namespace cheeger::detail
