#pragma once

// The numbering and the scores of labels 0 … k − 1, none of which is unused.

#include <algorithm>
#include <vector>

#include <cheeger/detail/core/order.hpp>
#include <cheeger/detail/petsc/local_graph.hpp>

namespace cheeger::detail::petsc {

inline void number_over_all_ranks(const LocalGraph& graph, Labels& labels, int k) {
  std::vector<double> firsts(k, static_cast<double>(graph.nodes));
  for (Index i = graph.own - 1; i >= 0; --i)
    firsts[labels[i]] = static_cast<double>(graph.first + i);
  graph.ranks.reduce(firsts, MPI_MIN);
  Labels numbers(k);
  int next = 0;
  for (const Index label : increasing_order(firsts)) numbers[label] = next++;
  for (int& label : labels) label = numbers[label];
}

/// `evaluate` scores the quotient graph. It allows no loops, so each cluster is two nodes there,
/// with its inner weight between them.
inline Scores scores_of(const LocalGraph& graph, const Labels& labels, int k) {
  const std::vector<int> all = graph.with_ghosts(labels);
  Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(k, k);
  std::vector<Index> sizes(k);
  for (Index i = 0; i < graph.own; ++i) {
    ++sizes[all[i]];
    graph.rows.for_each_neighbour(i, [&](Node v, double w) { weights(all[v], all[i]) += w; });
  }
  graph.ranks.reduce(weights, MPI_SUM);
  graph.ranks.reduce(sizes, MPI_SUM);
  std::vector<Edge> edges;
  for (int a = 0; a < k; ++a) {
    edges.push_back({a, k + a, weights(a, a) / 2});
    for (int b = 0; b < a; ++b) edges.push_back({a, b, weights(a, b)});
  }
  const RunControl run{.threads = 1};
  Scores scores =
      evaluate(Graph(2 * k, edges, run), Labels::LinSpaced(k, 0, k - 1).replicate(2, 1), run);
  scores.sizes = sizes;
  scores.volumes *= graph.unit;
  scores.cuts *= graph.unit;
  scores.edge_cut *= graph.unit;
  return scores;
}

}  // namespace cheeger::detail::petsc
