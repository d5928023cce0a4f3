#pragma once

// From eigenvectors to rows, and from rows to refined labels.

#include <algorithm>
#include <cmath>
#include <span>

#include <cheeger/detail/cluster/clustering.hpp>
#include <cheeger/detail/cut/refine_clusters.hpp>
#include <cheeger/detail/eigen/eigenpairs.hpp>
#include <cheeger/detail/eigen/vectors.hpp>
#include <cheeger/detail/kmeans/kmeans.hpp>
#include <cheeger/detail/kmeans/pivoted_qr.hpp>

namespace cheeger::detail {

/// Scales numbers to unit length, even if their squares would overflow or vanish. Zeros stay.
inline void scale_to_unit_length(std::span<double> row) {
  const double largest = largest_size(row);
  if (largest == 0) return;
  double squares = 0;
  for (const double x : row) squares += (x / largest) * (x / largest);
  for (double& x : row) x = x / largest / std::sqrt(squares);
}

/// Rows of `weights[c] · vectors(node, first + c)`, each scaled to unit length if `unit_rows`, and
/// otherwise by the square root of any `mass`.
inline Block<float> embedding_rows(const Context& context, const Vectors& vectors, Index first,
                                   std::span<const double> weights, bool unit_rows,
                                   std::span<const double> mass = {}) {
  const Index columns = std::ssize(weights);
  Block<float> rows(vectors.rows(), columns);
  parallel_chunks(context, rows.rows(), rows.grain(), [&](Chunk chunk) {
    Buffer<double> row(rows.width(), 0);
    vectors.in_precision([&]<class T>(T) {
      for (Index node = chunk.begin; node < chunk.end; ++node) {
        const T* const from = vectors.row<T>(node) + first;
        double squares = 0;
        for (Index c = 0; c < columns; ++c) {
          row[c] = weights[c] * from[c];
          squares += row[c] * row[c];
        }
        double scale = unit_rows || mass.empty() ? 1 : std::sqrt(mass[node]);
        if (unit_rows && std::isnormal(squares)) {
          scale = 1 / std::sqrt(squares);
        } else if (unit_rows) {
          scale_to_unit_length(row);
        }
        for (Index c = 0; c < rows.width(); c += 4) {
          for (Index lane = c; lane < c + 4; ++lane)
            rows.row(node)[lane] = static_cast<float>(scale * row[lane]);
        }
      }
    });
  });
  return rows;
}

inline Vectors as_vectors(const Eigen::MatrixXd& columns) {
  return {columns, columns.rows(), columns.cols(), Precision::full};
}

/// The better of two k-means, by modularity. One samples rows by degree, so that a large fringe
/// cannot claim a cluster; the other counts them alike, so that a light group is not missed.
inline Labels kmeans_for_network(const Context& context, const Csr& graph, const Block<float>& rows,
                                 int k) {
  const KMeansEffort effort;
  const Index count = std::min(4 * graph.nodes(), std::max<Index>(effort.sample, 48 * Index{k}));
  Random random(context.seed);
  std::vector<Index> sample = spread_sample(graph.entries(), count, random);
  for (Index& entry : sample) {
    entry = std::upper_bound(graph.offsets.begin(), graph.offsets.end(), entry) -
            graph.offsets.begin() - 1;
  }
  Clusters<float> clusters = find_clusters(context, gather_rows(context, rows, sample), k, effort);
  lloyd(context, rows, clusters, 1, effort.tolerance);
  const auto modularity_of = [&](const Labels& labels) {
    return modularity_from(cluster_sums(context, graph, labels, k));
  };
  Labels plain = kmeans_rows(context, rows, k);
  return modularity_of(plain) > modularity_of(clusters.labels) ? plain : clusters.labels;
}

/// k non-empty clusters. Refinement serves modularity on a network, where the normalized cut would
/// drift back to the dangling trees. Modularity favours equal sizes, so it may not move a node
/// against its own edges.
inline Labels round_and_refine(const Context& context, const Csr& graph, const Block<float>& rows,
                               int k, const ClusteringOptions& options, bool network) {
  // Without refinement to mend its labels, k-means runs to the end.
  const bool refine = options.refine && !options.textbook;
  const KMeansEffort thorough{
      .starts = 10, .passes = 100, .max_iterations = 100, .tolerance = 1e-5};
  Labels labels = options.rounding == Rounding::pivoted_qr ? pivoted_qr_labels(context, rows, k)
                  : network
                      ? kmeans_for_network(context, graph, rows, k)
                      : kmeans_rows(context, rows, k, options.textbook ? thorough : KMeansEffort{});
  if (refine) {
    refine_clusters(context, graph, labels, k,
                    {network ? ClusterScore::modularity : ClusterScore::normalized_cut, network});
  }
  return labels;
}

}  // namespace cheeger::detail
