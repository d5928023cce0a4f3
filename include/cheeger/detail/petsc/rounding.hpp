#pragma once

// From distributed eigenvectors to labels, by k-means on a sample of their rows.

#include <algorithm>
#include <cstdint>
#include <vector>

#include <cheeger/detail/core/random.hpp>
#include <cheeger/detail/petsc/local_graph.hpp>

namespace cheeger::detail::petsc {

/// The own nodes of a sample that is the same for any number of ranks. A small cluster has long
/// rows, so a part of it is drawn by their squared lengths.
inline std::vector<Node> sampled_rows(const LocalGraph& graph, const Eigen::MatrixXd& vectors,
                                      std::uint64_t seed) {
  constexpr double least_sample = 30'000;
  constexpr double even_rows_per_cluster = 200;
  constexpr double long_rows_per_cluster = 30;
  const double even =
      std::max(least_sample, even_rows_per_cluster * static_cast<double>(vectors.cols())) /
      static_cast<double>(graph.nodes);
  std::vector<Node> sample;
  for (Node i = 0; i < graph.own; ++i) {
    const double chance = even + long_rows_per_cluster * vectors.row(i).squaredNorm();
    if (Random(~seed, graph.first + i).uniform() < chance) sample.push_back(i);
  }
  return sample;
}

/// k clusters, none empty, from rows that are scaled to unit length (Ng, Jordan and Weiss, 2001).
/// The columns are orthogonal, and of up to unit length.
inline Labels round_rows(const LocalGraph& graph, const Eigen::MatrixXd& vectors, int k,
                         std::uint64_t seed) {
  using Rows = Eigen::Map<const RowMatrix<double>>;
  const Index columns = vectors.cols();
  const std::vector<Node> sample = sampled_rows(graph, vectors, seed);
  std::vector<double> table;
  for (const Node i : sample) {
    const Eigen::RowVectorXd row = vectors.row(i).normalized();
    table.insert(table.end(), row.begin(), row.end());
  }
  table = graph.ranks.gather(table);
  const Rows rows(table.data(), std::ssize(table) / columns, columns);

  // One rank decides for all, since different processors may round differently.
  KMeans clusters{Labels::Zero(rows.rows()), Eigen::MatrixXd::Zero(k, columns)};
  graph.ranks.agree([&] {
    if (graph.ranks.own() == 0) clusters = kmeans(rows, k, {.run = {.seed = seed, .threads = 1}});
  });
  graph.ranks.reduce(clusters.labels, MPI_SUM);
  graph.ranks.reduce(clusters.centres, MPI_SUM);

  Labels labels(graph.own);
  const Eigen::VectorXd half_squares = clusters.centres.rowwise().squaredNorm() / 2;
  Eigen::VectorXd row(columns);
  for (Index i = 0; i < graph.own; ++i) {
    row = vectors.row(i);
    row.normalize();
    (half_squares - clusters.centres.lazyProduct(row)).minCoeff(&labels[i]);
  }
  labels(sample) =
      clusters.labels.segment(graph.ranks.sum_before(std::ssize(sample)), std::ssize(sample));
  return labels;
}

}  // namespace cheeger::detail::petsc
