#pragma once

#include <algorithm>
#include <cstdint>

#include <cheeger/cut.hpp>
#include <cheeger/detail/graph/measures.hpp>
#include <cheeger/detail/multilevel/refine.hpp>

namespace cheeger::detail {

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

}  // namespace cheeger::detail
