#pragma once

// Scores of a set of nodes and of a labelling.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include <cheeger/detail/core/row_arithmetic.hpp>
#include <cheeger/detail/graph/labels.hpp>
#include <cheeger/graph.hpp>
#include <cheeger/scores.hpp>

namespace cheeger::detail {

/// Each cluster's size, volume and leaving weight.
struct ClusterSums {
  std::vector<double> sizes;
  std::vector<double> volumes;
  std::vector<double> cuts;

  ClusterSums() = default;
  [[gnu::noinline]] explicit ClusterSums(Index k) : sizes(k), volumes(k), cuts(k) {}

  void operator+=(const ClusterSums& other) {
    add_each(sizes, other.sizes);
    add_each(volumes, other.volumes);
    add_each(cuts, other.cuts);
  }
};

CHEEGER_INLINE inline double weight_to_other_labels(const Csr& graph, const Labels& labels,
                                                    Index node) {
  const int* const label = labels.data();
  const int own = label[node];
  const std::span<const Node> row = graph.neighbours(node);
  if (!graph.weighted()) {
    int count = 0;
    for (const Node v : row) count += static_cast<int>(label[v] != own);
    return count;
  }
  // Without branches, and in two sums so that neither waits for the other.
  const double* const weights = graph.weights.data() + graph.offsets[node];
  const auto term = [&](std::size_t e) {
    const std::uint64_t mask = -static_cast<std::uint64_t>(label[row[e]] != own);
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(weights[e]) & mask);
  };
  double even = row.size() % 2 == 1 ? term(0) : 0;
  double odd = 0;
  for (std::size_t e = row.size() % 2; e < row.size(); e += 2) {
    even += term(e);
    odd += term(e + 1);
  }
  return even + odd;
}

/// `labels` holds 0 … k − 1.
inline ClusterSums cluster_sums(const Context& context, const Csr& graph, const Labels& labels,
                                Index k) {
  const Index grain = std::max(graph.grain(), 8 * k);
  return parallel_sum(context, graph.nodes(), grain, ClusterSums(k), [&](Chunk chunk) {
    ClusterSums sums(k);
    for (Index node = chunk.begin; node < chunk.end; ++node) {
      const int own = labels[node];
      sums.sizes[own] += 1;
      sums.volumes[own] += graph.degrees[node];
      sums.cuts[own] += weight_to_other_labels(graph, labels, node);
    }
    return sums;
  });
}

inline double modularity_from(const ClusterSums& sums) {
  const double total = sum_of(sums.volumes);
  double modularity = 0;
  for (Index c = 0; total > 0 && c < std::ssize(sums.volumes); ++c) {
    const double share = sums.volumes[c] / total;
    modularity += share - sums.cuts[c] / total - share * share;
  }
  return modularity;
}

/// `labels` holds 0 … k − 1, and the result follows that numbering.
inline Scores scores(const Context& context, const Graph& graph, const Labels& labels, Index k) {
  const ClusterSums sums = cluster_sums(context, graph.csr(), labels, k);
  const double total = sum_of(sums.volumes);
  Scores result{.sizes = std::vector<Index>(k),
                .volumes = Eigen::VectorXd(k),
                .cuts = Eigen::VectorXd(k),
                .conductances = Eigen::VectorXd::Zero(k),
                .edge_cut = sum_of(sums.cuts) / 2 * graph.weight_unit(),
                .modularity = modularity_from(sums),
                .coverage = total > 0 ? 1 - sum_of(sums.cuts) / total : 1};
  const std::span<const double> volumes = sums.volumes;
  for (Index c = 0; c < k; ++c) {
    const double volume = volumes[c];
    result.sizes[c] = static_cast<Index>(sums.sizes[c]);
    result.volumes[c] = volume * graph.weight_unit();
    result.cuts[c] = sums.cuts[c] * graph.weight_unit();
    if (sums.cuts[c] == 0) continue;
    result.normalized_cut += sums.cuts[c] / volume;
    // total − volume would round a light remainder away.
    const double smaller =
        2 * volume <= total
            ? volume
            : std::min(volume, sum_of(volumes.first(c)) + sum_of(volumes.subspan(c + 1)));
    result.conductances[c] = sums.cuts[c] / smaller;
  }
  return result;
}

/// Cluster 1 is the set, and cluster 0 the rest.
inline Scores set_scores(const Graph& graph, const std::vector<Node>& set) {
  return scores(Context(), graph, side_labels(graph.nodes(), set), 2);
}

inline void require_two_sides(Index set_size, Index nodes) {
  require(set_size > 0 && set_size < nodes, "a cut needs nodes on both sides, and the set holds ",
          set_size, " of ", nodes);
}

inline Scores cut_scores(const Graph& graph, const std::vector<Node>& set) {
  Scores result = set_scores(graph, set);
  require_two_sides(result.sizes[1], graph.nodes());
  return result;
}

}  // namespace cheeger::detail
