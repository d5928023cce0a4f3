#pragma once

// Groups of high modularity from local moves (Blondel, Guillaume, Lambiotte and Lefebvre, 2008),
// with the moves repeated on each level on the way back (Rotta and Noack, 2011).

#include <numeric>
#include <span>

#include <cheeger/detail/cluster/local_moves.hpp>

namespace cheeger::detail {

/// What lone nodes form under the rule.
inline Grouping gather_nodes(const Context& context, const Csr& graph,
                             std::span<const double> volumes, const MoveRule& rule) {
  Grouping groups;
  groups.labels.resize(groups.count = graph.nodes());
  std::iota(groups.labels.begin(), groups.labels.end(), 0);
  move_nodes(context, graph, volumes, groups, rule);
  return groups;
}

inline Grouping louvain(const Context& context, const Csr& graph, std::span<const double> volumes) {
  Grouping groups = gather_nodes(context, graph, volumes, {.sweeps = coarsening_sweeps});
  if (groups.count == graph.nodes() || groups.count == 1) return groups;
  const Grouping coarse =
      louvain(context, contract(context, graph, groups.aggregation()), groups.sums(volumes));
  groups.labels = groups.expanded(coarse.labels);
  groups.count = coarse.count;
  move_nodes(context, graph, volumes, groups, {});
  return groups;
}

}  // namespace cheeger::detail
