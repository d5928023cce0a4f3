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

/// The sums over the nodes that share a label.
struct Part {
  double size = 0;
  double mass = 0;  ///< The volume, unless the nodes have masses of their own.
  double cut = 0;   ///< The weight that leaves them.

  void operator+=(const Part& other) {
    size += other.size;
    mass += other.mass;
    cut += other.cut;
  }
};

/// For each of k labels, the sum of `term(node)`.
template <class Term>
std::vector<Part> sum_by_label(const Context& context, const Labels& labels, Index k, Index grain,
                               const Term& term) {
  // Each chunk has sums of its own, so it must be long beside them.
  const auto chunks =
      parallel_map(context, labels.size(), std::max(grain, 8 * k), [&](Chunk chunk) {
        std::vector<Part> parts(k);
        for (Index node = chunk.begin; node < chunk.end; ++node) parts[labels[node]] += term(node);
        return parts;
      });
  std::vector<Part> parts(k);
  for (const std::vector<Part>& chunk : chunks) {
    for (Index label = 0; label < k; ++label) parts[label] += chunk[label];
  }
  return parts;
}

inline Part total_of(std::span<const Part> parts) {
  Part total;
  for (const Part& part : parts) total += part;
  return total;
}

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
inline std::vector<Part> parts_of(const Context& context, const Csr& graph, const Labels& labels,
                                  Index k) {
  return sum_by_label(context, labels, k, graph.grain(), [&](Index node) CHEEGER_INLINE {
    return Part{1, graph.degrees[node], weight_to_other_labels(graph, labels, node)};
  });
}

/// `labels` holds 0 … k − 1, and the result follows that numbering.
inline Scores scores(const Context& context, const Graph& graph, const Labels& labels, Index k) {
  const std::vector<Part> sums = parts_of(context, graph.csr(), labels, k);
  const std::span<const Part> parts = sums;
  const Part total = total_of(parts);
  Scores result{.sizes = std::vector<Index>(k),
                .volumes = Eigen::VectorXd(k),
                .cuts = Eigen::VectorXd(k),
                .conductances = Eigen::VectorXd::Zero(k),
                .edge_cut = total.cut / 2 * graph.weight_unit(),
                .coverage = total.mass > 0 ? 1 - total.cut / total.mass : 1};
  for (Index c = 0; c < k; ++c) {
    const auto [size, volume, cut] = parts[c];
    result.sizes[c] = static_cast<Index>(size);
    result.volumes[c] = volume * graph.weight_unit();
    result.cuts[c] = cut * graph.weight_unit();
    if (volume == 0) continue;
    const double share = volume / total.mass;
    result.modularity += share - cut / total.mass - share * share;
    if (cut == 0) continue;
    result.normalized_cut += cut / volume;
    // total − volume would round a light remainder away.
    const double rest = 2 * volume <= total.mass
                            ? volume
                            : total_of(parts.first(c)).mass + total_of(parts.subspan(c + 1)).mass;
    result.conductances[c] = cut / std::min(volume, rest);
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
