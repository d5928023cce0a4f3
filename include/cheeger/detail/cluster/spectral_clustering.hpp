#pragma once

// Graph → eigenvectors → embedding → labels → scores.

#include <algorithm>
#include <utility>

#include <cheeger/detail/cluster/apportion.hpp>
#include <cheeger/detail/cluster/embedding.hpp>
#include <cheeger/detail/graph/agreement.hpp>

namespace cheeger {

namespace detail {

inline void require_clusterable(const Graph& graph, int k, const ClusteringOptions& options) {
  require_part_count(k, graph.nodes());
  require_regularization(options.regularization);
  require(options.stability_trials >= 0, "stability_trials cannot be ", options.stability_trials);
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

inline Clustering cluster_graph(const Context& context, const Graph& graph, int k,
                                const ClusteringOptions& options) {
  return options.textbook ? textbook_clustering(context, graph, k, options)
                          : ComponentClusterer(context, graph.csr(), options).cluster(k);
}

/// Each weight times a factor between 0 and 2. Dropping edges instead would cut trees to pieces.
inline Graph perturbed(const Context& context, const Graph& graph, int trial) {
  const Csr& rows = graph.csr();
  RawRows raw{{rows.offsets, rows.targets, Buffer<double>(rows.entries()), {}}};
  parallel_for(context, rows.nodes(), rows.grain(), [&](Index u) {
    for (Index e = rows.offsets[u]; e < rows.offsets[u + 1]; ++e) {
      const Index v = rows.targets[e];
      Random random(scramble(context.seed) + trial, std::min(u, v) * rows.nodes() + std::max(u, v));
      raw.rows.weights[e] = rows.weight(e) * 2 * (1 - random.uniform());
    }
  });
  return {context, std::move(raw)};
}

/// Numbers the labels, and adds what follows from them.
inline Clustering with_scores(const Context& context, const Graph& graph, Clustering result,
                              ClusteringOptions options) {
  number_by_first_appearance(result.labels);
  static_cast<Scores&>(result) = scores(context, graph, result.labels, result.k);
  if (result.lower_bound)
    result.lower_bound = std::clamp(*result.lower_bound, 0.0, result.normalized_cut);
  if (!result.tempered) options.regularization = result.regularization;
  options.keep_embedding = false;
  for (int trial = 0; trial < options.stability_trials; ++trial) {
    const Labels other =
        cluster_graph(context, perturbed(context, graph, trial), result.k, options).labels;
    result.stability = result.stability.value_or(0) +
                       adjusted_rand_index(result.labels, other) / options.stability_trials;
  }
  return result;
}

}  // namespace detail

/// k clusters, for any graph.
Clustering spectral_clustering(const Adjacency auto& adjacency, int k,
                               const ClusteringOptions& options = {}) {
  const Graph& graph = detail::as_graph(adjacency, options.run);
  const detail::Context context = detail::context_for(graph, k, options.run);
  detail::require_clusterable(graph, k, options);
  return with_scores(context, graph, cluster_graph(context, graph, k, options), options);
}

/// Chooses the number of clusters too. It may be 1.
Clustering spectral_clustering(const Adjacency auto& adjacency, KRange range = {},
                               const ClusteringOptions& options = {}) {
  const Graph& graph = detail::as_graph(adjacency, options.run);
  const detail::Context context =
      detail::context_for(graph, detail::first_search(range), options.run);
  detail::require(range.min <= range.max, "the least k, ", range.min, ", is above the greatest, ",
                  range.max);
  detail::require_clusterable(graph, range.min, options);
  range.max = static_cast<int>(std::min<Index>(range.max, graph.nodes()));
  Clustering result = detail::ComponentClusterer(context, graph.csr(), options).cluster(range);
  if (options.textbook) {
    Clustering plain = textbook_clustering(context, graph, result.k, options);
    plain.candidates = std::move(result.candidates);
    plain.ambiguous = result.ambiguous;
    result = std::move(plain);
  }
  return with_scores(context, graph, std::move(result), options);
}

/// Rounds and refines the rows of any embedding, such as the first k columns of one that serves
/// several k. The result has no eigenvalues. Refinement serves modularity if `regularization` is
/// above 0, and otherwise the normalized cut.
Clustering cluster_embedding(const Adjacency auto& adjacency, const Eigen::MatrixXd& embedding,
                             int k, const ClusteringOptions& options = {}) {
  using namespace detail;
  const Graph& graph = as_graph(adjacency, options.run);
  const Context context(options.run);
  require_clusterable(graph, k, options);
  require(embedding.rows() == graph.nodes() && embedding.cols() > 0, "the embedding is ",
          embedding.rows(), " x ", embedding.cols(), " for ", graph.nodes(), " nodes");
  require(embedding.allFinite(), "the embedding holds NaN or infinity");
  require(options.rounding == Rounding::kmeans || embedding.cols() >= k,
          "pivoted QR needs at least k columns");
  require(options.stability_trials == 0,
          "stability needs spectral_clustering, which can solve again");
  const double largest = std::max(embedding.cwiseAbs().maxCoeff(), 1e-300);
  const Block<float> rows = embedding_rows(context, as_vectors(embedding), 0,
                                           Buffer<double>(embedding.cols(), 1 / largest),
                                           options.scale_rows.value_or(!options.textbook));
  Clustering result;
  result.k = k;
  result.regularization = options.regularization.value_or(0);
  result.components = components(context, graph.csr()).count;
  result.labels =
      round_and_refine(context, graph.csr(), rows, k, options, result.regularization > 0);
  return with_scores(context, graph, std::move(result), options);
}

}  // namespace cheeger
