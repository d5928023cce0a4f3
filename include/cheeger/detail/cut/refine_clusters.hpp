#pragma once

#include <algorithm>
#include <cstdint>

#include <cheeger/detail/graph/measures.hpp>
#include <cheeger/detail/multilevel/refine.hpp>

namespace cheeger {

enum class ClusterScore : std::uint8_t { normalized_cut, modularity };

struct RefineOptions {
  ClusterScore objective = ClusterScore::normalized_cut;
  RunControl run = {};
};

struct RefinedClusters : Scores {
  Labels labels = {};  ///< Numbered by first appearance.
};

namespace detail {

struct ClusterObjective {
  ClusterScore kind = ClusterScore::normalized_cut;
  bool majority_only = false;  ///< See `ClusteringLoss`.
};

/// `labels` holds 0 … k − 1. They keep their numbers, so the order of first appearance may change.
inline void refine_clusters(const Context& context, const Csr& graph, Labels& labels, int k,
                            const ClusterObjective& objective = {}) {
  context.report("refinement", 0);
  const MassGraph volumes{graph, graph.degrees};
  const Index band_entries = std::max<Index>(graph.entries() / 16, 10'000);
  const Effort effort{
      .patience = 30, .boldness = 1.5, .seed_share = 0.39, .rounds = 4, .least_gain = 3e-3};
  const ClusteringLoss loss{objective.kind == ClusterScore::modularity, 1 / graph.volume(),
                            objective.majority_only};
  refine_labels(context, volumes, loss, labels, k, band_entries, effort);
  context.report("refinement", 1);
}

}  // namespace detail

/// Moves nodes between the given clusters, whose labels may be any integers. The objective never
/// gets worse, and no cluster is emptied.
RefinedClusters refine_clusters(const Adjacency auto& adjacency, Labels labels,
                                const RefineOptions& options = {}) {
  const Graph& graph = detail::as_graph(adjacency, options.run);
  const detail::Context context(options.run);
  detail::require(labels.size() == graph.nodes(), "there are ", labels.size(), " labels for ",
                  graph.nodes(), " nodes");
  const int k = detail::number_by_first_appearance(labels);
  detail::refine_clusters(context, graph.csr(), labels, k, {options.objective});
  detail::number_by_first_appearance(labels);
  return {scores(context, graph, labels, k), labels};
}

}  // namespace cheeger
